package io.millrace.internal.context;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.SerdeCodec;
import io.millrace.connect.internal.ServiceFailures;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.RecordCursor;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.state.internal.OptionalCodec;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A codec as it is used on a user's topic, where there are also nulls, headers and a topic name.
 */
public final class TopicCodec<T> {
  private final boolean optional;
  private final Codec<Object> codec;

  @SuppressWarnings("unchecked")
  public TopicCodec(Codec<T> declared) {
    Codec<?> any = declared.withoutConversion();
    this.optional = any instanceof OptionalCodec;
    this.codec =
        (Codec<Object>) (any instanceof OptionalCodec<?> wrapper ? wrapper.present() : any);
  }

  public boolean takesNulls() {
    return optional;
  }

  /** Decodes the key or the value of the record that a cursor is on. */
  public @Nullable T decode(RecordCursor record, RecordCursor.Slice slice) {
    if (slice.isNull()) {
      return absent();
    }
    return present(
        codec instanceof SerdeCodec<Object> serde
            ? serde.decode(
                record.partition().topic(), record.headers(), requireNonNull(slice.bytes()))
            : decodePlain(slice.array(), slice.start(), slice.length()));
  }

  /** The same for a record that has left its batch. */
  public @Nullable T decode(LogRecord record, byte @Nullable [] bytes) {
    if (bytes == null) {
      return absent();
    }
    return present(
        codec instanceof SerdeCodec<Object> serde
            ? serde.decode(record.partition().topic(), record.headers(), bytes)
            : decodePlain(bytes, 0, bytes.length));
  }

  @SuppressWarnings("unchecked")
  private @Nullable T absent() {
    return optional ? (T) Optional.empty() : null;
  }

  @SuppressWarnings("unchecked")
  private T present(@Nullable Object value) {
    if (value == null) {
      throw new CodecException("the codec gave null");
    }
    return (T) (optional ? Optional.of(value) : value);
  }

  /** Whether encoding may change the headers. */
  public boolean writesHeaders() {
    return codec instanceof SerdeCodec;
  }

  /** The headers must be a list of the caller's own if the codec writes them. */
  public byte @Nullable [] encode(String topic, List<Header> headers, @Nullable T given) {
    Object value = optional && given != null ? ((Optional<?>) given).orElse(null) : given;
    if (value == null) {
      return null;
    }
    if (codec instanceof SerdeCodec<Object> serde) {
      SerdeCodec.Encoded encoded = serde.encode(topic, headers, value);
      headers.clear();
      headers.addAll(encoded.headers());
      return encoded.bytes();
    }
    try {
      return codec.encode(value);
    } catch (Exception e) {
      ServiceFailures.rethrowIfAny(label(), e, false);
      throw e;
    }
  }

  /** The functions of {@link Codec#of} may call a registry too. */
  private Object decodePlain(byte[] bytes, int offset, int length) {
    try {
      return codec.decode(bytes, offset, length);
    } catch (Exception e) {
      ServiceFailures.rethrowIfAny(label(), e, true);
      throw e;
    }
  }

  private String label() {
    return "The codec '" + codec.format() + "'";
  }
}
