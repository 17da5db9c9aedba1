package io.millrace.process;

/**
 * Custom logic for the records and timers of each key. One object serves all keys and threads, so
 * what it remembers belongs in {@link KeyedState}, not in its fields.
 */
@FunctionalInterface
public interface Processor<K, V, R> {
  void onRecord(K key, V value, ProcessContext<R> context);

  /** Called once for each timer that falls due, which is by then no longer set. */
  default void onTimer(K key, Timer timer, ProcessContext<R> context) {
    throw new UnsupportedOperationException("A processor that sets timers must override onTimer");
  }
}
