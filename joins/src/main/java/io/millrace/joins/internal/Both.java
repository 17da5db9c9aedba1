package io.millrace.joins.internal;

import io.millrace.state.Codec;
import org.jspecify.annotations.Nullable;

/** Two values, either of which may be absent. */
public record Both<L, R>(@Nullable L left, @Nullable R right) {
  public static <L, R> Codec<Both<L, R>> codec(Codec<L> lefts, Codec<R> rights) {
    return new LayoutCodec<>(
        "a pair of " + lefts.format() + " and " + rights.format(),
        lefts.isImmutable() && rights.isImmutable(),
        (both, out) -> {
          LayoutCodec.write(out, lefts, both.left());
          LayoutCodec.write(out, rights, both.right());
        },
        in -> new Both<>(LayoutCodec.read(in, lefts), LayoutCodec.read(in, rights)));
  }
}
