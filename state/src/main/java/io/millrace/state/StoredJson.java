package io.millrace.state;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.Accepted;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.CodecShape;
import io.millrace.state.internal.Vetted;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;

/**
 * What {@link Codec#json} returns: JSON for keys, state and exchanges, which gives no bytes for a
 * value that would not come back from them. Topics get the unchecked {@link JsonCodec}, since
 * output need not be read again.
 *
 * <p>A value that is not {@link PlainValues plain} is decoded and compared. If it comes back, its
 * bytes are the usual JSON, so keys and stored bytes are as they always were. If it does not, it is
 * tried with all its private fields, behind a tab. That is still JSON, and tells which reader it
 * needs.
 */
final class StoredJson<T> implements Codec<T>, Vetted, Accepted<T>, CodecShape.Known {
  private static final byte[] WITH_ALL_FIELDS = {'\t'};

  /** A record's own constructor or accessors may change values, and its type does not tell. */
  private static final int COMPARED_AT_FIRST = 100;

  private record Trip<T>(byte[] bytes, @Nullable T back, @Nullable String fault) {}

  private final ObjectMapper mapper;
  private final JavaType type;
  private final JsonType parts;
  private final JsonCodec<T> onTopics;
  private final JsonCodec<T> usual;
  private final boolean ownMapper;
  private final Predicate<@Nullable Object> isPlain;
  private volatile @Nullable JsonCodec<T> allFields;

  /** Threads may race on it, which changes only how many are compared. */
  private int leftToCompare = COMPARED_AT_FIRST;

  /** With Millrace's mapper. */
  StoredJson(Type declared) {
    this(JsonCodec.STRICT, false, declared);
  }

  StoredJson(ObjectMapper mapper, Type declared) {
    this(mapper, true, declared);
  }

  private StoredJson(ObjectMapper mapper, boolean ownMapper, Type declared) {
    this.mapper = mapper;
    this.ownMapper = ownMapper;
    this.type = mapper.constructType(declared);
    this.parts = new JsonType(mapper, ownMapper, type);
    this.onTopics = JsonCodec.forTopics(mapper, type, ownMapper);
    this.usual = JsonCodec.forState(mapper, type, parts.hasLinkedMap());
    this.isPlain = ownMapper ? PlainValues.NONE : PlainValues.of(mapper, type);
  }

  @Override
  public byte[] encode(T value) {
    byte[] bytes = usual.encode(value);
    return isTrusted(value) ? bytes : compared(value, bytes).bytes();
  }

  @Override
  public T copy(T value) {
    if (isImmutable()) {
      return value;
    }
    byte[] bytes = usual.encode(value);
    return isTrusted(value) ? usual.decode(bytes) : requireNonNull(compared(value, bytes).back());
  }

  private boolean isTrusted(T value) {
    if (leftToCompare > 0) {
      leftToCompare--;
      return false;
    }
    return isPlain.test(value);
  }

  private Trip<T> compared(T value, byte[] bytes) {
    Trip<T> trip = trip(usual, value, bytes);
    if (trip.fault() == null) {
      return trip;
    }
    T back = trip.back();
    if (back != null && value.equals(back)) {
      // Equal keys must have equal bytes, so a field that equals ignores cannot be added.
      fillCaches(value);
      fillCaches(back);
      if (Comparison.between(mapper, value, back) == null) {
        return trip;
      }
    } else if (back != null && !ownMapper) {
      Trip<T> whole = withAllFields(value);
      if (whole != null && whole.fault() == null) {
        return whole;
      }
    }
    if (isPlain.test(value)) {
      // The type is not as plain as it looks.
      leftToCompare = Integer.MAX_VALUE;
    }
    throw new CodecException(
        "a %s would not come back from JSON as it went in: %s"
            .formatted(type.getRawClass().getName(), trip.fault()));
  }

  private @Nullable Trip<T> withAllFields(T value) {
    try {
      return trip(
          allFields(), value, ByteWriter.concat(WITH_ALL_FIELDS, allFields().encode(value)));
    } catch (JacksonException e) {
      return null;
    }
  }

  private Trip<T> trip(JsonCodec<T> codec, T value, byte[] bytes) {
    T back;
    try {
      back = codec.decode(bytes);
    } catch (CodecException | CodecUnavailableException e) {
      return new Trip<>(bytes, null, String.valueOf(e.getMessage()));
    }
    Comparison.Difference difference = Comparison.between(mapper, value, back);
    return new Trip<>(bytes, back, difference == null ? null : difference.toString());
  }

  /** A hash or a text that is worked out at its first use is no difference. */
  private void fillCaches(T value) {
    var unusedHash = value.hashCode();
    var unusedText = value.toString();
    var unusedBytes = usual.encode(value);
  }

  private JsonCodec<T> allFields() {
    JsonCodec<T> made = allFields;
    if (made == null) {
      made = JsonCodec.forState(JsonCodec.AllFields.MAPPER, type, parts.hasLinkedMap());
      allFields = made;
    }
    return made;
  }

  @Override
  public T decode(byte[] bytes) {
    return decode(bytes, 0, bytes.length);
  }

  @Override
  public T decode(byte[] bytes, int offset, int length) {
    boolean marked = length > 0 && bytes[offset] == WITH_ALL_FIELDS[0] && !ownMapper;
    return (marked ? allFields() : usual).decode(bytes, offset, length);
  }

  @Override
  public T decodeAccepted(byte[] bytes) {
    return usual.lax().decode(bytes);
  }

  @Override
  public Codec<T> withoutConversion() {
    return onTopics;
  }

  @Override
  public Optional<String> objection(Use use) {
    return parts.objection(use);
  }

  @Override
  public CodecShape shape() {
    return JsonShape.of(ownMapper ? mapper : JsonCodec.AllFields.MAPPER, type);
  }

  @Override
  public String format() {
    return usual.format();
  }

  @Override
  public boolean isImmutable() {
    return usual.isImmutable();
  }
}
