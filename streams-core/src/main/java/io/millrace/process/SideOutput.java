package io.millrace.process;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;

/** Names a further stream of a processor's results, with a type of its own. */
public record SideOutput<T>(String name, Codec<T> codec) {
  public SideOutput {
    requireNonNull(name, "name");
    requireNonNull(codec, "codec");
  }

  public static <T> SideOutput<T> of(String name, Codec<T> codec) {
    return new SideOutput<>(name, codec);
  }
}
