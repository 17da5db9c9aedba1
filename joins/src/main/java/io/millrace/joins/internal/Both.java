package io.millrace.joins.internal;

import io.millrace.state.Codec;
import org.jspecify.annotations.Nullable;

/** Two values, either of which may be absent. */
public record Both<L, R>(@Nullable L left, @Nullable R right) {
  public static <L, R> Codec<Both<L, R>> codec(Codec<L> lefts, Codec<R> rights) {
    return new Packed<>(
        "a pair of " + lefts.format() + " and " + rights.format(),
        lefts.isImmutable() && rights.isImmutable(),
        (both, out) -> {
          Packed.write(out, lefts, both.left());
          Packed.write(out, rights, both.right());
        },
        in -> new Both<>(Packed.read(in, lefts), Packed.read(in, rights)));
  }
}
