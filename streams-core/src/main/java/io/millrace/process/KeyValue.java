package io.millrace.process;

/** A key and a value, as {@code map} and {@code flatMap} return them. */
public record KeyValue<K, V>(K key, V value) {
  public static <K, V> KeyValue<K, V> of(K key, V value) {
    return new KeyValue<>(key, value);
  }
}
