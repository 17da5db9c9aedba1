package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.function.Function;
import java.util.stream.Stream;

/** Passes records to windows in the order of their times. The task's worker owns it. */
final class InTimeOrder<V, A, T> implements Windower<V, A> {
  private final Windower<V, A> windows;
  private final WindowSetup<V, A> setup;
  private final TimeOrder<T> waiting;
  private final Function<V, T> fromValue;
  private final Function<A, T> fromPartial;
  private final TimeOrder.Taker<T> taker;

  private InTimeOrder(
      Windower<V, A> windows,
      WindowSetup<V, A> setup,
      Codec<T> codec,
      Function<V, T> fromValue,
      Function<A, T> fromPartial,
      TimeOrder.Taker<T> taker) {
    this.windows = windows;
    this.setup = setup;
    this.waiting = new TimeOrder<>(setup.store(), codec);
    this.fromValue = fromValue;
    this.fromPartial = fromPartial;
    this.taker =
        (key, item, time) ->
            setup
                .keyWork()
                .run(
                    key,
                    time,
                    () -> Stream.of(codec.encode(item)),
                    () -> taker.take(key, codec.copy(item), time));
  }

  /** What waits is an accumulator if it can be merged later, and otherwise the value. */
  static <V, A> Windower<V, A> before(Windower<V, A> windows, WindowSetup<V, A> setup) {
    if (setup.aggregator().canMerge()) {
      return new InTimeOrder<V, A, A>(
          windows,
          setup,
          setup.codec(),
          value -> setup.aggregator().add(null, value),
          partial -> partial,
          windows::merge);
    }
    return new InTimeOrder<V, A, V>(
        windows,
        setup,
        requireNonNull(setup.recipe().values()),
        value -> value,
        partial -> {
          throw new IllegalStateException("a partial for an aggregator without a merge");
        },
        windows::add);
  }

  @Override
  public void add(Key key, V value, long time) {
    waiting.add(key, fromValue.apply(value), time, Key.EMPTY.bytes());
  }

  @Override
  public void merge(Key key, A partial, long time) {
    waiting.add(key, fromPartial.apply(partial), time, Key.EMPTY.bytes());
  }

  @Override
  public boolean advance(long watermark) {
    return waiting.release(() -> watermark, setup.shouldYield(), taker)
        && windows.advance(watermark);
  }

  @Override
  public void flush() {
    windows.flush();
  }

  @Override
  public long earliestUnsent() {
    return windows.earliestUnsent();
  }
}
