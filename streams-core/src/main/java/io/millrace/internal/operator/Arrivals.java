package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Key;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records that are about to be passed to an operator's ports. They stand in columns, which saves an
 * object for each. The task's worker owns it.
 */
public final class Arrivals {
  /** A port, and the input that it belongs to. */
  public record Entrance(Input<?> input, Port<Object> port) {}

  private final Entrance[] entrances;
  private final Key[] keys;
  private final @Nullable Object[] values;
  private final Stamp[] stamps;
  private int size;

  public Arrivals(int capacity) {
    entrances = new Entrance[capacity];
    keys = new Key[capacity];
    values = new Object[capacity];
    stamps = new Stamp[capacity];
  }

  /** Says whether there is room for another. */
  public boolean add(Entrance entrance, Key key, @Nullable Object value, Stamp stamp) {
    entrances[size] = entrance;
    keys[size] = key;
    values[size] = value;
    stamps[size] = stamp;
    return ++size < keys.length;
  }

  public int size() {
    return size;
  }

  public List<Key> keys() {
    return Arrays.asList(size == keys.length ? keys : Arrays.copyOf(keys, size));
  }

  public Entrance entrance(int index) {
    return entrances[index];
  }

  public Key key(int index) {
    return keys[index];
  }

  public @Nullable Object value(int index) {
    return values[index];
  }

  public Stamp stamp(int index) {
    return stamps[index];
  }
}
