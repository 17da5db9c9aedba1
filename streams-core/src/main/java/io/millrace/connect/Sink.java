package io.millrace.connect;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.connect.internal.Specs;
import io.millrace.state.Codec;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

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
public final class Sink<K, V> {
  static {
    Specs.readSinksWith(sink -> sink.spec);
  }

  private final SinkSpec<K, V> spec;

  private Sink(SinkSpec<K, V> spec) {
    this.spec = spec;
  }

  /**
   * A connector, with the guarantee that it declares.
   *
   * @param name names its internal topics, as a stateful operator's name does
   */
  @SuppressWarnings("unchecked") // A connector only takes keys.
  public static <K, V> Sink<K, V> into(String name, SinkConnector<? super K, V> connector) {
    return new Sink<>(
        new SinkSpec.Connected<>(
            requireNonNull(name, "name"),
            (SinkConnector<K, V>) requireNonNull(connector, "connector")));
  }

  /** A topic, written with the stream's own codecs. */
  public static <K, V> Sink<K, V> kafka(String topic) {
    return new Sink<>(
        new SinkSpec.Kafka<>(requireNonNull(topic), (key, value) -> topic, null, null));
  }

  public static <K, V> Sink<K, V> kafka(String topic, Codec<K> keyCodec, Codec<V> valueCodec) {
    return new Sink<>(
        new SinkSpec.Kafka<>(requireNonNull(topic), (key, value) -> topic, keyCodec, valueCodec));
  }

  /** A topic chosen for each record. It must exist. */
  public static <K, V> Sink<K, V> kafka(BiFunction<? super K, ? super V, String> topicOf) {
    return new Sink<>(new SinkSpec.Kafka<>(null, topicOf, null, null));
  }

  public static <K, V> Sink<K, V> kafka(
      BiFunction<? super K, ? super V, String> topicOf, Codec<K> keyCodec, Codec<V> valueCodec) {
    return new Sink<>(new SinkSpec.Kafka<>(null, topicOf, keyCodec, valueCodec));
  }

  /** Prints {@code key<TAB>value} lines to standard output, at least once. */
  public static <K, V> Sink<K, V> print() {
    return new Sink<>(
        new SinkSpec.Callback<>("print", (key, value) -> System.out.println(key + "\t" + value)));
  }

  /** Calls user code for each record, at least once: after a failure, some are seen again. */
  public static <K, V> Sink<K, V> foreach(BiConsumer<? super K, ? super V> action) {
    return new Sink<>(new SinkSpec.Callback<>("foreach", action));
  }
}
