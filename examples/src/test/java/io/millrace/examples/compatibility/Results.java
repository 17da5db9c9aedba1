package io.millrace.examples.compatibility;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.List;

/** Writes each result to a topic as lines of text, and notes how DuckDB works out the same. */
final class Results {
  /**
   * One output.
   *
   * @param latest whether only each key's last value counts
   * @param oracle a query on the views of {@link Oracle}
   */
  record Result(String topic, boolean latest, String oracle) {}

  final List<Result> all = new ArrayList<>();

  <K, V> void table(String name, Table<K, V> table, String oracle) {
    updates(name, table.toStream(), oracle);
  }

  <K, V> void updates(String name, EventStream<K, V> updates, String oracle) {
    lines(name, updates.mapValuesWithKey((key, value) -> key + " " + value), true, oracle);
  }

  <K, V> void stream(String name, EventStream<K, V> stream, String oracle) {
    lines(name, stream.mapValuesWithKey((key, value) -> key + " " + value), false, oracle);
  }

  <K> void lines(String name, EventStream<K, String> lines, boolean latest, String oracle) {
    Codec<K> keys =
        Codec.of(
            "text",
            key -> Codec.string().encode(String.valueOf(key)),
            bytes -> {
              throw new UnsupportedOperationException();
            });
    lines.to(Sink.kafka("out-" + name, keys, Codec.string()));
    all.add(new Result("out-" + name, latest, oracle));
  }
}
