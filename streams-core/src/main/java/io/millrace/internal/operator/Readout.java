package io.millrace.internal.operator;

import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.Image;
import io.millrace.state.internal.Key;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.internal.OpenWindows;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** How a query turns an operator's stored bytes into values. Thread-safe. */
public sealed interface Readout<V> {
  /** The name of an operator's only state. Those of a processor's states are the user's. */
  String ONLY = "";

  /** Of the values that it gives, if that is known. */
  @Nullable Codec<V> codec();

  /**
   * A map with a row for each key.
   *
   * @param decode gives null for what is stored but is no row
   * @param deadlines the map of the rows' {@link Deadlines}, if they expire
   */
  record Rows<V>(
      int map,
      Function<byte[], @Nullable V> decode,
      @Nullable Codec<V> codec,
      OptionalInt deadlines)
      implements Readout<V> {

    /** Those of a {@link RunningTable} whose state is its result. */
    public static <V> Rows<V> of(Codec<V> codec) {
      return of(codec, state -> state, codec);
    }

    /** Those of a {@link RunningTable}. */
    public static <S, V> Rows<V> of(
        Codec<S> states, Function<S, @Nullable V> result, @Nullable Codec<V> codec) {
      return new Rows<>(
          RunningTable.ROWS,
          bytes -> result.apply(states.decode(bytes)),
          codec,
          OptionalInt.empty());
    }

    /** The same with a table's time to live. */
    public Rows<V> expiring() {
      return new Rows<>(map, decode, codec, OptionalInt.of(RowLifetimes.FIRST_MAP));
    }

    /** The row that a key's stored bytes stand for, unless it has expired. */
    public @Nullable V row(Image image, Key key, byte[] stored, LongSupplier nowMillis) {
      return deadlines.isPresent()
              && Deadlines.dueOf(image, deadlines.getAsInt(), key) <= nowMillis.getAsLong()
          ? null
          : decode.apply(stored);
    }
  }

  /** The windows that the watermark has yet to close. */
  record Windowed<V>(OpenWindows<?, ?, V> windows, @Nullable Codec<V> codec) implements Readout<V> {
    /** The first of a key's windows that overlap a stretch of time. */
    public List<WindowResult<V>> read(Image image, Key key, long from, long to, int limit) {
      long watermark = image.number(OperatorContext.WATERMARK + 0, Watermarks.UNKNOWN);
      return from >= to
          ? List.of()
          : windows.read(image, key, Math.max(from, watermark), to, limit);
    }
  }
}
