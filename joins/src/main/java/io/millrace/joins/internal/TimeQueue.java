package io.millrace.joins.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Cursor;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Segments;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/**
 * A durable queue that gives keyed items in order of time, and those of one time in order of
 * arrival. Nothing is deleted one by one: a position moves on, and segments behind it are dropped.
 * The task's worker owns it.
 */
public final class TimeQueue<T> {
  /** What {@link #earliest} gives for an empty queue. */
  public static final long EMPTY = Long.MAX_VALUE;

  /** Segments of about 16 seconds. */
  private static final int SEGMENT_BITS = 14;

  /** Takes an item that is due. */
  @FunctionalInterface
  public interface Handler<T> {
    /** Returns false to stop, and to be given the same item again next time. */
    boolean take(long time, Key key, T item);
  }

  private record Entry<T>(Key key, T item) {}

  private final Segments<Entry<T>> segments;
  private final BooleanSupplier shouldYield;
  private final StoredLong added;

  // Everything before this time and number has been taken.
  private final StoredLong headTime;
  private final StoredLong headNumber;

  private long earliest;

  public TimeQueue(Store store, int map, Codec<T> items, BooleanSupplier shouldYield) {
    this.segments =
        store.segments(
            map,
            new Packed<>(
                "a queue of " + items.format(),
                false,
                (entry, out) ->
                    out.writeBytes(entry.key().bytes()).writeRaw(items.encode(entry.item())),
                in -> new Entry<>(Key.of(in.readBytes()), items.decode(in.readRest()))));
    this.shouldYield = shouldYield;
    this.added = store.number("added-" + map, 0);
    this.headTime = store.number("head-time-" + map, Long.MIN_VALUE);
    this.headNumber = store.number("head-number-" + map, 0);
    // A segment is dropped with its last item, so the first has one.
    Cursor<Entry<T>> first = segments.ids().isEmpty() ? null : firstSegment();
    this.earliest = first != null && first.next() ? timeOf(first) : EMPTY;
  }

  public boolean isEmpty() {
    return earliest == EMPTY;
  }

  public long earliest() {
    return earliest;
  }

  /** Adds an item. One older than the last that was taken is filed under that one's time. */
  public void add(long time, Key key, T item) {
    long filed = Math.max(time, headTime.get());
    segments
        .open(filed >> SEGMENT_BITS)
        .put(slot(filed, added.getAndIncrement()), new Entry<>(key, item));
    earliest = Math.min(earliest, filed);
  }

  /** Hands over the items that are due, and returns false if it stopped before the last. */
  public boolean drain(LongPredicate isDue, Handler<T> handler) {
    if (isEmpty() || !isDue.test(earliest)) {
      return true;
    }
    Key taken = null;
    boolean finished = true;
    earliest = EMPTY;
    while (earliest == EMPTY && !segments.ids().isEmpty()) {
      Cursor<Entry<T>> cursor = firstSegment();
      while (earliest == EMPTY && cursor.next()) {
        long time = timeOf(cursor);
        if (!isDue.test(time)) {
          earliest = time;
        } else if ((taken != null && shouldYield.getAsBoolean())
            || !handler.take(time, cursor.value().key(), cursor.value().item())) {
          earliest = time;
          finished = false;
        } else {
          taken = cursor.key();
        }
      }
      if (earliest == EMPTY) {
        segments.drop(segments.ids().first());
      }
    }
    if (taken != null) {
      ByteReader slot = new ByteReader(taken.bytes());
      headTime.set(slot.readOrdered());
      headNumber.set(slot.readOrdered() + 1);
    }
    return finished;
  }

  private Cursor<Entry<T>> firstSegment() {
    return requireNonNull(segments.find(segments.ids().first()))
        .scan(slot(headTime.get(), headNumber.get()), null);
  }

  private static long timeOf(Cursor<?> cursor) {
    return new ByteReader(cursor.key().bytes()).readOrdered();
  }

  private static Key slot(long time, long number) {
    return new ByteWriter(2 * Long.BYTES).writeOrdered(time).writeOrdered(number).toKey();
  }
}
