package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.process.KeyValue;
import io.millrace.status.BadRecord;
import io.millrace.testkit.internal.Difference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What went into a finished run, and what came out. */
final class Outcome {
  /** A record of a topic. */
  record Row<K, V>(K key, V value, long time, int partition, long offset) {}

  /** A dead letter's reason, and where its record was read. */
  record Letter(BadRecord reason, String topic, int partition, long offset) {
    Letter(BadRecord reason, String topic, Row<?, ?> row) {
      this(reason, topic, row.partition(), row.offset());
    }
  }

  private final World world;
  private final Map<String, List<Row<?, ?>>> sent;
  private final List<Letter> expectedLetters = new ArrayList<>();

  Outcome(World world, Map<String, List<Row<?, ?>>> sent) {
    this.world = world;
    this.sent = sent;
  }

  /** An input topic's records, in the order in which they were sent. */
  @SuppressWarnings("unchecked")
  <K, V> List<Row<K, V>> sent(String topic) {
    return (List<Row<K, V>>) (List<?>) sent.getOrDefault(topic, List.of());
  }

  /** An output topic's committed records, partition by partition. */
  @SuppressWarnings("unchecked")
  <K, V> List<Row<K, V>> output(String topic) {
    SinkSpec.Kafka<K, V> sink =
        (SinkSpec.Kafka<K, V>)
            world.plan.nodes().stream()
                .filter(SinkNode.class::isInstance)
                .map(node -> ((SinkNode<?, ?>) node).sink())
                .filter(
                    each ->
                        each instanceof SinkSpec.Kafka<?, ?> kafka && topic.equals(kafka.topic()))
                .findFirst()
                .orElseThrow();
    TopicCodec<K> keys = new TopicCodec<>(sink.keyCodec());
    TopicCodec<V> values = new TopicCodec<>(sink.valueCodec());
    return world.records(topic).stream()
        .map(
            record ->
                new Row<>(
                    keys.decode(record, record.key()),
                    values.decode(record, record.value()),
                    record.timestamp(),
                    record.partition().number(),
                    record.offset()))
        .toList();
  }

  /** An output's values, in order, for each key. */
  <K, V> Map<K, List<V>> outputByKey(String topic) {
    Map<K, List<V>> byKey = new HashMap<>();
    for (Row<K, V> row : this.<K, V>output(topic)) {
      byKey.computeIfAbsent(row.key(), unused -> new ArrayList<>()).add(row.value());
    }
    return byKey;
  }

  /** Each key's last value, unless that is a tombstone. */
  static <K, V> Map<K, V> latest(List<Row<K, V>> rows) {
    Map<K, V> latest = new HashMap<>();
    rows.forEach(row -> latest.compute(row.key(), (key, before) -> row.value()));
    return latest;
  }

  /** The output, read as a table, is exactly this. */
  void expectLatest(String topic, Map<?, ?> expected) {
    expect(topic, expected, latest(output(topic)));
  }

  /** The output's keys and values are exactly these, in any order: none doubled, none lost. */
  void expectRecords(String topic, Collection<? extends KeyValue<?, ?>> expected) {
    expect(
        topic, expected, output(topic).stream().map(r -> KeyValue.of(r.key(), r.value())).toList());
  }

  /** Two maps, or two collections in any order, are equal. */
  static void expect(String what, Object expected, Object actual) {
    Difference.between(expected, actual)
        .ifPresent(
            difference -> {
              throw new AssertionError(what + " is wrong\n" + difference);
            });
  }

  /** Any dead letter that a scenario does not announce here fails the run. */
  void expectDeadLetter(BadRecord reason, String topic, Row<?, ?> row) {
    expectedLetters.add(new Letter(reason, topic, row));
  }

  void checkDeadLetters() {
    List<Letter> letters = new ArrayList<>();
    for (LogRecord record : world.records(world.topics.deadLetters())) {
      Map<String, String> about = new HashMap<>();
      record.headers().forEach(header -> about.put(header.name(), header.text()));
      letters.add(
          new Letter(
              BadRecord.valueOf(about.get("millrace.reason")),
              about.getOrDefault("millrace.topic", about.get("millrace.operator")),
              Integer.parseInt(about.getOrDefault("millrace.partition", "-1")),
              Long.parseLong(about.getOrDefault("millrace.offset", "-1"))));
    }
    expect("The dead-letter topic", expectedLetters, letters);
  }

  /** Each key's values never fall, as when a count is never taken back. */
  void expectRising(String topic) {
    Map<Object, Long> last = new HashMap<>();
    for (Row<Object, Long> row : this.<Object, Long>output(topic)) {
      Long before = last.put(row.key(), row.value());
      assertThat(before == null || before <= row.value()).as("%s falls at %s", topic, row).isTrue();
    }
  }
}
