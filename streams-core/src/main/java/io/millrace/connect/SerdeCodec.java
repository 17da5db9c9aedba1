package io.millrace.connect;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.Immutability;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.RetriableException;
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
 * gets the codec's name as the topic, and no headers. A network failure or a retriable Kafka error
 * counts as passing, not as a bad record.
 */
public final class SerdeCodec<T> implements Codec<T> {
  private static final int MAX_CAUSES = 16;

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
    return call(() -> serde.serializer().serialize(name, value));
  }

  public Encoded encode(String topic, List<Header> headers, T value) {
    Headers kafkaHeaders = toKafka(headers);
    byte[] bytes = call(() -> serde.serializer().serialize(topic, kafkaHeaders, value));
    List<Header> after = new ArrayList<>();
    kafkaHeaders.forEach(header -> after.add(new Header(header.key(), header.value())));
    return new Encoded(bytes, after);
  }

  @Override
  public T decode(byte[] bytes) {
    return call(() -> serde.deserializer().deserialize(name, bytes));
  }

  public T decode(String topic, List<Header> headers, byte[] bytes) {
    return call(() -> serde.deserializer().deserialize(topic, toKafka(headers), bytes));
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

  private <R> R call(Supplier<R> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      if (Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
          .limit(MAX_CAUSES)
          .anyMatch(SerdeCodec::isPassing)) {
        throw new CodecUnavailableException(
            "The serde '" + name + "' cannot reach a service that it needs", e);
      }
      throw e;
    }
  }

  // Not any IOException: truncated Avro or Protobuf is one too.
  private static boolean isPassing(Throwable cause) {
    return cause instanceof RetriableException
        || cause instanceof SocketException
        || cause instanceof InterruptedIOException
        || cause instanceof UnknownHostException
        || cause instanceof HttpTimeoutException;
  }
}
