package io.millrace.state.internal;

import java.util.Objects;

/** A durable number that is free to read. The task's worker owns it. */
public final class StoredLong {
  /** What a resize makes of the old tasks' values. */
  public enum OnResize {
    /** They are equal once all work is done, as watermarks are. */
    SAME,
    HIGHEST,
    LOWEST,
    /** It starts again. */
    RESET
  }

  final OnResize onResize;
  private final StateMap<Long> map;
  private final Key key;
  private long value;

  StoredLong(StateMap<Long> map, Key key, long initial, OnResize onResize) {
    this.onResize = onResize;
    this.map = map;
    this.key = key;
    this.value = Objects.requireNonNullElse(map.get(key), initial);
  }

  public long get() {
    return value;
  }

  public void set(long newValue) {
    if (newValue != value) {
      value = newValue;
      map.put(key, newValue);
    }
  }

  public long getAndIncrement() {
    set(value + 1);
    return value - 1;
  }
}
