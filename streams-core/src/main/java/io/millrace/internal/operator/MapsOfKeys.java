package io.millrace.internal.operator;

import io.millrace.process.KeyValue;
import io.millrace.process.MapState;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Map state: each entry under the record key, followed by its own. */
record MapsOfKeys<M, T>(StateItems<T> items, Codec<M> keys) implements StateOfKeys {
  @Override
  public MapState<M, T> handle(Scope scope) {
    return new MapState<>() {
      @Override
      public Optional<T> get(M key) {
        return Optional.ofNullable(items.get(entryKey(scope, key)));
      }

      @Override
      public void put(M key, T value) {
        items.put(entryKey(scope, key), value);
      }

      @Override
      public void remove(M key) {
        items.remove(entryKey(scope, key));
      }

      @Override
      public void clear() {
        for (StateCursor<T> cursor = scan(scope); cursor.next(); ) {
          items.remove(cursor.key());
        }
      }

      @Override
      public Iterator<KeyValue<M, T>> iterator() {
        StateCursor<T> cursor = scan(scope);
        return Stream.generate(() -> next(cursor, scope))
            .takeWhile(Optional::isPresent)
            .map(Optional::orElseThrow)
            .iterator();
      }
    };
  }

  @Override
  public boolean sweep() {
    return items.sweep(items::remove);
  }

  @Override
  public @Nullable StateMap<?> byRecordKey() {
    return null;
  }

  private Optional<KeyValue<M, T>> next(StateCursor<T> cursor, Scope scope) {
    scope.key(); // A cursor must not outlive the call.
    while (cursor.next()) {
      if (!items.hasExpired(cursor.key())) {
        M key = keys.decode(Slots.restOf(cursor.key()));
        return Optional.of(KeyValue.of(key, items.copy(cursor.value())));
      }
    }
    return Optional.empty();
  }

  private StateCursor<T> scan(Scope scope) {
    return items.stored().scanPrefix(Slots.under(scope.key()).toKey());
  }

  private Key entryKey(Scope scope, M key) {
    return Slots.of(scope.key(), keys.encode(key));
  }
}
