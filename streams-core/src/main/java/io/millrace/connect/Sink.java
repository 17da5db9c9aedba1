package io.millrace.connect;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream ends.
 *
 * <pre>{@code
 * totals.to(Sink.kafka("customer-totals"));
 * orders.to(Sink.kafka((id, order) -> "orders-" + order.region()));
 * }</pre>
 *
 * <p>A Kafka sink is exactly once. It keeps a record's headers and uses Kafka's default
 * partitioner. Its timestamp is the event time, or the time of writing where Kafka would refuse
 * that or delete the record early: before 1970, in the future, or more than halfway through the
 * topic's retention.
 */
public sealed interface Sink<K, V> {
  /** A Kafka topic, fixed or chosen per record. Null codecs stand for those of the stream. */
  record Kafka<K, V>(
      @Nullable String topic,
      BiFunction<? super K, ? super V, String> topicOf,
      @Nullable Codec<K> keyCodec,
      @Nullable Codec<V> valueCodec)
      implements Sink<K, V> {}

  /** User code, called on the worker's thread before the commit: at least once. */
  record Callback<K, V>(String name, BiConsumer<? super K, ? super V> action)
      implements Sink<K, V> {}

  /** A destination other than Kafka. */
  record Connected<K, V>(String name, SinkConnector<K, V> connector) implements Sink<K, V> {}

  /**
   * A connector, with the guarantee that it declares.
   *
   * @param name names its internal topics, as a stateful operator's name does
   */
  @SuppressWarnings("unchecked") // A connector only takes keys.
  static <K, V> Sink<K, V> into(String name, SinkConnector<? super K, V> connector) {
    return new Connected<>(
        requireNonNull(name, "name"), (SinkConnector<K, V>) requireNonNull(connector, "connector"));
  }

  /** A topic, written with the stream's own codecs. */
  static <K, V> Sink<K, V> kafka(String topic) {
    return new Kafka<>(requireNonNull(topic), (key, value) -> topic, null, null);
  }

  static <K, V> Sink<K, V> kafka(String topic, Codec<K> keyCodec, Codec<V> valueCodec) {
    return new Kafka<>(requireNonNull(topic), (key, value) -> topic, keyCodec, valueCodec);
  }

  /** A topic chosen for each record. It must exist. */
  static <K, V> Sink<K, V> kafka(BiFunction<? super K, ? super V, String> topicOf) {
    return new Kafka<>(null, topicOf, null, null);
  }

  static <K, V> Sink<K, V> kafka(
      BiFunction<? super K, ? super V, String> topicOf, Codec<K> keyCodec, Codec<V> valueCodec) {
    return new Kafka<>(null, topicOf, keyCodec, valueCodec);
  }

  /** Prints {@code key<TAB>value} lines to standard output, at least once. */
  static <K, V> Sink<K, V> print() {
    return new Callback<>("print", (key, value) -> System.out.println(key + "\t" + value));
  }

  /** Calls user code for each record, at least once: after a failure, some are seen again. */
  static <K, V> Sink<K, V> foreach(BiConsumer<? super K, ? super V> action) {
    return new Callback<>("foreach", action);
  }
}
