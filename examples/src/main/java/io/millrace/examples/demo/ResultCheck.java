package io.millrace.examples.demo;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Compares the JSON records of an output topic with the right ones. Owned by one thread. */
final class ResultCheck {
  private final String topic;
  private final Class<?> type;
  private final boolean updates;
  private final Set<Map.Entry<String, ?>> expected;
  private final Set<Map.Entry<String, ?>> rows = new HashSet<>();
  private final Map<String, Map.Entry<String, ?>> latest = new HashMap<>();
  private int duplicates;

  private <V> ResultCheck(
      String topic, Class<V> type, boolean updates, Collection<Map.Entry<String, V>> expected) {
    this.topic = topic;
    this.type = type;
    this.updates = updates;
    this.expected = Set.copyOf(expected);
  }

  /** For a topic of updates, in which each key's last value counts. */
  static <V> ResultCheck lastValues(String topic, Class<V> type, Map<String, V> expected) {
    return new ResultCheck(topic, type, true, expected.entrySet());
  }

  /** For a topic of final results, in which each must appear once. */
  static <V> ResultCheck eachOnce(
      String topic, Class<V> type, List<Map.Entry<String, V>> expected) {
    return new ResultCheck(topic, type, false, expected);
  }

  String topic() {
    return topic;
  }

  void accept(String key, byte[] json) {
    if (key.startsWith(Closing.PREFIX)) {
      return;
    }
    Map.Entry<String, ?> row = Map.entry(key, JsonMapper.shared().readValue(json, type));
    if (updates) {
      Optional.ofNullable(latest.put(key, row)).ifPresent(rows::remove);
    }
    if (!rows.add(row)) {
      duplicates++;
    }
  }

  boolean agrees() {
    return duplicates == 0 && rows.equals(expected);
  }

  String verdict() {
    long right = rows.stream().filter(expected::contains).count();
    return String.format(
        Locale.ROOT,
        "%s: %,d of %,d results are right, %,d wrong, %,d duplicated",
        topic,
        right,
        expected.size(),
        rows.size() - right,
        duplicates);
  }

  /** The rows that the topic holds so far. */
  <V> Stream<V> values(Class<V> type) {
    return rows.stream().map(row -> type.cast(row.getValue()));
  }
}
