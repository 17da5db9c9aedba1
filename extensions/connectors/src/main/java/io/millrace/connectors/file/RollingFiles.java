package io.millrace.connectors.file;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.RowWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes one partition of a file sink. All its files roll together, as one lot. */
final class RollingFiles<T> implements SinkWriter<Object, T> {
  /** Each unfinished file has buffers. Past this many, the one that rested longest is finished. */
  static final int MAX_UNFINISHED = 512;

  private static final long MAX_HELD_BYTES = 64 << 20;
  private static final int ROWS_BETWEEN_CHECKS = 128;

  private final StagedFiles staging;
  private final Format<T> format;
  private final Partitioning partitioning;
  private final long rollBytes;
  private final Duration rollAge;
  private final SinkConnector.Context context;
  private final Map<List<@Nullable Object>, Part<T>> parts = new LinkedHashMap<>(16, 0.75f, true);
  private @Nullable Path lot;
  private long from;
  private long to;
  private long begunMillis;
  private int files;
  private boolean filled;

  private static final class Part<T> {
    final Appender bytes;
    final RowWriter<T> writer;
    long rows;

    Part(Path file, Format<T> format) throws IOException {
      bytes = new Appender(file);
      writer = format.writer(bytes);
    }
  }

  RollingFiles(
      StagedFiles staging,
      Format<T> format,
      Partitioning partitioning,
      long rollBytes,
      Duration rollAge,
      SinkConnector.Context context) {
    this.staging = staging;
    this.format = format;
    this.partitioning = partitioning;
    this.rollBytes = rollBytes;
    this.rollAge = rollAge;
    this.context = context;
  }

  @Override
  public void write(SinkBatch<Object, T> batch) {
    try {
      for (SinkBatch.Entry<Object, T> row : batch.entries()) {
        T value = row.value();
        // Only an earlier release has left deletes in the topic.
        if (value != null) {
          write(value, batch.from());
        }
      }
      to = batch.to();
      limitMemory();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void write(T value, long offset) throws IOException {
    List<@Nullable Object> key =
        partitioning.levels().isEmpty()
            ? List.of()
            : partitioning.keyOf(format.mapping().toRow(value));
    Part<T> part = parts.get(key);
    if (part == null) {
      part = begin(key, offset);
    }
    part.writer.write(value);
    long held = ++part.rows % ROWS_BETWEEN_CHECKS == 0 ? part.writer.heldBytes() : 0;
    if (part.bytes.size() + held >= rollBytes) {
      finish(key);
    }
  }

  private Part<T> begin(List<@Nullable Object> key, long offset) throws IOException {
    if (lot == null) {
      lot = staging.begin(offset);
      from = offset;
      begunMillis = context.clock().millis();
    }
    Path folder = partitioning.folderOf(lot, key);
    if (parts.size() == MAX_UNFINISHED) {
      finish(parts.keySet().iterator().next());
    }
    Files.createDirectories(folder);
    String name =
        String.format(
            Locale.ROOT,
            "part-%s-%d-%012d-%04d.%s",
            context.streamId(),
            context.partition(),
            from,
            files++,
            format.extension());
    Part<T> part = new Part<>(folder.resolve(name + StagedFiles.SUFFIX), format);
    parts.put(key, part);
    return part;
  }

  private void finish(List<@Nullable Object> key) throws IOException {
    requireNonNull(parts.remove(key)).writer.close();
    filled = true;
  }

  private void limitMemory() throws IOException {
    while (parts.values().stream().mapToLong(part -> part.writer.heldBytes()).sum()
        > MAX_HELD_BYTES) {
      Collections.max(parts.values(), Comparator.comparingLong(part -> part.writer.heldBytes()))
          .writer
          .flush();
    }
  }

  @Override
  public boolean isDue() {
    return lot == null || filled || context.clock().millis() - begunMillis >= rollAge.toMillis();
  }

  @Override
  public byte[] prepare() {
    Path prepared = lot;
    if (prepared == null) {
      return new byte[0];
    }
    try {
      while (!parts.isEmpty()) {
        finish(parts.keySet().iterator().next());
      }
      byte[] receipt = staging.receipt(prepared, to);
      lot = null;
      files = 0;
      filled = false;
      return receipt;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void publish(byte[] receipt) {
    try {
      if (receipt.length > 0) {
        staging.publish(receipt);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() throws IOException {
    for (Part<T> part : parts.values()) {
      part.bytes.abandon();
      part.writer.close();
    }
    parts.clear();
    if (lot != null) {
      StagedFiles.delete(lot);
    }
  }

  private ConnectorException failure(IOException e) {
    return FileFailures.of("write in", staging.folder, e);
  }
}
