package io.millrace.internal.operator;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import java.util.function.UnaryOperator;

/**
 * The keys of maps with many entries for each record key: that key, and then what sets them apart.
 */
final class Slots {
  private Slots() {}

  static Key of(Key owner, byte[] rest) {
    return under(owner).writeRaw(rest).toKey();
  }

  static Key ownerOf(Key slot) {
    return Key.of(new ByteReader(slot.bytes()).readBytes());
  }

  static Placement placement(UnaryOperator<Key> ownerOf) {
    return (slot, value, to) -> to.put(ownerOf.apply(slot), slot, value);
  }

  /** The start that all of a record key's slots share. */
  static ByteWriter under(Key owner) {
    return new ByteWriter().writeBytes(owner.bytes());
  }

  static byte[] restOf(Key slot) {
    return new ByteReader(slot.bytes()).skipBytes().readRest();
  }
}
