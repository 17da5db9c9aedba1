package io.millrace.internal.operator;

import io.millrace.state.Codec;
import io.millrace.windowing.internal.WindowCodecs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Two values, of which either may be missing. */
public record Pair<A, B>(@Nullable A first, @Nullable B second) {
  public static <A, B> Codec<Pair<A, B>> codec(Codec<A> firsts, Codec<B> seconds) {
    Codec<Pair<A, B>> plain =
        WindowCodecs.versioned(
            "pair of " + firsts.format() + " and " + seconds.format(),
            (out, pair) ->
                out.writeBytes(pair.first == null ? null : firsts.encode(pair.first))
                    .writeBytes(pair.second == null ? null : seconds.encode(pair.second)),
            in -> {
              byte[] first = in.readNullableBytes();
              byte[] second = in.readNullableBytes();
              return new Pair<>(
                  first == null ? null : firsts.decode(first),
                  second == null ? null : seconds.decode(second));
            });
    return WindowCodecs.copiedBy(plain, List.of(firsts, seconds), plain::copy);
  }
}
