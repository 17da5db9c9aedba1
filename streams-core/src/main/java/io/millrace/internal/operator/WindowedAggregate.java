package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StoredLong;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import io.millrace.windowing.internal.CompleteRows;
import io.millrace.windowing.internal.KeyWork;
import io.millrace.windowing.internal.NumberedKeys;
import io.millrace.windowing.internal.Recipe;
import io.millrace.windowing.internal.RowSink;
import io.millrace.windowing.internal.Span;
import io.millrace.windowing.internal.WindowCodecs;
import io.millrace.windowing.internal.Windower;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code aggregate}, {@code reduce} and {@code count} over windows, in any output mode. */
public final class WindowedAggregate<K, V, A, R> implements Operator {
  /**
   * What all tasks' instances share.
   *
   * @param partials those of the input, if it has any
   * @param updates whether rows are wanted before they are final
   * @param complete whether all rows are wanted when one changes
   */
  public record Spec<K, V, A, R>(
      Codec<K> keyCodec,
      Input<V> input,
      Input.@Nullable Partials<V, A> partials,
      Recipe<V, A, R> recipe,
      boolean updates,
      boolean complete) {}

  private final OperatorContext context;
  private final Spec<K, V, A, R> spec;
  private final Receiver<K, WindowResult<R>> out;
  private final Windower<V, A> windows;
  private final @Nullable CompleteRows<Span<A>> allRows;

  /** The watermark by which every window has been closed. */
  private long closedUpTo = Watermarks.UNKNOWN;

  private long outputWatermark = Watermarks.UNKNOWN;

  /** The record that is being added to count windows, while it is. */
  private @Nullable Stamp filling;

  public WindowedAggregate(
      OperatorContext context, Spec<K, V, A, R> spec, Receiver<K, WindowResult<R>> out) {
    this.context = context;
    this.spec = spec;
    this.out = out;
    this.allRows =
        spec.complete()
            ? new CompleteRows<>(
                context.store(),
                Span.codec(spec.recipe().aggregator().codec()),
                Placement.KEY_FIRST,
                (slot, row) -> emit(NumberedKeys.key(slot), row.start(), row.end(), row.value()))
            : null;
    this.windows =
        spec.recipe()
            .open(
                context.store(),
                spec.updates(),
                context::shouldYield,
                allRows == null ? this::emit : keepingIn(allRows),
                context.isWatched() ? this::perform : KeyWork.PLAIN);
    context.bind(
        spec.input(),
        spec.recipe().windows() instanceof Windows.Count
            ? this::fill
            : (key, value, stamp) -> windows.add(key, requireNonNull(value), stamp.time()));
    if (spec.partials() != null) {
      context.bindPartials(
          spec.partials(),
          (key, partial, stamp) -> windows.merge(key, requireNonNull(partial), stamp.time()));
    }
  }

  @Override
  public boolean wantsPrefetch() {
    return windows.wantsPrefetch();
  }

  @Override
  public void prefetch(Arrivals arrivals) {
    windows.prefetch(arrivals.keys(), index -> arrivals.stamp(index).time());
  }

  @Override
  public boolean advance() {
    long watermark = context.watermark();
    if (!windows.advance(watermark)) {
      return false;
    }
    closedUpTo = watermark;
    return allRows == null || allRows.advance(context::shouldYield);
  }

  @Override
  public void flush() {
    windows.flush();
    if (allRows != null) {
      allRows.flush();
    }
  }

  @Override
  public long outputWatermark() {
    if (allRows == null || !allRows.hasUnsent()) {
      outputWatermark = Math.min(closedUpTo, windows.earliestUnsent());
    }
    return outputWatermark;
  }

  /**
   * Count windows take records of any age, so a result can be late further on. That is judged by
   * the watermark of the record that filled it, since the watermark depends on when commits fell.
   */
  private void fill(Key key, @Nullable V value, Stamp stamp) {
    filling = stamp;
    windows.add(key, requireNonNull(value), stamp.time());
    filling = null;
  }

  private void perform(Key key, long time, Supplier<Stream<byte[]>> contents, Runnable work) {
    context.perform(key, "the parts of a window", context.stampAt(time), contents, work);
  }

  private RowSink<A> keepingIn(CompleteRows<Span<A>> rows) {
    // Count windows may share a start, and never change, so they are told apart by number.
    boolean numbered = spec.recipe().windows() instanceof Windows.Count;
    StoredLong numbers = context.store().number("rows", 0, StoredLong.OnResize.HIGHEST);
    Codec<A> codec = spec.recipe().aggregator().codec();
    return (key, start, end, accumulator) -> {
      Key slot = NumberedKeys.of(key, numbered ? numbers.getAndIncrement() : start);
      rows.set(slot, accumulator == null ? null : new Span<>(start, end, codec.copy(accumulator)));
      if (accumulator == null) {
        emit(key, start, end, null);
      }
    };
  }

  private void emit(Key key, long start, long end, @Nullable A accumulator) {
    Stamp stamp =
        filling == null
            ? context.stampAt(timeOf(start, end))
            : new Stamp(end - 1, filling.watermark(), null);
    Aggregator<?, A, R> aggregator = spec.recipe().aggregator();
    R value;
    try {
      value = accumulator == null ? null : aggregator.finish(accumulator);
    } catch (Throwable e) {
      context.fail(key, stamp, () -> aggregator.codec().encode(requireNonNull(accumulator)), e);
      return;
    }
    out.accept(spec.keyCodec().decode(key.bytes()), WindowCodecs.result(start, end, value), stamp);
  }

  /** An open session's end is only where it would close, so its updates go by its last record. */
  private long timeOf(long start, long end) {
    return spec.updates()
            && !spec.complete()
            && spec.recipe().windows() instanceof Windows.Session session
            && end - start < session.maxLengthMillis()
        ? end - session.gapMillis()
        : end - 1;
  }
}
