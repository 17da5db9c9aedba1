package io.millrace.connectors.file;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.RowReader;
import io.millrace.connectors.format.UnreadableFileException;
import io.millrace.connectors.row.BadRowException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads one version of one file, and decodes its rows off the worker's thread. In a watched folder
 * it waits while the file may be incomplete, and stops if the file changes: the next listing brings
 * the new version, to be read on from the same position.
 */
final class FileReading<T> implements SplitReader<T> {
  /** A mark is a byte offset, and in these low bits how many more lines the row had than one. */
  private static final int LINE_BITS = 16;

  private static final long MAX_EXTRA_LINES = (1 << LINE_BITS) - 1;

  private final Path file;
  private final String version;
  private final Format<T> format;
  private final FileSource.@Nullable Patience patience;
  private final InstantSource clock;
  private final Runnable onBegin;
  private RowReader.Position position;
  private @Nullable RowReader<T> rows;
  private boolean complete;
  private boolean reachedTail;
  private @Nullable BasicFileAttributes known;
  private long unchangedSinceMillis;

  FileReading(
      Path file,
      String version,
      Format<T> format,
      Split.Position after,
      FileSource.@Nullable Patience patience,
      InstantSource clock,
      Runnable onBegin) {
    this.file = file;
    this.version = version;
    this.format = format;
    this.patience = patience;
    this.clock = clock;
    this.onBegin = onBegin;
    position =
        new RowReader.Position(
            after.mark() >>> LINE_BITS, after.number() + (after.mark() & MAX_EXTRA_LINES));
  }

  @Override
  public Next read(SourceBatch<T> batch) {
    try {
      boolean opens = rows == null;
      if (opens) {
        if (hasChanged()) {
          // It is listed again, so that the version that is stored is the one that was read.
          if (patience == null) {
            throw beingWritten();
          }
          return Next.CHANGED;
        }
        complete = patience == null || isQuietFor(patience.finish());
        if (patience != null && !complete && (reachedTail || !isQuietFor(patience.settle()))) {
          return Next.PENDING;
        }
        onBegin.run();
      }
      try {
        return readRows(batch);
      } finally {
        checkUndisturbed(opens);
      }
    } catch (IOException e) {
      throw FileFailures.of("read", file, e);
    }
  }

  private Next readRows(SourceBatch<T> batch) throws IOException {
    try {
      RowReader<T> reader = rows != null ? rows : format.open(file, position, complete);
      rows = reader;
      while (!batch.isFull()) {
        if (!reader.next()) {
          return complete || !reader.hasHeldBack() ? Next.END : waitAtTail();
        }
        position = reader.position();
        long mark =
            position.offset() << LINE_BITS
                | Math.min(position.line() - reader.line(), MAX_EXTRA_LINES);
        try {
          batch.add(reader.value(), reader.size(), reader.line(), mark);
        } catch (BadRowException e) {
          String reason = String.valueOf(e.getMessage());
          batch.addBad(
              reason.startsWith("column") ? reason : "the row " + reason,
              reader.raw(),
              reader.line(),
              mark);
        }
      }
      return Next.MORE;
    } catch (UnreadableFileException e) {
      if (complete) {
        throw e;
      }
      return waitAtTail();
    }
  }

  private Next waitAtTail() throws IOException {
    close();
    reachedTail = true;
    return Next.PENDING;
  }

  private boolean hasChanged() throws IOException {
    BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
    if (isAsKnown(now)) {
      return false;
    }
    known = now;
    unchangedSinceMillis = clock.millis();
    return !Fingerprint.of(file, now).equals(version);
  }

  /** Voids a batch that may end in half a row, or mix what the file held with what it holds now. */
  private void checkUndisturbed(boolean justOpened) throws IOException {
    BasicFileAttributes now;
    try {
      now = Files.readAttributes(file, BasicFileAttributes.class);
    } catch (NoSuchFileException e) {
      // What has been deleted or replaced stays whole for as long as it is open.
      return;
    }
    boolean harmless =
        isSameFile(now)
            ? isAsKnown(now) || (!complete && Fingerprint.startsWith(file, version))
            : !justOpened;
    if (!harmless) {
      throw beingWritten();
    }
  }

  private boolean isSameFile(BasicFileAttributes now) {
    return known != null && Objects.equals(now.fileKey(), known.fileKey());
  }

  private boolean isAsKnown(BasicFileAttributes now) {
    return known != null
        && isSameFile(now)
        && now.size() == known.size()
        && now.lastModifiedTime().equals(known.lastModifiedTime());
  }

  private ConnectorException beingWritten() {
    return ConnectorException.retriable(file + " is being written.", null);
  }

  /** By its own time, or by watching it, since a file server's clock may be ahead. */
  private boolean isQuietFor(Duration time) {
    long age = System.currentTimeMillis() - requireNonNull(known).lastModifiedTime().toMillis();
    return Math.max(age, clock.millis() - unchangedSinceMillis) >= time.toMillis();
  }

  @Override
  public void close() throws IOException {
    if (rows != null) {
      rows.close();
      rows = null;
    }
  }
}
