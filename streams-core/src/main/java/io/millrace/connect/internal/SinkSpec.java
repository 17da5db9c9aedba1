package io.millrace.connect.internal;

import io.millrace.connect.SinkConnector;
import io.millrace.state.Codec;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** All that a sink declares, as the engine reads it. */
public sealed interface SinkSpec<K, V> {
  /** A Kafka topic, fixed or chosen per record. Null codecs stand for those of the stream. */
  record Kafka<K, V>(
      @Nullable String topic,
      BiFunction<? super K, ? super V, String> topicOf,
      @Nullable Codec<K> keyCodec,
      @Nullable Codec<V> valueCodec)
      implements SinkSpec<K, V> {}

  /** User code, called on the worker's thread before the commit: at least once. */
  record Callback<K, V>(String name, BiConsumer<? super K, ? super V> action)
      implements SinkSpec<K, V> {}

  /** A destination other than Kafka. */
  record Connected<K, V>(String name, SinkConnector<K, V> connector) implements SinkSpec<K, V> {}
}
