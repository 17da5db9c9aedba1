package io.millrace.testkit;

import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.wire.ChainMark;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.internal.Difference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads what has been committed to a topic. Each call first runs the topology until it is at rest.
 * The records of one key are in order; those of different partitions are in none.
 *
 * <pre>{@code
 * driver.output("counts").expectLatest(Map.of("ann", 2L, "bob", 1L));
 * }</pre>
 */
public final class TestOutput<K, V> {
  private final TestDriver driver;
  private final String topic;
  private final TopicCodec<K> keys;
  private final TopicCodec<V> values;
  private final Map<Integer, Long> positions = new HashMap<>();
  private final List<TestRecord<K, V>> records = new ArrayList<>();
  private int taken;

  TestOutput(TestDriver driver, String topic, Codec<K> keys, Codec<V> values) {
    this.driver = driver;
    this.topic = topic;
    this.keys = new TopicCodec<>(keys);
    this.values = new TopicCodec<>(values);
  }

  /** All records so far. */
  public List<TestRecord<K, V>> records() {
    driver.run();
    for (LogRecord record : driver.topics.read(topic, positions)) {
      records.add(
          new TestRecord<>(
              keys.decode(record, record.key()),
              values.decode(record, record.value()),
              Instant.ofEpochMilli(record.timestamp()),
              ChainMark.strip(record.headers()),
              record.partition().number(),
              record.offset()));
    }
    return List.copyOf(records);
  }

  /** The records that have come since the last call of this method. */
  public List<TestRecord<K, V>> newRecords() {
    List<TestRecord<K, V>> all = records();
    int from = taken;
    taken = all.size();
    return all.subList(from, taken);
  }

  /** The values of all records so far, with null for a tombstone. */
  public List<V> values() {
    return records().stream().<V>map(TestRecord::value).toList();
  }

  /** The keys and values of all records so far. */
  public List<KeyValue<K, V>> keyValues() {
    return records().stream().map(TestOutput::keyValue).toList();
  }

  /** The topic as a table: each key's last value, unless that is a tombstone. */
  public Map<K, V> latest() {
    Map<K, V> rows = new LinkedHashMap<>();
    records().forEach(record -> rows.compute(record.key(), (key, before) -> record.value()));
    return rows;
  }

  /** Fails unless {@link #latest} is exactly this. */
  public void expectLatest(Map<? extends K, ? extends V> expected) {
    expect("rows", expected, latest());
  }

  /** Fails unless {@link #values} are exactly these, in any order. */
  @SafeVarargs
  public final void expectValues(V... expected) {
    expect("values", Arrays.asList(expected), values());
  }

  private void expect(String what, Object expected, Object actual) {
    Difference.between(expected, actual)
        .ifPresent(
            difference -> {
              throw new AssertionError(
                  "'"
                      + topic
                      + "' has other "
                      + what
                      + " than expected\n"
                      + difference
                      + driver.explain());
            });
  }

  @SuppressWarnings("NullAway") // As everywhere, a key or a tombstone is null if the topic's is.
  private static <K, V> KeyValue<K, V> keyValue(TestRecord<K, V> record) {
    return KeyValue.of(record.key(), record.value());
  }
}
