package io.millrace.internal.log;

import io.millrace.status.Printable;

/** One partition of a topic. */
public record Partition(String topic, int number) {
  private static final int SPLIT = -2;

  /** What stands for a partition in the origin of a connector's record. No name holds a colon. */
  public static Partition ofSplit(String source, String split) {
    return ofSplit(source + ":" + split);
  }

  /** The same from its {@link #topic}. */
  public static Partition ofSplit(String topic) {
    return new Partition(topic, SPLIT);
  }

  public boolean isSplit() {
    return number == SPLIT;
  }

  @Override
  public String toString() {
    // A split may be named after a file, which must not forge a line of the log.
    return isSplit() ? Printable.of(topic) : topic + "-" + number;
  }
}
