package io.millrace.connect.internal;

import io.millrace.connect.SourceConnector;
import io.millrace.connect.StartAt;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that a source declares, as the engine reads it.
 *
 * @param connected null for Kafka topics
 * @param partitions empty for all
 * @param timeOf null for the Kafka timestamp
 * @param delay null if the source declares no event time
 */
public record SourceSpec<K, V>(
    List<String> topics,
    @Nullable Pattern pattern,
    @Nullable Connected<K, V> connected,
    Set<Integer> partitions,
    Codec<K> keyCodec,
    Codec<V> valueCodec,
    StartAt startAt,
    @Nullable Function<? super V, Instant> timeOf,
    @Nullable Duration delay,
    boolean advanceWhenQuiet,
    boolean alreadyPartitioned) {
  /**
   * A connector under its name.
   *
   * @param keyOf null if the keys are the connector's own
   */
  public record Connected<K, V>(
      String name,
      SourceConnector<?, ?, V> connector,
      @Nullable Function<? super V, ? extends K> keyOf) {}

  /** The topics, the pattern between slashes, or a connector's name in quotes. */
  public String name() {
    if (connected != null) {
      return "'" + connected.name() + "'";
    }
    return pattern == null ? String.join(", ", topics) : "/" + pattern + "/";
  }

  public boolean reads(String topic) {
    return pattern == null ? topics.contains(topic) : pattern.matcher(topic).matches();
  }
}
