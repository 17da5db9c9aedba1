package io.millrace.windowing.internal;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;

/** State keys made of a record's key and a number, which sort by the number within each key. */
public final class NumberedKeys {
  private NumberedKeys() {}

  public static Key of(Key key, long number) {
    return new ByteWriter(key.bytes().length + 10)
        .writeBytes(key.bytes())
        .writeOrdered(number)
        .toKey();
  }

  public static Key key(Key slot) {
    return Key.of(new ByteReader(slot.bytes()).readBytes());
  }

  static long number(Key slot) {
    ByteReader in = new ByteReader(slot.bytes());
    in.readBytes();
    return in.readOrdered();
  }
}
