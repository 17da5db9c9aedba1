package io.millrace.testkit.joins;

import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Topics of text, and one joiner for every kind of join. */
public final class Texts {
  private Texts() {}

  public static Source<String, String> source(String topic) {
    return Source.kafka(topic, Codec.string(), Codec.string());
  }

  public static Sink<String, String> sink(String topic) {
    return Sink.kafka(topic, Codec.string(), Codec.string());
  }

  /** {@code left+right}, with a dash for a side that is null or empty. */
  public static String pair(Object left, Object right) {
    return side(left) + "+" + side(right);
  }

  static Source<String, String> timed(String topic) {
    return source(topic).eventTime(Duration.ZERO);
  }

  static Instant second(long second) {
    return Instant.ofEpochSecond(second);
  }

  private static String side(Object value) {
    Object present = value instanceof Optional<?> maybe ? maybe.orElse(null) : value;
    return present == null ? "-" : present.toString();
  }
}
