package io.millrace.internal.operator;

import io.millrace.process.ValueState;
import io.millrace.state.internal.StateMap;
import java.util.Optional;

/** Value state, stored under the record key. */
record ValuesOfKeys<T>(StateItems<T> items) implements StateOfKeys {
  @Override
  public ValueState<T> handle(Scope scope) {
    return new ValueState<>() {
      @Override
      public Optional<T> get() {
        return Optional.ofNullable(items.get(scope.key()));
      }

      @Override
      public void set(T value) {
        items.putValue(scope.key(), value);
      }

      @Override
      public void clear() {
        items.remove(scope.key());
      }
    };
  }

  @Override
  public boolean sweep() {
    return items.sweep(items::remove);
  }

  @Override
  public StateMap<?> byRecordKey() {
    return items.stored();
  }
}
