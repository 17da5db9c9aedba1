package io.millrace.examples.compatibility;

import io.millrace.state.Codec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of three rounds. The released code processed the first, was killed during the second,
 * and never saw the third. Each round drops a key and gains one.
 */
final class Input {
  static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
  static final Codec<Event> EVENTS = Codec.json(Event.class);

  /** The second of the last records, which close all earlier windows. */
  static final int END = 1000;

  static final List<String> TOPICS = List.of("a", "b", "r", "d", "sa", "sb", "sr", "sv");

  record Event(String k, long n, Instant ts) {}

  /** A record at second {@code t}. Without a number it is a delete. */
  record Line(String topic, int partition, String k, @Nullable Long n, int t) {
    Instant time() {
      return START.plusSeconds(t);
    }
  }

  private Input() {}

  /**
   * The topics a and b hold events, r a table's updates, and d a table that only the first round
   * writes. Those that begin with s are SQL's copies, and sv is r without its deletes.
   */
  static List<Line> round(int round) {
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < 15; i++) {
      int t = 30 * round + 2 * i;
      add(lines, List.of("a", "sa"), round + i % 6, (long) (7 * i + 3 * round) % 11 + 1, t);
      add(lines, List.of("b", "sb"), round + i * i % 7, (long) (5 * i + round) % 9 + 1, t + 1);
      if (i % 2 == 0) {
        Long n = round > 0 && i == 4 ? null : (Long) ((3L * i + round) % 7 + 1);
        List<String> topics =
            n == null
                ? List.of("r", "sr")
                : round == 0 ? List.of("r", "sr", "sv", "d") : List.of("r", "sr", "sv");
        add(lines, topics, round + i / 2 % 6, n, t);
      }
    }
    if (round == 2) {
      for (String topic : List.of("a", "b", "r", "sa", "sb", "sr", "sv")) {
        for (int partition = 0; partition < 2; partition++) {
          String key = "z" + (topic.endsWith("v") ? "r" : topic.substring(topic.length() - 1));
          lines.add(new Line(topic, partition, key + partition, 20L + partition, END));
        }
      }
    }
    return lines;
  }

  private static void add(List<Line> lines, List<String> topics, int key, @Nullable Long n, int t) {
    topics.forEach(topic -> lines.add(new Line(topic, key % 2, "k" + key, n, t)));
  }
}
