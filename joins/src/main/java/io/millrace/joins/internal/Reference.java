package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import org.jspecify.annotations.Nullable;

/**
 * A value, and a key of another table that goes with it: a left row and its foreign key, or a right
 * row and its own key.
 */
public record Reference<V>(@Nullable Key key, @Nullable V value) {
  public static <V> Codec<Reference<V>> codec(Codec<V> values) {
    return new LayoutCodec<>(
        "a reference with " + values.format(),
        values.isImmutable(),
        (reference, out) -> {
          LayoutCodec.writeKey(out, reference.key());
          LayoutCodec.write(out, values, reference.value());
        },
        in -> new Reference<>(LayoutCodec.readKey(in), LayoutCodec.read(in, values)));
  }
}
