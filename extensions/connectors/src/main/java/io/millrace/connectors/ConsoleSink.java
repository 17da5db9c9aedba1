package io.millrace.connectors;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.Guarantee;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Prints a table for each commit, at least once, on the instance that runs task 0. In the append
 * and update modes it holds the commit's rows, and in the complete mode all rows, in order of their
 * keys. A record's components or a map's entries are its columns.
 *
 * <pre>{@code
 * counts.toStream(OutputMode.COMPLETE).to(Sink.into("console", ConsoleSink.table()));
 * }</pre>
 */
public final class ConsoleSink<K, V> implements SinkConnector<K, V> {
  private static final int DEFAULT_MAX_ROWS = 20;

  private final Consumer<String> out;
  private final int maxRows;

  private ConsoleSink(Consumer<String> out, int maxRows) {
    this.out = out;
    this.maxRows = maxRows;
  }

  /** Prints up to 20 rows of each table to standard output, and says how many more there are. */
  public static <K, V> ConsoleSink<K, V> table() {
    return table(DEFAULT_MAX_ROWS);
  }

  /** The same, with another limit. */
  public static <K, V> ConsoleSink<K, V> table(int maxRows) {
    return table(maxRows, text -> System.out.append(text).flush());
  }

  /** The same, giving each table's whole text to a function. */
  public static <K, V> ConsoleSink<K, V> table(int maxRows, Consumer<String> out) {
    if (maxRows < 1) {
      throw new IllegalArgumentException("A table must show at least one row, not " + maxRows);
    }
    return new ConsoleSink<>(requireNonNull(out, "out"), maxRows);
  }

  /** The text of one table of records or maps, for a program that prints it itself. */
  public static String layOut(List<?> rows) {
    return TextTable.of(
        rows.stream().map(row -> TextTable.cells(new SinkBatch.Entry<>(null, row, 0))).toList());
  }

  @Override
  public String description() {
    return "a table on the console";
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.AT_LEAST_ONCE;
  }

  @Override
  public boolean hasOneWriter() {
    return true;
  }

  @Override
  public SinkWriter<K, V> open(Context context) {
    return context.complete()
        ? new AllRows<>(maxRows, (first, count) -> print(context, first, count))
        : new Changes(context);
  }

  private void print(Context context, List<Map<String, String>> first, long count) {
    String title =
        context.sink() + " at " + context.clock().instant().truncatedTo(ChronoUnit.SECONDS);
    out.accept(
        title
            + "\n"
            + TextTable.of(first)
            + (count > first.size() ? "and " + (count - first.size()) + " more\n" : "")
            + "\n");
  }

  private final class Changes implements SinkWriter<K, V> {
    private final Context context;
    private final List<SinkBatch.Entry<K, V>> first = new ArrayList<>();
    private long count;

    Changes(Context context) {
      this.context = context;
    }

    @Override
    public void write(SinkBatch<K, V> batch) {
      first.addAll(
          batch.entries().subList(0, Math.min(batch.entries().size(), maxRows - first.size())));
      count += batch.entries().size();
      if (batch.end() == SinkBatch.End.COMMIT) {
        print(context, first.stream().map(TextTable::cells).toList(), count);
        first.clear();
        count = 0;
      }
    }

    @Override
    public boolean isDue() {
      return count == 0;
    }
  }
}
