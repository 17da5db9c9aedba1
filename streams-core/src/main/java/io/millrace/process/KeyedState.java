package io.millrace.process;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Vetted;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Declares a state that a processor keeps for each key. Values are copied on the way in and out, so
 * a change counts only once it is written back.
 *
 * <pre>{@code
 * var seen = KeyedState.value("seen", Codec.longs()).withTimeToLive(ofDays(1));
 * }</pre>
 *
 * @param <H> what {@link ProcessContext#state} gives for it
 */
public final class KeyedState<H> {
  /** The shapes of state. */
  public enum Kind {
    VALUE,
    LIST,
    MAP
  }

  private final Kind kind;
  private final String name;
  private final List<Codec<?>> codecs;
  private final @Nullable Duration timeToLive;

  private KeyedState(Kind kind, String name, List<Codec<?>> codecs, @Nullable Duration timeToLive) {
    this.kind = kind;
    this.name = requireNonNull(name, "name");
    this.codecs = codecs;
    this.timeToLive = timeToLive;
  }

  public static <T> KeyedState<ValueState<T>> value(String name, Codec<T> codec) {
    return new KeyedState<>(Kind.VALUE, name, List.of(codec), null);
  }

  public static <T> KeyedState<ListState<T>> list(String name, Codec<T> items) {
    return new KeyedState<>(Kind.LIST, name, List.of(items), null);
  }

  /** The key codec must give equal keys equal bytes. */
  public static <M, T> KeyedState<MapState<M, T>> map(String name, Codec<M> keys, Codec<T> values) {
    Vetted.objection(keys, Vetted.Use.KEY)
        .ifPresent(
            why -> {
              throw new IllegalArgumentException("The map '" + name + "' has a codec that " + why);
            });
    return new KeyedState<>(Kind.MAP, name, List.of(keys, values), null);
  }

  /**
   * The value, or each item or entry, expires this long after it was written, by the wall clock.
   */
  public KeyedState<H> withTimeToLive(Duration timeToLive) {
    return new KeyedState<>(kind, name, codecs, requireNonNull(timeToLive, "timeToLive"));
  }

  public Kind kind() {
    return kind;
  }

  public String name() {
    return name;
  }

  /** A map's key codec, then the codec of the values. */
  public List<Codec<?>> codecs() {
    return codecs;
  }

  public Optional<Duration> timeToLive() {
    return Optional.ofNullable(timeToLive);
  }
}
