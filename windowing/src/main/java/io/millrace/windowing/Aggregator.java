package io.millrace.windowing;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Folds values of type {@code V} into an accumulator {@code A}, and finishes that as a result
 * {@code R}.
 *
 * <pre>{@code
 * orders.aggregate("cents",
 *     Aggregator.of(Codec.longs(), () -> 0L, (sum, order) -> sum + order.cents(), Long::sum));
 * }</pre>
 *
 * <p>Each function may change its first argument and return it. The laws:
 *
 * <ul>
 *   <li>{@code merge(a, b)} equals adding the values of {@code b} to {@code a}. With a merge, tasks
 *       send each other partial aggregates instead of records.
 *   <li>{@code retract(add(a, v), v)} equals {@code a}.
 * </ul>
 */
public final class Aggregator<V, A, R> {
  private final Codec<A> codec;
  private final Function<V, A> first;
  private final BiFunction<A, V, A> add;
  private final @Nullable BinaryOperator<A> merge;
  private final @Nullable BiFunction<A, V, A> retract;
  private final Function<A, R> finish;
  private final @Nullable Codec<R> resultCodec;

  private Aggregator(
      Codec<A> codec,
      Function<V, A> first,
      BiFunction<A, V, A> add,
      @Nullable BinaryOperator<A> merge,
      @Nullable BiFunction<A, V, A> retract,
      Function<A, R> finish,
      @Nullable Codec<R> resultCodec) {
    this.codec = codec;
    this.first = first;
    this.add = add;
    this.merge = merge;
    this.retract = retract;
    this.finish = finish;
    this.resultCodec = resultCodec;
  }

  /** An aggregator whose result is its accumulator. */
  public static <V, A> Aggregator<V, A, A> of(
      Codec<A> codec, Supplier<A> create, BiFunction<A, V, A> add) {
    Initializer<A> empty = new Initializer<>(codec, create);
    return new Aggregator<>(
        codec, value -> add.apply(empty.get(), value), add, null, null, a -> a, codec);
  }

  /** The same, with a merge. */
  public static <V, A> Aggregator<V, A, A> of(
      Codec<A> codec, Supplier<A> create, BiFunction<A, V, A> add, BinaryOperator<A> merge) {
    return of(codec, create, add).withMerge(merge);
  }

  /** Combines values with an associative function. */
  public static <V> Aggregator<V, V, V> reducing(Codec<V> codec, BinaryOperator<V> reducer) {
    return new Aggregator<>(codec, value -> value, reducer, reducer, null, a -> a, codec);
  }

  public static <V> Aggregator<V, Long, Long> count() {
    return Aggregator.<V, Long>of(Codec.longs(), () -> 0L, (count, value) -> count + 1, Long::sum)
        .withRetract((count, value) -> count - 1);
  }

  public Aggregator<V, A, R> withMerge(BinaryOperator<A> merge) {
    return new Aggregator<>(codec, first, add, merge, retract, finish, resultCodec);
  }

  public Aggregator<V, A, R> withRetract(BiFunction<A, V, A> retract) {
    return new Aggregator<>(codec, first, add, merge, retract, finish, resultCodec);
  }

  /** Gives another result than the accumulator. Its codec is then unknown. */
  public <T> Aggregator<V, A, T> withFinish(Function<A, T> finish) {
    return new Aggregator<>(codec, first, add, merge, retract, finish, null);
  }

  public <T> Aggregator<V, A, T> withFinish(Function<A, T> finish, Codec<T> resultCodec) {
    return new Aggregator<>(codec, first, add, merge, retract, finish, resultCodec);
  }

  /** Aggregates a part of each value: {@code top(3, order, codec).from(Order::customer)}. */
  public <W> Aggregator<W, A, R> from(Function<? super W, ? extends V> part) {
    BiFunction<A, V, A> retractPart = retract;
    return new Aggregator<>(
        codec,
        whole -> first.apply(part.apply(whole)),
        (accumulator, whole) -> add.apply(accumulator, part.apply(whole)),
        merge,
        retractPart == null
            ? null
            : (accumulator, whole) -> retractPart.apply(accumulator, part.apply(whole)),
        finish,
        resultCodec);
  }

  /** The accumulator's codec. */
  public Codec<A> codec() {
    return codec;
  }

  public @Nullable Codec<R> resultCodec() {
    return resultCodec;
  }

  public boolean canMerge() {
    return merge != null;
  }

  public boolean canRetract() {
    return retract != null;
  }

  /** Adds a value; a null accumulator stands for no values yet. */
  public A add(@Nullable A accumulator, V value) {
    return returned(accumulator == null ? first.apply(value) : add.apply(accumulator, value));
  }

  /** Merges a later accumulator into an earlier one, if any. The result may share parts of both. */
  public A merge(@Nullable A earlier, A later) {
    return earlier == null ? later : returned(requireNonNull(merge).apply(earlier, later));
  }

  public A retract(A accumulator, V value) {
    return returned(requireNonNull(retract).apply(accumulator, value));
  }

  /** The result, which shares nothing with the accumulator. */
  public R finish(A accumulator) {
    return returned(finish.apply(codec.copy(accumulator)));
  }

  private static <T> T returned(@Nullable T value) {
    return requireNonNull(value, "an aggregator's function returned null");
  }
}
