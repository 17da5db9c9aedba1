package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.joins.internal.JoinKind;
import io.millrace.state.Codec;
import org.jspecify.annotations.Nullable;

/** What every kind of join is made of. Both inputs have codecs, and their keys share one. */
public record Join<K, L, R, O>(
    JoinKind kind, Codec<K> keys, Input<L> left, Input<R> right, Joiner<L, R, O> joiner) {

  /** A user's function, adapted to take null for a side that the kind lets be absent. */
  @FunctionalInterface
  public interface Joiner<L, R, O> {
    @Nullable O apply(@Nullable L left, @Nullable R right);
  }

  public Codec<L> lefts() {
    return requireNonNull(left.codec());
  }

  public Codec<R> rights() {
    return requireNonNull(right.codec());
  }

  /** Joins stored values. User code gets copies, which it may change or keep. */
  @Nullable O apply(@Nullable L leftValue, @Nullable R rightValue) {
    return joiner.apply(
        leftValue == null ? null : lefts().copy(leftValue),
        rightValue == null ? null : rights().copy(rightValue));
  }
}
