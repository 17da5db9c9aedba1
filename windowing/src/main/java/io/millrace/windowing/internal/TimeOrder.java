package io.millrace.windowing.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.Segments;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Holds keyed items until the watermark has passed them, and gives them out in the order of their
 * times. The task's worker owns it.
 */
public final class TimeOrder<T> {
  /** Takes an item, which it must copy before changing it or sharing it with user code. */
  @FunctionalInterface
  public interface Taker<T> {
    void take(Key key, T item, long time);
  }

  /** Segments of 8 s: few for a delay of days, and given-out items do not linger long. */
  private static final int SEGMENT_BITS = 13;

  private final Segments<T> items;
  private final Bookmark place;
  private final StoredLong arrivals;

  public TimeOrder(Store store, Codec<T> codec) {
    this.place = new Bookmark(store, 12, Placement.NONE);
    this.items = store.segments(11, codec, this::move);

    this.arrivals = store.number("arrivals", 0, StoredLong.OnResize.HIGHEST);
  }

  /** Adds an item. Those with one time come out by rank, and then in the order of arrival. */
  public void add(Key key, T item, long time, byte[] rank) {
    ByteWriter slot = new ByteWriter().writeOrdered(time).writeBytes(rank);
    slot.writeOrdered(arrivals.getAndIncrement()).writeRaw(key.bytes());
    items.open(time >> SEGMENT_BITS).put(slot.toKey(), item);
  }

  /**
   * Gives out the items that are older than a bound, which is asked for anew before each. No item
   * may be added later that is older than any bound was.
   *
   * @return whether it has finished
   */
  public boolean release(LongSupplier before, BooleanSupplier shouldYield, Taker<T> taker) {
    for (long segment = items.first();
        segment != Segments.NONE && segment << SEGMENT_BITS < before.getAsLong();
        segment = items.first()) {
      for (StateCursor<T> cursor = items.open(segment).scan(place.next(), null); cursor.next(); ) {
        long time = new ByteReader(cursor.key().bytes()).readOrdered();
        if (time >= before.getAsLong()) {
          return true;
        }
        taker.take(keyOf(cursor.key()), cursor.value(), time);
        place.moveAfter(cursor.key());
        if (shouldYield.getAsBoolean()) {
          return false;
        }
      }
      items.drop(segment);
      place.reset();
    }
    return true;
  }

  private void move(Key slot, byte[] item, Placement.Destination to) {
    if (slot.compareTo(place.next()) >= 0) {
      to.put(keyOf(slot), slot, item);
    }
  }

  private static Key keyOf(Key slot) {
    ByteReader in = new ByteReader(slot.bytes());
    in.readOrdered();
    in.readBytes();
    in.readOrdered();
    return Key.of(in.readRest());
  }
}
