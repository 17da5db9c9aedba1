package io.millrace.connectors.file;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.Guarantee;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.internal.CheckedCodec;
import io.millrace.state.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * Writes a stream's values as files in a folder, exactly once. A file appears whole, when it is
 * large or old enough, and never changes. Immutable: each option returns a new sink.
 *
 * <pre>{@code
 * flights.to(Sink.into("archive", FileSink.to(folder, Format.parquet(Flight.class)).partitionBy("origin")))
 * }</pre>
 *
 * <p>Every instance must see the same folder, on a file system that renames atomically.
 */
public final class FileSink<T> implements SinkConnector<Object, T> {
  private static final Duration MAX_AGE = Duration.ofDays(1);

  private final Path folder;
  private final Format<T> format;
  private final Partitioning partitioning;
  private final long rollBytes;
  private final Duration rollAge;

  private FileSink(
      Path folder, Format<T> format, Partitioning partitioning, long rollBytes, Duration rollAge) {
    this.folder = folder;
    this.format = format;
    this.partitioning = partitioning;
    this.rollBytes = rollBytes;
    this.rollAge = rollAge;
  }

  /** Files that roll at 128 MiB or after a minute. */
  public static <T> FileSink<T> to(Path folder, Format<T> format) {
    try {
      // Columns that the format cannot name show now, not at the first record.
      format.writer(OutputStream.nullOutputStream()).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new FileSink<>(
        folder,
        format,
        new Partitioning(format.mapping().columns(), List.of()),
        128 << 20,
        Duration.ofMinutes(1));
  }

  /** Adds a level of folders such as {@code origin=SFO}. The column stays in the files too. */
  public FileSink<T> partitionBy(String column) {
    return new FileSink<>(folder, format, partitioning.by(column, null), rollBytes, rollAge);
  }

  /** Adds a level of folders such as {@code time_day=2024-01-31}, for the column {@code time}. */
  public FileSink<T> partitionByDay(String column, ZoneId zone) {
    return new FileSink<>(
        folder, format, partitioning.by(column, requireNonNull(zone)), rollBytes, rollAge);
  }

  /** Finishes a file at about this size. */
  public FileSink<T> rollAtBytes(long bytes) {
    if (bytes < 1) {
      throw new IllegalArgumentException("rollAtBytes must be positive, not " + bytes);
    }
    return new FileSink<>(folder, format, partitioning, bytes, rollAge);
  }

  /** Finishes a file this long after its first row. */
  public FileSink<T> rollAfter(Duration age) {
    if (age.isNegative() || age.compareTo(MAX_AGE) > 0) {
      throw new IllegalArgumentException("rollAfter must be from zero to a day, not " + age);
    }
    return new FileSink<>(folder, format, partitioning, rollBytes, age);
  }

  @Override
  public String description() {
    return format + " files in " + folder;
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean needsKeys() {
    return false;
  }

  @Override
  public boolean writesDeletes() {
    return false;
  }

  @Override
  public Optional<Codec<T>> valueCodec() {
    return Optional.of(
        CheckedCodec.of(
            format.mapping(),
            row -> {
              format.check(row);
              partitioning.check(row);
            }));
  }

  @Override
  public SinkWriter<Object, T> open(Context context) {
    if (context.complete()) {
      throw ConnectorException.fatal(
          "Files cannot take the output mode COMPLETE, since they never change. Use APPEND or UPDATE.",
          null);
    }
    try {
      return new RollingFiles<>(
          new StagedFiles(folder, context), format, partitioning, rollBytes, rollAge, context);
    } catch (IOException e) {
      throw FileFailures.of("write in", folder, e);
    }
  }
}
