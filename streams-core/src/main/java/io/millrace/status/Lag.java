package io.millrace.status;

import java.time.Duration;

/**
 * How far an application is behind in one partition, by its committed offset.
 *
 * @param name the source's, the operator's or the sink connector's
 * @param task the one that reads it
 * @param position the first offset whose results are not committed
 * @param behind the age of that record, by its Kafka timestamp
 */
public record Lag(
    Kind kind,
    String name,
    String topic,
    int partition,
    int task,
    long position,
    long end,
    Duration behind) {
  /** What a partition holds. */
  public enum Kind {
    INPUT,
    /** Records on their way to an operator, many to an offset. */
    EXCHANGE,
    /** Output that a sink connector has yet to publish, many records to an offset. */
    SINK
  }

  /** Counted in offsets, as Kafka's own tools do. */
  public long records() {
    return Math.max(0, end - position);
  }
}
