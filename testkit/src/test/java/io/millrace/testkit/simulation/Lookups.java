package io.millrace.testkit.simulation;

import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the join scenarios share: topics of text, and one joiner for every kind of join. */
final class Joined {
  private Joined() {}

  static Source<String, String> source(String topic) {
    return Source.kafka(topic, Codec.string(), Codec.string());
  }

  static Sink<String, String> sink(String topic) {
    return Sink.kafka(topic, Codec.string(), Codec.string());
  }

  /** {@code left+right}, with a dash for a side that is null or empty. */
  static String pair(Object left, Object right) {
    return side(left) + "+" + side(right);
  }

  static Stream<Outcome.Row<String, String>> upTo(
      List<Outcome.Row<String, String>> rows, String key, long time) {
    return rows.stream().filter(row -> row.key().equals(key) && row.time() <= time);
  }

  /** The key's newest value at this time, or null. */
  static String valueAt(List<Outcome.Row<String, String>> rows, String key, long time) {
    return upTo(rows, key, time)
        .max(Comparator.comparingLong(Outcome.Row::time))
        .map(Outcome.Row::value)
        .orElse(null);
  }

  /** The output is each event of the topic {@code a} with its row, which is null if it has none. */
  static void expectLookups(
      Outcome outcome,
      String topic,
      Function<Outcome.Row<String, String>, Object> rowOf,
      boolean keepsAll) {
    outcome.expectRecords(
        topic,
        outcome.<String, String>sent("a").stream()
            .filter(event -> keepsAll || rowOf.apply(event) != null)
            .map(event -> KeyValue.of(event.key(), pair(event.value(), rowOf.apply(event))))
            .toList());
  }

  private static String side(Object value) {
    Object present = value instanceof Optional<?> maybe ? maybe.orElse(null) : value;
    return present == null ? "-" : present.toString();
  }
}
