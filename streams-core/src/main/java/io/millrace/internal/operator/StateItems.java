package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.process.KeyedState;
import io.millrace.state.Codec;
import io.millrace.state.internal.Immutability;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The stored items of one of a processor's states, for all keys. It hides those that have expired,
 * and shares no value with user code.
 */
final class StateItems<T> {
  /** How many map numbers it takes. */
  static final int MAPS = 3;

  private final Codec<T> codec;
  private final boolean immutable;
  private final StateMap<T> items;
  private final OperatorContext context;
  private final CallTime time;
  private final Headroom headroom;
  private final long timeToLiveMillis;
  private final @Nullable Deadlines expiry;

  StateItems(
      OperatorContext context,
      CallTime time,
      int firstMap,
      Codec<T> codec,
      Optional<Duration> timeToLive,
      UnaryOperator<Key> ownerOf) {
    this.codec = codec;
    this.immutable = codec.isImmutable();
    this.items = context.store().map(firstMap, codec, Slots.placement(ownerOf));
    this.context = context;
    this.headroom = context.headroom();
    this.time = time;
    this.timeToLiveMillis = timeToLive.map(Duration::toMillis).orElse(0L);
    this.expiry =
        timeToLive.isEmpty() ? null : new Deadlines(context.store(), firstMap + 1, ownerOf);
  }

  static StateItems<?> of(
      OperatorContext context, CallTime time, int firstMap, KeyedState<?> declared) {
    List<Codec<?>> codecs = declared.codecs();
    return new StateItems<>(
        context,
        time,
        firstMap,
        codecs.get(codecs.size() - 1),
        declared.timeToLive(),
        declared.kind() == KeyedState.Kind.VALUE ? key -> key : Slots::ownerOf);
  }

  static <T> Readout<T> readout(int firstMap, Codec<T> codec, boolean expires) {
    return new Readout.Rows<>(
        firstMap,
        codec::decode,
        codec,
        expires ? OptionalInt.of(firstMap + 1) : OptionalInt.empty());
  }

  @Nullable T get(Key key) {
    T item = items.read(key);
    return item == null || hasExpired(key) ? null : copy(item);
  }

  /** For an item that is known to be there. */
  T require(Key key) {
    return copy(requireNonNull(items.read(key)));
  }

  void putValue(Key key, T value) {
    time.valueBytes += put(key, value);
  }

  /** Returns its weight. */
  int put(Key key, T item) {
    headroom.require();
    int weight = items.put(key, copy(requireNonNull(item, "state cannot hold null")));
    if (expiry != null) {
      long due = time.now + timeToLiveMillis;
      expiry.renew(key, due, context.nowMillis() + timeToLiveMillis, due);
    }
    return weight;
  }

  void remove(Key key) {
    headroom.require();
    items.delete(key);
    if (expiry != null) {
      expiry.cancel(key);
    }
  }

  boolean hasExpired(Key key) {
    if (expiry == null) {
      return false;
    }
    // Each deadline that is read stays in the cache until the call ends.
    headroom.require();
    return expiry.dueOf(key) <= time.asOf;
  }

  boolean expires() {
    return expiry != null;
  }

  long nextDeadline() {
    return expiry == null ? Deadlines.NONE : expiry.earliest();
  }

  /** Before this, no item that is there or is yet to be written can expire. */
  boolean awaitsClock(long written) {
    return expiry != null
        && written >= Math.min(expiry.earliest(), context.clock() + timeToLiveMillis);
  }

  boolean sweep(Consumer<Key> remove) {
    return expiry == null
        || expiry.takeUpTo(context.clock(), context, (key, due, unused) -> remove.accept(key));
  }

  StateMap<T> stored() {
    return items;
  }

  T copy(T item) {
    return immutable || Immutability.of(item.getClass()) ? item : codec.copy(item);
  }
}
