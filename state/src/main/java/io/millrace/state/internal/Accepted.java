package io.millrace.state.internal;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;

/**
 * A codec that reads more from state than from a source. Joins, exchanges and outboxes keep a
 * record's own bytes, which a laxer release may have let in, and by then cannot be a bad record.
 */
public interface Accepted<T> {
  T decodeAccepted(byte[] bytes);

  @SuppressWarnings("unchecked")
  static <T> T decode(Codec<T> codec, byte[] bytes) {
    try {
      return codec.decode(bytes);
    } catch (CodecException e) {
      if (codec instanceof Accepted<?> lax) {
        return (T) lax.decodeAccepted(bytes);
      }
      throw e;
    }
  }
}
