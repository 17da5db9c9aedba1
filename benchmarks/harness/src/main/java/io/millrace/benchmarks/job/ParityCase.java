package io.millrace.benchmarks.job;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A job whose final result every engine that has it must agree on. Each reads the topics {@code
 * left} and {@code right}, of strings and longs, and gives text under text keys.
 */
public enum ParityCase {
  COUNT(Input.EVENTS, Result.TABLE),
  REDUCE(Input.EVENTS, Result.TABLE),
  AGGREGATE_BY_NEW_KEY(Input.EVENTS, Result.TABLE),
  COGROUP(Input.EVENTS, Result.TABLE),
  TUMBLING(Input.EVENTS, Result.TABLE),
  HOPPING(Input.EVENTS, Result.TABLE),
  SLIDING(Input.EVENTS, Result.TABLE),
  SESSION(Input.EVENTS, Result.TABLE),
  STREAM_JOIN(Input.EVENTS, Result.EVENTS),
  STREAM_LEFT_JOIN(Input.NEARLY_ORDERED_EVENTS, Result.EVENTS),
  STREAM_OUTER_JOIN(Input.NEARLY_ORDERED_EVENTS, Result.EVENTS),
  STREAM_SELF_JOIN(Input.EVENTS, Result.EVENTS),
  LATEST_JOIN(Input.TABLE_THEN_EVENTS, Result.EVENTS),
  LATEST_LEFT_JOIN(Input.TABLE_THEN_EVENTS, Result.EVENTS),
  AS_OF_JOIN(Input.TABLE_THEN_EVENTS, Result.EVENTS),
  AS_OF_LEFT_JOIN(Input.TABLE_THEN_EVENTS, Result.EVENTS),
  GLOBAL_JOIN(Input.TABLE_THEN_EVENTS, Result.EVENTS),
  GLOBAL_LEFT_JOIN(Input.TABLE_THEN_EVENTS, Result.EVENTS),
  TABLE_FILTER(Input.TABLES, Result.TABLE),
  TABLE_REGROUP(Input.TABLES, Result.TABLE),
  TABLE_JOIN(Input.TABLES, Result.TABLE),
  TABLE_LEFT_JOIN(Input.TABLES, Result.TABLE),
  TABLE_OUTER_JOIN(Input.TABLES, Result.TABLE),
  FOREIGN_KEY_JOIN(Input.TABLES, Result.TABLE),
  FOREIGN_KEY_LEFT_JOIN(Input.TABLES, Result.TABLE);

  /** How far events are out of order, at most. */
  public static final Duration DELAY = Duration.ofMillis(200);

  public static final Duration WINDOW = Duration.ofMillis(300);
  public static final Duration SLIDE = Duration.ofMillis(100);
  public static final Duration GAP = Duration.ofMillis(100);
  public static final Duration BEFORE = Duration.ofMillis(50);
  public static final Duration AFTER = Duration.ofMillis(150);

  private static final int RECORDS = 400;

  /** Times are multiples of this, so that many records lie just on a bound. */
  private static final int TICK_MILLIS = 10;

  private static final long START_MILLIS = 1_000_000;

  /** An input record. A null value is a delete. */
  public record Sent(String topic, String key, @Nullable Long value, Instant time) {}

  private enum Input {
    /** Both topics are out of order. */
    EVENTS,
    /**
     * Out of order by no more than the joins' smaller bound. Beyond that Kafka Streams gives an
     * event as unmatched at once, whatever its grace period, although a partner may follow.
     */
    NEARLY_ORDERED_EVENTS,
    /** Both topics have deletes, and are in order. */
    TABLES,
    /** The right topic is such a table, and is sent first. Its times mingle with the left's. */
    TABLE_THEN_EVENTS
  }

  private enum Result {
    /** Every record counts. */
    EVENTS,
    /** Each key's last value counts. */
    TABLE
  }

  private final Input input;
  private final Result result;

  ParityCase(Input input, Result result) {
    this.input = input;
    this.result = result;
  }

  /** Another key for a record: none for some, and for some one that never has a row. */
  public static @Nullable String foreignKey(String key, long value) {
    return value % 13 == 0 ? null : "k" + value % 23;
  }

  /** The joiner of every join. An absent side is null or empty. */
  public static String pair(@Nullable Object left, @Nullable Object right) {
    return side(left) + "+" + side(right);
  }

  /** The key of a window's result. */
  public static String windowKey(String key, Instant start) {
    return key + "@" + start.toEpochMilli();
  }

  List<Sent> input(long seed) {
    Random random = new Random(new SplittableRandom(seed * 31 + name().hashCode()).nextLong());
    int keys = 10 + random.nextInt(10);
    Duration disorder = input == Input.NEARLY_ORDERED_EVENTS ? BEFORE : DELAY;
    List<Sent> records = new ArrayList<>();
    for (int i = 0; i < RECORDS; i++) {
      boolean isLeft = random.nextBoolean();
      boolean isRow = input == Input.TABLES || (input == Input.TABLE_THEN_EVENTS && !isLeft);
      long ticks = i - (isRow ? 0 : random.nextLong(disorder.toMillis() / TICK_MILLIS + 1));
      records.add(
          new Sent(
              isLeft ? "left" : "right",
              "k" + random.nextInt(keys),
              isRow && random.nextInt(4) == 0 ? null : random.nextLong(1_000),
              Instant.ofEpochMilli(START_MILLIS + ticks * TICK_MILLIS)));
    }
    if (input == Input.TABLE_THEN_EVENTS) {
      records.sort(Comparator.comparing(sent -> sent.topic().equals("left")));
    }
    return records;
  }

  boolean givesTable() {
    return result == Result.TABLE;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static String side(@Nullable Object value) {
    Object present = value instanceof Optional<?> maybe ? maybe.orElse(null) : value;
    return present == null ? "-" : present.toString();
  }
}
