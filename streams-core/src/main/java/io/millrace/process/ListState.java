package io.millrace.process;

import java.util.Optional;

/** One key's list, oldest first. Each item is read and stored by itself. */
public interface ListState<T> extends Iterable<T> {
  void add(T item);

  long size();

  /** The item at an index from 0, the oldest, up to {@link #size}. */
  T get(long index);

  /** Removes and returns the oldest item, if there is one. */
  Optional<T> removeFirst();

  void clear();
}
