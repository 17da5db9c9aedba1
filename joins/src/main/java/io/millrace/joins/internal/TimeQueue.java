package io.millrace.joins.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.Segments;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/**
 * A durable queue that gives keyed items in order of time, and those of one time in order of
 * arrival. Nothing is deleted one by one: a position moves on, and segments behind it are dropped.
 * The task's worker owns it.
 *
 * <p>The items of one time are numbered from zero and lie in pages, each of which knows the number
 * of its first. The last page has a fixed key, so adding takes one point lookup. A full one moves
 * to a key made from the number after its last.
 */
public final class TimeQueue<T> {
  /** What {@link #earliest} gives for an empty queue. */
  public static final long EMPTY = Long.MAX_VALUE;

  /** Segments of about 16 seconds. */
  private static final int SEGMENT_BITS = 14;

  // A changed page is logged whole, so it stays small.
  private static final int PAGE_ITEMS = 32;
  private static final int PAGE_BYTES = 512;

  private static final long LAST_PAGE = Long.MAX_VALUE;

  /** Takes an item that is due. */
  @FunctionalInterface
  public interface Handler<T> {
    /** Returns false to stop, and to be given the same item again next time. */
    boolean take(long time, Key key, T item);
  }

  private final Store store;
  private final Codec<T> items;
  private final Segments<byte[]> segments;
  private final BooleanSupplier shouldYield;

  // Everything before this time and number has been taken.
  private final StoredLong headTime;
  private final StoredLong headNumber;

  private long earliest;

  public TimeQueue(Store store, int map, Codec<T> items, BooleanSupplier shouldYield) {
    this.store = store;
    this.items = items;
    this.segments = store.segments(map, EntryPage.CODEC, this::move);
    this.shouldYield = shouldYield;
    this.headTime = store.number("head-time-" + map, Long.MIN_VALUE, StoredLong.OnResize.RESET);
    this.headNumber = store.number("head-number-" + map, 0, StoredLong.OnResize.RESET);
    walk(time -> false, (time, key, item) -> false);
  }

  public boolean isEmpty() {
    return earliest == EMPTY;
  }

  public long earliest() {
    return earliest;
  }

  /** Adds an item. One older than the last that was taken is filed under that one's time. */
  public void add(long time, Key key, T item) {
    ByteWriter entry = new ByteWriter().writeBytes(key.bytes()).writeBytes(items.encode(item));
    long filed = Math.max(time, headTime.get());
    StateMap<byte[]> pages = segments.open(filed >> SEGMENT_BITS);
    Cell<byte[]> last = pages.cell(slot(filed, LAST_PAGE));
    byte[] page = EntryPage.plus(Objects.requireNonNullElse(last.value(), EntryPage.EMPTY), entry);
    if (EntryPage.count(page) == PAGE_ITEMS || page.length > PAGE_BYTES) {
      long end = EntryPage.number(page) + EntryPage.count(page);
      pages.put(slot(filed, end), page);
      page = EntryPage.empty(end);
    }
    pages.set(last, page);
    earliest = Math.min(earliest, filed);
  }

  /** Hands over the items that are due, and returns false if it stopped before the last. */
  public boolean drain(LongPredicate isDue, Handler<T> handler) {
    return isEmpty() || !isDue.test(earliest) || walk(isDue, handler);
  }

  /** Takes items up to the first that has to stay, and notes that one's time. */
  private boolean walk(LongPredicate isDue, Handler<T> handler) {
    boolean tookAny = false;
    for (long segment = segments.first(); segment != Segments.NONE; segment = segments.first()) {
      StateCursor<byte[]> pages =
          requireNonNull(segments.find(segment))
              .scan(slot(headTime.get(), headNumber.get() + 1), null);
      while (pages.next()) {
        earliest = new ByteReader(pages.key().bytes()).readOrdered();
        ByteReader in = EntryPage.entries(pages.value());
        for (long number = EntryPage.number(pages.value()); in.hasMore(); number++) {
          if (earliest == headTime.get() && number < headNumber.get()) {
            in.skipBytes().skipBytes();
          } else if (!isDue.test(earliest)) {
            return true;
          } else if ((tookAny && shouldYield.getAsBoolean()) || !give(in, handler)) {
            return false;
          } else {
            tookAny = true;
            headTime.set(earliest);
            headNumber.set(number + 1);
          }
        }
      }
      // The head's time loses its pages here, so its numbers start again.
      segments.drop(segment);
      headNumber.set(0);
    }
    earliest = EMPTY;
    return true;
  }

  private boolean give(ByteReader in, Handler<T> handler) {
    return handler.take(earliest, Key.of(in.readBytes()), store.decode(items, in.readBytes()));
  }

  /**
   * Each item that is left gets a page, and a number below zero: before any that is added later.
   */
  private void move(Key slot, byte[] page, Placement.Destination to) {
    long time = new ByteReader(slot.bytes()).readOrdered();
    ByteReader in = EntryPage.entries(page);
    for (long number = EntryPage.number(page); in.hasMore(); number++) {
      byte[] key = in.readBytes();
      ByteWriter entry = new ByteWriter().writeBytes(key).writeBytes(in.readBytes());
      if (time > headTime.get() || (time == headTime.get() && number >= headNumber.get())) {
        long moved = Long.MIN_VALUE + to.count();
        to.put(Key.of(key), slot(time, moved + 1), EntryPage.plus(EntryPage.empty(moved), entry));
      }
    }
  }

  private static Key slot(long time, long end) {
    return new ByteWriter(2 * Long.BYTES).writeOrdered(time).writeOrdered(end).toKey();
  }
}
