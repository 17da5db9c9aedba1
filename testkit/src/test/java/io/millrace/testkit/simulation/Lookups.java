package io.millrace.testkit.simulation;

import io.millrace.process.KeyValue;
import io.millrace.testkit.joins.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The oracle for joins of events with rows. */
final class Lookups {
  private Lookups() {}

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
  static void expect(
      Outcome outcome,
      String topic,
      Function<Outcome.Row<String, String>, Object> rowOf,
      boolean keepsAll) {
    outcome.expectRecords(
        topic,
        outcome.<String, String>sent("a").stream()
            .filter(event -> keepsAll || rowOf.apply(event) != null)
            .map(event -> KeyValue.of(event.key(), Texts.pair(event.value(), rowOf.apply(event))))
            .toList());
  }
}
