package io.millrace.state.internal;

import org.jspecify.annotations.Nullable;

/**
 * A cached key and its value, which saves a second lookup between reading and writing. Once changed
 * it stays valid until the next seal; otherwise only until the operator returns to the worker.
 */
public final class Cell<V> extends Key {
  /** For the operator's own use between two seals. It is not stored. */
  public long scratch;

  @Nullable V value;
  @Nullable Cell<V> nextInBucket;

  /** The estimated bytes of heap that it holds. */
  int weight;

  /** The checkpoint that will hold, or holds, its last change. */
  int epoch;

  /** Changed since the last seal. */
  boolean changed;

  /** The changelog may hold a value for it, so deleting it takes a tombstone. */
  boolean inLog;

  /** The backend may hold a value for it. */
  boolean inBackend;

  /** Used since eviction last passed. */
  boolean used;

  Cell(Key key) {
    super(key.bytes(), key.hashCode());
  }

  /** The value, or null if the key has none. */
  public @Nullable V value() {
    return value;
  }

  /** False once it has been removed from its map. */
  boolean isCached() {
    return weight > 0;
  }

  public boolean isChanged() {
    return changed;
  }
}
