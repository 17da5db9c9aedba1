package io.millrace.internal.log;

import io.millrace.status.Printable;
import io.millrace.status.Skip;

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

  public static Partition of(Skip skip) {
    return skip.isOfSplit()
        ? ofSplit(skip.name(), skip.split())
        : new Partition(skip.name(), skip.partition());
  }

  public Skip skip(long first, long last) {
    String[] names = topic.split(":", 2);
    return isSplit()
        ? Skip.ofSplit(names[0], names[1], first, last)
        : Skip.ofTopic(topic, number, first, last);
  }

  @Override
  public String toString() {
    // A split may be named after a file, which must not forge a line of the log.
    return isSplit() ? Printable.of(topic) : topic + "-" + number;
  }
}
