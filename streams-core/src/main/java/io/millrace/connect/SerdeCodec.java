package io.millrace.connect;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.ServiceFailures;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.state.internal.HalfPairs;
import io.millrace.state.internal.Immutability;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * A configured, thread-safe Kafka {@link Serde} as a codec: Avro, Protobuf, or one of your own.
 *
 * <pre>{@code
 * Source.kafka("orders", Codec.string(), SerdeCodec.of("shop-order", avroSerde))
 * }</pre>
 *
 * <p>Sources and sinks give the serde the record's topic and headers. In state and exchanges it
 * gets the codec's name as the topic, and no headers. A failure of its schema registry, or of the
 * way there, is tried again and never makes a bad record.
 */
public final class SerdeCodec<T> implements Codec<T> {
  /** Bytes for a topic, and the headers as the serializer left them. */
  public record Encoded(byte @Nullable [] bytes, List<Header> headers) {}

  private final String name;
  private final Serde<T> serde;

  private SerdeCodec(String name, Serde<T> serde) {
    this.name = requireNonNull(name, "name");
    this.serde = requireNonNull(serde, "serde");
  }

  /** The name stands for the format in the manifest, so keep it when you upgrade. */
  public static <T> SerdeCodec<T> of(String name, Serde<T> serde) {
    return new SerdeCodec<>(name, serde);
  }

  @Override
  public byte[] encode(T value) {
    byte[] bytes = call(false, () -> serde.serializer().serialize(name, value));
    if (bytes == null) {
      // In a changelog, it would be a delete.
      throw new CodecException("the serde '" + name + "' gave no bytes for a value");
    }
    HalfPairs.requireKept(value, bytes, this::decode);
    return bytes;
  }

  public Encoded encode(String topic, List<Header> headers, T value) {
    Headers kafkaHeaders = toKafka(headers);
    byte[] bytes = call(false, () -> serde.serializer().serialize(topic, kafkaHeaders, value));
    List<Header> after = new ArrayList<>();
    kafkaHeaders.forEach(header -> after.add(new Header(header.key(), header.value())));
    if (bytes != null) {
      HalfPairs.requireKept(value, bytes, written -> decode(topic, after, written));
    }
    return new Encoded(bytes, after);
  }

  @Override
  public T decode(byte[] bytes) {
    return call(true, () -> serde.deserializer().deserialize(name, bytes));
  }

  public T decode(String topic, List<Header> headers, byte[] bytes) {
    return call(true, () -> serde.deserializer().deserialize(topic, toKafka(headers), bytes));
  }

  @Override
  public T copy(T value) {
    return Immutability.of(value.getClass()) ? value : Codec.super.copy(value);
  }

  @Override
  public String format() {
    return "serde " + name;
  }

  private static Headers toKafka(List<Header> headers) {
    Headers kafkaHeaders = new RecordHeaders();
    headers.forEach(header -> kafkaHeaders.add(header.name(), header.value()));
    return kafkaHeaders;
  }

  private <R> R call(boolean decoding, Supplier<R> call) {
    try {
      return call.get();
    } catch (Exception e) {
      ServiceFailures.rethrowIfAny("The serde '" + name + "'", e, decoding);
      throw e;
    }
  }
}
