package io.millrace.state.internal;

/** Walks a map's entries in the order of their keys. */
public sealed interface Entries<V> permits StateCursor, Snapshot.Reader {
  /** Moves to the next entry, if there is one. */
  boolean next();

  Key key();

  V value();

  /** Compares the keys at which the two stand. */
  default int compareKeys(Entries<?> other) {
    return key().compareTo(other.key());
  }
}
