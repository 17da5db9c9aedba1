package io.millrace.internal.exchange;

import io.millrace.internal.operator.Input;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.Codec;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.Accepted;
import io.millrace.state.internal.CorruptDataException;
import org.jspecify.annotations.Nullable;

/** The bytes of an exchange entry's value, which is a record's value or an accumulator. */
final class Payload {
  private Payload() {}

  /** Null for a delete, and for a value that has no codec. */
  static byte @Nullable [] encode(Input<?> input, boolean partial, @Nullable Object value) {
    Codec<Object> codec = codec(input, partial);
    return codec == null || value == null ? null : codec.encode(value);
  }

  /** The same for a dead letter, which people read. */
  static byte @Nullable [] encodePlain(Input<?> input, boolean partial, @Nullable Object value) {
    Codec<Object> codec = codec(input, partial);
    return codec == null || value == null ? null : codec.withoutConversion().encode(value);
  }

  /** The same for a record, whose source bytes serve where its value is unchanged. */
  static byte @Nullable [] encode(Plan.PlannedInput input, @Nullable Object value, Stamp stamp) {
    byte[] asRead = input.keepsSourceBytes() ? stamp.sourceBytes() : null;
    return asRead != null ? asRead : encode(input.edge().input(), false, value);
  }

  static @Nullable Object decode(Input<?> input, ExchangeEntry entry) {
    if (entry.value() == null && input.isTable()) {
      return null;
    }
    Codec<Object> codec = codec(input, entry.partial());
    if (codec == null || entry.value() == null) {
      throw new CorruptDataException("an entry is of a kind that this input does not take");
    }
    try {
      return Accepted.decode(codec, entry.value());
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (Exception e) {
      throw new CorruptDataException(
          "an entry is not valid "
              + codec.format()
              + ". Check that the codec can decode what it encodes",
          e);
    }
  }

  @SuppressWarnings("unchecked")
  static @Nullable Codec<Object> codec(Input<?> input, boolean partial) {
    Input.Partials<?, ?> partials = input.partials();
    return (Codec<Object>)
        (!partial ? input.codec() : partials == null ? null : partials.aggregator().codec());
  }
}
