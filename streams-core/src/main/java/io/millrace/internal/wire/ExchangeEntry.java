package io.millrace.internal.wire;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of the entries packed into an exchange record, after that record's version byte.
 *
 * @param input which of the operator's inputs it is for
 * @param partial whether the value is an accumulator of many records
 * @param value null for a delete
 */
public record ExchangeEntry(
    int input, boolean partial, byte[] key, byte @Nullable [] value, Stamp stamp) {
  private static final int VERSION = 1;

  public void appendTo(ByteWriter pack) {
    if (pack.size() == 0) {
      pack.writeByte(VERSION);
    }
    write(pack);
  }

  public void write(ByteWriter out) {
    out.writeUnsigned(2L * input + (partial ? 1 : 0)).writeBytes(key).writeBytes(value);
    stamp.write(out);
  }

  public static ExchangeEntry read(ByteReader in, int inputs) {
    int tag = in.readBelow(2 * inputs);
    return new ExchangeEntry(
        tag / 2, tag % 2 == 1, in.readBytes(), in.readNullableBytes(), Stamp.read(in));
  }

  public static void unpack(byte[] pack, int inputs, Consumer<ExchangeEntry> action) {
    ByteReader in = new ByteReader(pack).expectVersion(VERSION, "An exchange record");
    while (in.hasMore()) {
      action.accept(read(in, inputs));
    }
  }
}
