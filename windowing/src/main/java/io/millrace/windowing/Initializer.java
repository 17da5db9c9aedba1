package io.millrace.windowing;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.Immutability;
import java.util.function.Supplier;

/**
 * Makes empty accumulators that share nothing. Each is copied, since a supplier may hand out one
 * object, or new ones around one list. An empty accumulator is never stored, though, so its codec
 * need not take it: a generated Avro class starts with nulls that its schema forbids. Then the
 * supplier's own object is used. Workers share this.
 */
final class Initializer<A> {
  private final Codec<A> codec;
  private final Supplier<A> create;
  private volatile boolean copies = true;

  Initializer(Codec<A> codec, Supplier<A> create) {
    this.codec = codec;
    this.create = create;
  }

  @SuppressWarnings("ReferenceEquality")
  A get() {
    A empty = create.get();
    if (!copies) {
      return empty;
    }
    try {
      return requireNonNull(codec.copy(empty));
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (Exception e) {
      if (empty != null && empty == create.get() && !Immutability.of(empty.getClass())) {
        CodecException shared =
            new CodecException(
                "the initializer gives every key the same object, which its codec cannot copy. Make a new one at each call");
        shared.initCause(e);
        throw shared;
      }
      copies = false;
      return empty;
    }
  }
}
