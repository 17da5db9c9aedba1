package io.millrace.state.internal;

import org.jspecify.annotations.Nullable;

/** A durable set of (time, key) pairs that come out in that order. The task's worker owns it. */
public final class Timers {
  /** What {@link #earliest} gives when there is no timer. */
  public static final long NONE = Long.MAX_VALUE;

  /** A key, and the time that was set for it. */
  public record Timer(long time, Key key) {}

  private final StateMap<Boolean> map;

  /** No timer lies before this, so a search need not step over the deleted ones there. */
  private Key floor = Key.EMPTY;

  private @Nullable Timer first;
  private boolean firstIsKnown;

  Timers(StateMap<Boolean> map) {
    this.map = map;
  }

  public void add(long time, Key key) {
    Key slot = slot(time, key);
    map.put(slot, true);
    if (slot.compareTo(floor) < 0 || (firstIsKnown && first == null)) {
      floor = slot;
      first = new Timer(time, key);
      firstIsKnown = true;
    }
  }

  public void remove(long time, Key key) {
    Key slot = slot(time, key);
    map.delete(slot);
    firstIsKnown &= !slot.equals(floor);
  }

  public long earliest() {
    Timer timer = peek();
    return timer == null ? NONE : timer.time();
  }

  /** Removes and returns the earliest timer, if its time is at most the given one. */
  public @Nullable Timer poll(long upTo) {
    Timer timer = peek();
    if (timer == null || timer.time() > upTo) {
      return null;
    }
    map.delete(floor);
    firstIsKnown = false;
    return timer;
  }

  private @Nullable Timer peek() {
    if (!firstIsKnown) {
      firstIsKnown = true;
      first = null;
      Cursor<Boolean> cursor = map.scan(floor, null);
      if (cursor.next()) {
        floor = cursor.key();
        first = timerOf(floor);
      }
    }
    return first;
  }

  static Timer timerOf(Key slot) {
    ByteReader in = new ByteReader(slot.bytes());
    return new Timer(in.readOrdered(), Key.of(in.readRest()));
  }

  private static Key slot(long time, Key key) {
    return new ByteWriter().writeOrdered(time).writeRaw(key.bytes()).toKey();
  }
}
