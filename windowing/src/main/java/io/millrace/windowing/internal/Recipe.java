package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Store;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides how to compute an aggregate over windows: which algorithm, and what it stores.
 *
 * @param aggregator the one to use, which may stand in for the user's
 * @param values the values' codec, which only an aggregator without a merge needs
 * @param keepsValues whether accumulators are lists of values, so that merging saves nothing
 */
public record Recipe<V, A, R>(
    Windows windows,
    Aggregator<? super V, A, R> aggregator,
    @Nullable Codec<V> values,
    boolean keepsValues) {

  public static <V, R> Recipe<V, ?, R> of(
      Windows windows, Aggregator<? super V, ?, R> aggregator, @Nullable Codec<V> values) {
    boolean slides =
        windows instanceof Windows.Sliding
            || (windows instanceof Windows.Count count && count.slide() < count.size());
    return slides && !aggregator.canMerge()
        ? new Recipe<>(windows, keeping(aggregator, requireNonNull(values)), values, true)
        : new Recipe<>(windows, aggregator, values, false);
  }

  /** Whether senders may fold records together in advance. Count windows must see each one. */
  public static boolean takesPartials(Windows windows, Aggregator<?, ?, ?> aggregator) {
    return aggregator.canMerge() && !(windows instanceof Windows.Count);
  }

  /** Numbers times alike if their records may be folded together. */
  public LongUnaryOperator buckets() {
    return windows instanceof Windows.Fixed fixed ? Panes.of(fixed, true)::paneOf : time -> time;
  }

  /**
   * Whether records wait for the watermark before they are added. Where a session is cut depends on
   * every earlier record, and without a merge two sessions could never become one.
   */
  public boolean waitsForOrder() {
    return windows instanceof Windows.Session session
        && (session.hasMaxLength() || !aggregator.canMerge());
  }

  /** The codecs of what is stored. */
  public List<Codec<?>> stored() {
    return waitsForOrder() && !aggregator.canMerge()
        ? List.of(aggregator.codec(), requireNonNull(values))
        : List.of(aggregator.codec());
  }

  /**
   * Makes one task's instance.
   *
   * @param updates whether rows are emitted as they change, instead of once when final
   */
  public Windower<V, A> open(
      Store store, boolean updates, BooleanSupplier shouldYield, RowSink<A> out, KeyWork keyWork) {
    WindowSetup<V, A> setup = new WindowSetup<>(this, store, updates, shouldYield, out, keyWork);
    if (windows instanceof Windows.Fixed fixed) {
      return new FixedWindows<>(fixed, setup);
    }
    if (windows instanceof Windows.Sliding sliding) {
      return updates
          ? new SlidingUpdates<>(sliding.sizeMillis(), setup)
          : new SlidingWindows<>(sliding.sizeMillis(), setup);
    }
    if (windows instanceof Windows.Session session) {
      Sessions<V, A> sessions = new Sessions<>(session, setup);
      return waitsForOrder() ? InTimeOrder.before(sessions, setup) : sessions;
    }
    return new CountWindows<>((Windows.Count) windows, setup);
  }

  private static <V, A, R> Aggregator<V, List<V>, R> keeping(
      Aggregator<? super V, A, R> aggregator, Codec<V> values) {
    Function<List<V>, R> finish =
        list -> {
          A accumulator = null;
          for (V value : list) {
            accumulator = aggregator.add(accumulator, value);
          }
          return aggregator.finish(requireNonNull(accumulator));
        };
    return Aggregator.<V, List<V>>of(
            WindowCodecs.list(values),
            ArrayList::new,
            (list, value) -> {
              list.add(value);
              return list;
            },
            (list, more) -> {
              list.addAll(more);
              return list;
            })
        .withFinish(finish);
  }
}
