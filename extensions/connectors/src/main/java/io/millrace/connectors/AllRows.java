package io.millrace.connectors;

import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkWriter;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The console's writer in the complete mode. A commit replaces the rows of the tasks that are in
 * it, and leaves the others'. What it shows of each task is its receipt, and so outlasts a restart.
 */
final class AllRows<K, V> implements SinkWriter<K, V> {
  private static final int MAX_RECEIPT_BYTES = 1 << 20;
  private static final Codec<Saved> SAVED = Codec.json(Saved.class);
  private static final Comparator<Key> ORDER =
      Comparator.comparingDouble(Key::number).thenComparing(Key::text);

  record Key(double number, String text) {
    static Key of(@Nullable Object key) {
      return new Key(key instanceof Number number ? number.doubleValue() : 0, String.valueOf(key));
    }
  }

  record Line(Key key, Map<String, String> cells) {}

  record Part(List<Line> first, long count) {}

  record Saved(Map<Integer, Part> byTask) {}

  private final int maxRows;
  private final ObjLongConsumer<List<Map<String, String>>> print;
  private final Map<Integer, List<SinkBatch.Entry<K, V>>> arriving = new HashMap<>();
  private final Map<Integer, Part> byTask = new TreeMap<>();

  AllRows(int maxRows, ObjLongConsumer<List<Map<String, String>>> print) {
    this.maxRows = maxRows;
    this.print = print;
  }

  @Override
  public void write(SinkBatch<K, V> batch) {
    var rows = arriving.computeIfAbsent(batch.task(), task -> new ArrayList<>());
    batch.entries().stream().filter(row -> row.value() != null).forEach(rows::add);
    if (batch.end() != SinkBatch.End.NOTHING) {
      arriving.remove(batch.task());
      List<Line> first =
          rows.stream()
              .map(row -> Map.entry(Key.of(row.key()), row))
              .sorted(Map.Entry.comparingByKey(ORDER))
              .limit(maxRows)
              .map(row -> new Line(row.getKey(), TextTable.cells(row.getValue())))
              .toList();
      byTask.put(batch.task(), new Part(first, rows.size()));
    }
    if (batch.end() == SinkBatch.End.COMMIT) {
      print.accept(
          byTask.values().stream()
              .flatMap(part -> part.first().stream())
              .sorted(Comparator.comparing(Line::key, ORDER))
              .limit(maxRows)
              .map(Line::cells)
              .toList(),
          byTask.values().stream().mapToLong(Part::count).sum());
    }
  }

  @Override
  public boolean isDue() {
    return arriving.isEmpty();
  }

  @Override
  public byte[] prepare() {
    byte[] whole = SAVED.encode(new Saved(byTask));
    if (whole.length <= MAX_RECEIPT_BYTES) {
      return whole;
    }
    Map<Integer, Part> counts = new TreeMap<>();
    byTask.forEach((task, part) -> counts.put(task, new Part(List.of(), part.count())));
    return SAVED.encode(new Saved(counts));
  }

  @Override
  public void publish(byte[] receipt) {
    if (byTask.isEmpty()) {
      byTask.putAll(SAVED.decode(receipt).byTask());
    }
  }
}
