package io.millrace.windowing;

import io.millrace.state.Codec;
import io.millrace.windowing.internal.WindowCodecs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Ready-made aggregators. All can merge, and none gives a result that depends on how its values
 * were grouped. Where a comparator finds values equal, the one that came first wins.
 *
 * <pre>{@code
 * orders.window(Windows.daily(zone)).aggregate("mean-order", Aggregators.mean(Order::cents))
 * }</pre>
 */
public final class Aggregators {
  private static final int MAX_TOP = 10_000;

  /** The results of the aggregators that were given to {@link #combine(List, Function)}. */
  public interface Results {
    <R> R of(Aggregator<?, ?, R> aggregator);
  }

  private Aggregators() {}

  /** A sum that overflows throws, instead of wrapping round. */
  public static <V> Aggregator<V, Long, Long> sum(ToLongFunction<? super V> number) {
    return Aggregator.<V, Long>of(
            Codec.longs(),
            () -> 0L,
            (sum, value) -> Math.addExact(sum, number.applyAsLong(value)),
            Math::addExact)
        .withRetract((sum, value) -> Math.subtractExact(sum, number.applyAsLong(value)));
  }

  /** The exact sum, rounded once at the end. */
  public static <V> Aggregator<V, ?, Double> sumDoubles(ToDoubleFunction<? super V> number) {
    return Aggregators.<V>exactSum(number).withFinish(ExactSum::total, Codec.doubles());
  }

  public static <V> Aggregator<V, ?, Double> mean(ToDoubleFunction<? super V> number) {
    return Aggregators.<V>exactSum(number).withFinish(ExactSum::mean, Codec.doubles());
  }

  /** The least of something in each value: {@code min(Order::cents, Codec.longs())}. */
  public static <V, T extends Comparable<? super T>> Aggregator<V, T, T> min(
      Function<? super V, ? extends T> part, Codec<T> codec) {
    return minBy(Comparator.<T>naturalOrder(), codec).from(part);
  }

  public static <V, T extends Comparable<? super T>> Aggregator<V, T, T> max(
      Function<? super V, ? extends T> part, Codec<T> codec) {
    return maxBy(Comparator.<T>naturalOrder(), codec).from(part);
  }

  /** The least value itself. */
  public static <V> Aggregator<V, V, V> minBy(Comparator<? super V> order, Codec<V> codec) {
    return Aggregator.reducing(codec, BinaryOperator.minBy(order));
  }

  public static <V> Aggregator<V, V, V> maxBy(Comparator<? super V> order, Codec<V> codec) {
    return Aggregator.reducing(codec, BinaryOperator.maxBy(order));
  }

  /**
   * The greatest values, greatest first, and at most {@code n} of them, which is at most 10,000.
   */
  public static <V> Aggregator<V, ?, List<V>> top(
      int n, Comparator<? super V> order, Codec<V> codec) {
    if (n < 1 || n > MAX_TOP) {
      throw new IllegalArgumentException("top() keeps from 1 to 10,000 values, not " + n);
    }
    return Aggregator.<V, List<V>>of(
        WindowCodecs.list(codec),
        ArrayList::new,
        (best, value) -> rank(best, value, n, order),
        (best, more) -> {
          more.forEach(value -> rank(best, value, n, order));
          return best;
        });
  }

  /**
   * About how many different texts there are, in at most 4 KB: the standard error is 1.6%. It needs
   * {@code com.dynatrace.hash4j:hash4j} on the class path.
   */
  public static <V> Aggregator<V, ?, Long> approxDistinct(Function<? super V, String> text) {
    require(
        "com.dynatrace.hash4j.distinctcount.HyperLogLog",
        "approxDistinct",
        "com.dynatrace.hash4j:hash4j:0.31.0");
    return DistinctSketch.aggregator().from(text);
  }

  /**
   * The values at these ranks, from 0 to 1, each within 1% of a true one: 0.5 is the median. The
   * numbers must be finite. It needs {@code com.datadoghq:sketches-java} on the class path.
   */
  public static <V> Aggregator<V, ?, List<Double>> approxQuantiles(
      ToDoubleFunction<? super V> number, double... ranks) {
    if (ranks.length == 0 || !Arrays.stream(ranks).allMatch(rank -> rank >= 0 && rank <= 1)) {
      throw new IllegalArgumentException(
          "Give one or more ranks from 0 to 1, not " + Arrays.toString(ranks));
    }
    require(
        "com.datadoghq.sketch.ddsketch.DDSketch",
        "approxQuantiles",
        "com.datadoghq:sketches-java:0.8.3");
    return QuantileSketch.aggregator(ranks.clone()).from(number::applyAsDouble);
  }

  /** Two aggregators in one pass: {@code combine(count(), sum(Order::cents), Totals::new)}. */
  public static <V, R1, R2, R> Aggregator<V, ?, R> combine(
      Aggregator<? super V, ?, R1> first,
      Aggregator<? super V, ?, R2> second,
      BiFunction<? super R1, ? super R2, ? extends R> result) {
    return Aggregators.<V, R>combine(
        List.of(first, second), results -> result.apply(results.of(first), results.of(second)));
  }

  /**
   * Any number of aggregators in one pass. It can merge, or retract, if all of them can.
   *
   * <pre>{@code
   * combine(List.of(least, mean, most), r -> new Spread(r.of(least), r.of(mean), r.of(most)))
   * }</pre>
   */
  public static <V, R> Aggregator<V, ?, R> combine(
      List<Aggregator<? super V, ?, ?>> aggregators, Function<Results, R> result) {
    return new Combination<V>(aggregators).aggregator(result);
  }

  private static <V> Aggregator<V, ExactSum, ExactSum> exactSum(
      ToDoubleFunction<? super V> number) {
    return Aggregator.<V, ExactSum>of(
            ExactSum.CODEC,
            ExactSum::new,
            (sum, value) -> sum.add(number.applyAsDouble(value), 1),
            ExactSum::merge)
        .withRetract((sum, value) -> sum.add(number.applyAsDouble(value), -1));
  }

  private static <V> List<V> rank(List<V> best, V value, int n, Comparator<? super V> order) {
    // The comparator given to the search never says "equal", so it ends after the value's ties.
    int place =
        ~Collections.binarySearch(best, value, (kept, v) -> order.compare(kept, v) < 0 ? 1 : -1);
    if (place < n) {
      if (best.size() == n) {
        best.remove(n - 1);
      }
      best.add(place, value);
    }
    return best;
  }

  private static void require(String className, String method, String artifact) {
    try {
      Class.forName(className, false, Aggregators.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          method + "() needs an optional library. Add " + artifact + " to your dependencies", e);
    }
  }
}
