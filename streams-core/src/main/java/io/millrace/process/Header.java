package io.millrace.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.Codec;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A Kafka record header. Names may repeat, and a value may be null. */
public record Header(String name, byte @Nullable [] value) {
  /** A header whose value is UTF-8 text. */
  public static Header of(String name, String text) {
    return new Header(name, Codec.string().encode(text));
  }

  /** The value read as UTF-8. */
  public @Nullable String text() {
    return value == null ? null : new String(value, UTF_8);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Header that
        && name.equals(that.name)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + Arrays.hashCode(value);
  }

  @Override
  public String toString() {
    return name + "=" + text();
  }
}
