package io.millrace.joins.internal;

/**
 * The times at which an event's partners may lie, ends included. Neither end ever falls as the
 * event's time rises. {@code toString} goes into the manifest.
 */
public interface Bounds {
  long earliest(long time);

  long latest(long time);

  /** The same relation, as the partners see it. */
  Bounds mirrored();

  /** About how far the two ends lie apart. It shapes the stored state, so it must never change. */
  long widthMillis();

  /** Fixed distances. */
  record Interval(long beforeMillis, long afterMillis) implements Bounds {
    @Override
    public long earliest(long time) {
      return time - beforeMillis;
    }

    @Override
    public long latest(long time) {
      return time + afterMillis;
    }

    @Override
    public Bounds mirrored() {
      return new Interval(/* beforeMillis= */ afterMillis, /* afterMillis= */ beforeMillis);
    }

    @Override
    public long widthMillis() {
      return beforeMillis + afterMillis;
    }

    @Override
    public String toString() {
      return beforeMillis + " ms before to " + afterMillis + " ms after";
    }
  }
}
