package io.millrace.benchmarks.workload;

import io.millrace.examples.cli.Feed;
import io.millrace.examples.demo.Closing;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Seeded records with string keys and long values, ten to a millisecond of event time. */
record Series(String topic, long seed, long records, int keyCount, Keys keys, long startMillis)
    implements Input {
  static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
  private static final int RECORDS_PER_MILLI = 10;
  private static final int VALUES = 1_000_000;

  /** Takes one record. Its key is {@code "k" + key}. */
  interface Visitor {
    void accept(int key, long value, long timeMillis);
  }

  void forEach(Visitor visitor) {
    new Cursor().visitUpTo(Long.MAX_VALUE, visitor);
  }

  /** Goes through the records a part at a time. */
  final class Cursor {
    private final SplittableRandom random = new SplittableRandom(seed * 31 + topic.hashCode());
    private long next;

    void visitUpTo(long lastMillis, Visitor visitor) {
      for (; next < records && timeMillis() <= lastMillis; next++) {
        visitor.accept(keys.next(random, keyCount), random.nextInt(VALUES), timeMillis());
      }
    }

    private long timeMillis() {
      return startMillis + next / RECORDS_PER_MILLI;
    }
  }

  /** The series as a table: each key's last value, or -1 where it has none. */
  long[] lastValues() {
    long[] last = new long[keyCount];
    Arrays.fill(last, -1);
    forEach((key, value, time) -> last[key] = value);
    return last;
  }

  /** The same records, moved to end before any other series starts. */
  Series beforehand() {
    return new Series(
        topic, seed, records, keyCount, keys, START - records / RECORDS_PER_MILLI - 1);
  }

  @Override
  public List<String> topics() {
    return List.of(topic);
  }

  @Override
  public void send(Feed feed) {
    forEach(
        (key, value, time) ->
            feed.send(new ProducerRecord<>(topic, null, time, Bytes.key(key), Bytes.of(value))));
    long closingTime = Closing.TIME.toEpochMilli();
    for (String key : Closing.keys(topic, PARTITIONS)) {
      feed.send(new ProducerRecord<>(topic, null, closingTime, Bytes.of(key), Bytes.of(0)));
    }
  }
}
