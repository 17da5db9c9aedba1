package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.internal.Names;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the readers of Avro and Parquet share: rows of typed values, known by their number. */
abstract class TypedInput<T> implements RowReader<T> {
  final Path file;
  final RowBudget budget;
  private final RowMapping<T> mapping;
  private final Spelling spelling;
  private @Nullable Object[] fields = {};

  /** For each column, its field in what {@link #read} returns; negative if it is not read. */
  int[] fieldOf = {};

  long row;

  TypedInput(Path file, RowMapping<T> mapping, Options options) {
    this.file = file;
    this.mapping = mapping;
    this.spelling = options.spelling();
    this.budget = new RowBudget(options.maxRowBytes);
  }

  /** The next row's fields, as {@link Values#convert} takes them; or null at the end. */
  abstract @Nullable Object @Nullable [] read() throws IOException;

  /** Reads the schema, and goes past this many rows. */
  abstract void start(long rows) throws IOException;

  final RowReader<T> startAt(Position from) throws IOException {
    try {
      start(from.line());
      row = from.line();
      return this;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      close();
      throw explained(e);
    }
  }

  final void match(List<String> names) throws IOException {
    fieldOf = Names.match(mapping.columns(), names);
    String fault = Names.fault(mapping.columns(), fieldOf);
    if (fault != null) {
      throw new UnreadableFileException(file, fault + ". It has " + names + ".");
    }
    for (int i = 0; i < fieldOf.length; i++) {
      fieldOf[i] = mapping.reads(i) ? fieldOf[i] : Names.ABSENT;
    }
  }

  @Override
  public final boolean next() throws IOException {
    try {
      @Nullable Object[] next = read();
      if (next != null) {
        fields = next;
        row++;
      }
      return next != null;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      throw explained(e);
    }
  }

  @Override
  public final T value() {
    @Nullable Object[] values = new Object[fieldOf.length];
    for (int i = 0; i < values.length; i++) {
      if (fieldOf[i] >= 0) {
        values[i] = Values.convert(fields[fieldOf[i]], mapping.columns().get(i), spelling);
      }
    }
    return mapping.fromRow(values);
  }

  @Override
  public final long line() {
    return row;
  }

  @Override
  public final byte[] raw() {
    return Arrays.deepToString(fields).getBytes(UTF_8);
  }

  @Override
  public final Position position() {
    return new Position(0, row);
  }

  /** The libraries throw all kinds for damage, with messages that may quote the data. */
  private IOException explained(Throwable e) {
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof RowBudget.Exceeded) {
        return new UnreadableFileException(file, cause.getMessage() + ", after row " + row + ".");
      }
    }
    if (e instanceof OutOfMemoryError) {
      // The libraries make room for whatever length a file claims.
      return new UnreadableFileException(
          file,
          "needs more memory after row %d than the heap has left: it is damaged, or the heap is too small."
              .formatted(row));
    }
    return e instanceof UnreadableFileException || e instanceof FileSystemException
        ? (IOException) e
        : new UnreadableFileException(
            file,
            "is cut short, damaged or in another format: reading failed after row %d (%s)."
                .formatted(row, e.getClass().getSimpleName()));
  }

  @Override
  public final int size() {
    return Values.size(fields);
  }
}
