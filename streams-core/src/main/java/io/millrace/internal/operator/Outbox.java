package io.millrace.internal.operator;

import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of a sink connector in one task: the receipt that waits to be published. It is an
 * operator so that the sink's output can wait in an exchange topic, which is created, purged and
 * drained like any other. No record reaches it.
 */
public final class Outbox implements Operator {
  /** What a writer has prepared, up to an offset. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Receipt(long offset, byte[] bytes) {}

  private static final int VERSION = 1;

  public static final Codec<Receipt> CODEC =
      Codec.of(
          "receipt",
          receipt ->
              new ByteWriter()
                  .writeByte(VERSION)
                  .writeUnsigned(receipt.offset())
                  .writeRaw(receipt.bytes())
                  .toArray(),
          bytes -> {
            ByteReader in = new ByteReader(bytes).expectVersion(VERSION, "A sink's receipt");
            return new Receipt(in.readUnsigned(), in.readRest());
          });

  private final StateMap<Receipt> receipts;

  private Outbox(Store store) {
    // A resize drains first, and an offset counts as drained only once it is published.
    receipts = store.map(1, CODEC, Placement.NONE);
  }

  public static <K, V> OperatorSpec<K, V> spec(boolean oneWriter) {
    return new OperatorSpec<>(
        "outbox",
        oneWriter ? "one writer" : "",
        List.of(),
        false,
        (context, out) -> new Outbox(context.store()));
  }

  /**
   * Stands for the key codec of a sink that takes no keys. Dead letters use the real one, if any.
   */
  public static <K> Codec<K> noKeys(@Nullable Codec<K> real) {
    return new NoKeys<>(real);
  }

  public static boolean takesKeys(Codec<?> keys) {
    return !(keys instanceof NoKeys);
  }

  private static final class NoKeys<K> implements Codec<K> {
    private final @Nullable Codec<K> real;

    NoKeys(@Nullable Codec<K> real) {
      this.real = real;
    }

    @Override
    public byte[] encode(K key) {
      return real == null ? new byte[0] : real.encode(key);
    }

    @Override
    public K decode(byte[] bytes) {
      throw new CodecException("this sink takes no keys");
    }

    @Override
    public String format() {
      return "no keys";
    }
  }

  public @Nullable Receipt receipt() {
    return receipts.get(Key.EMPTY);
  }

  public void keep(Receipt receipt) {
    receipts.put(Key.EMPTY, receipt);
  }

  public void clear() {
    receipts.delete(Key.EMPTY);
  }

  @Override
  public long outputWatermark() {
    return Watermarks.NO_INPUT;
  }
}
