package io.millrace.joins.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.Segments;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One side's events, found by key and range of time. The task's worker owns it.
 *
 * <p>Time is cut into segments, which expire whole. In a segment, a key's first few events lie in
 * one page under the key itself, so an ordinary key costs one point lookup. A full page gets up to
 * four children, each for a quarter of its stretch of time, and so on down to one millisecond,
 * where pages form a chain. Events never move. A search therefore reads its matches and a few pages
 * for each level, however many events a hot key has outside the range.
 *
 * <p>A page's number has a bit for each child that exists. At the last level it counts the events
 * in the rest of the chain.
 */
final class EventBuffer {
  /** What {@link #nearest} gives when there is no event. */
  static final long NONE = Long.MIN_VALUE;

  /** Each segment has a cost at every commit, so narrow bounds do not get narrower ones. */
  private static final long MIN_SEGMENT_MILLIS = 10_000;

  /** A changed page is logged whole, so it stays small. */
  private static final int PAGE_EVENTS = 8;

  private static final int BITS_PER_LEVEL = 2;
  private static final int CHILDREN = 1 << BITS_PER_LEVEL;

  /** A page, by the first time that it covers and its level. Searches go in this order. */
  record Place(long start, long level) {
    static final Place FIRST = new Place(Long.MIN_VALUE, 0);
  }

  private final Segments<byte[]> roots;
  private final Segments<byte[]> deeper;
  private final long segmentMillis;
  private final int lastLevel;
  private boolean usedSpilled;

  /** Uses two map numbers. Segments are as long as a search, which so reads two at most. */
  EventBuffer(Store store, int firstMap, long searchMillis) {
    roots = store.segments(firstMap, EntryPage.CODEC);
    deeper = store.segments(firstMap + 1, EntryPage.CODEC, Placement.KEY_FIRST);
    segmentMillis = Math.max(MIN_SEGMENT_MILLIS, searchMillis);
    int bits = Long.SIZE - Long.numberOfLeadingZeros(segmentMillis - 1);
    lastLevel = (bits + BITS_PER_LEVEL - 1) / BITS_PER_LEVEL;
  }

  /** Adds an event, and returns its address for {@link #get}. */
  long add(Key key, BufferedEvent event) {
    long segment = segmentOf(event.time());
    StateMap<byte[]> map = roots.open(segment);
    Cell<byte[]> cell = map.cell(key);
    long level = 0;
    byte[] page;
    while ((page = cell.value()) != null && EntryPage.count(page) == PAGE_EVENTS) {
      long before = EntryPage.number(page);
      long below;
      if (level < lastLevel) {
        long quarter = (event.time() - startOf(event.time(), level)) >> shift(level + 1);
        below = before | 1L << quarter;
        level++;
      } else {
        below = before + 1;
        level += 1 + before / PAGE_EVENTS;
      }
      if (below != before) {
        map.set(cell, EntryPage.withNumber(page, below));
      }
      map = deeper.open(segment);
      cell = map.cell(pageKey(key, startOf(event.time(), level), level));
    }
    page = EntryPage.plus(page == null ? EntryPage.EMPTY : page, event.toEntry());
    map.set(cell, page);
    return level * PAGE_EVENTS + EntryPage.count(page) - 1;
  }

  BufferedEvent get(Key key, long time, long address) {
    long level = address / PAGE_EVENTS;
    ByteReader in = EntryPage.entries(requireNonNull(page(key, startOf(time, level), level)));
    for (long earlier = address % PAGE_EVENTS; earlier > 0; earlier--) {
      in.readSigned();
      BufferedEvent.skipAfterTime(in);
    }
    return BufferedEvent.readAfter(in.readSigned(), in);
  }

  /**
   * Passes on the key's events in a range, ends included.
   *
   * @param resume where an earlier call stopped, if nothing has been added since
   * @return where it stopped to yield; null if it has finished
   */
  @Nullable Place forEach(
      Key key,
      long from,
      long to,
      Place resume,
      BooleanSupplier shouldYield,
      Consumer<BufferedEvent> action) {
    return new Search(key, from, to, false, resume, shouldYield) {
      @Override
      void found(long time, ByteReader rest) {
        action.accept(BufferedEvent.readAfter(time, rest));
      }
    }.run();
  }

  /**
   * The time of the key's first event on the way from one time to another, which may be earlier.
   */
  long nearest(Key key, long time, long limit) {
    var search =
        new Search(
            key,
            Math.min(time, limit),
            Math.max(time, limit),
            limit < time,
            Place.FIRST,
            () -> false) {
          long best = NONE;

          @Override
          void found(long at, ByteReader rest) {
            BufferedEvent.skipAfterTime(rest);
            best = at;
            if (backwards) {
              from = best + 1;
            } else {
              to = best - 1;
            }
          }
        };
    search.run();
    return search.best;
  }

  /**
   * Drops the oldest segments, for as long as their last millisecond has expired. Says whether it
   * finished before it had to yield.
   */
  boolean expire(LongPredicate hasExpired, BooleanSupplier shouldYield) {
    for (long oldest = roots.first();
        oldest != Segments.NONE && hasExpired.test((oldest + 1) * segmentMillis - 1);
        oldest = roots.first()) {
      roots.drop(oldest);
      deeper.dropBefore(oldest + 1);
      if (shouldYield.getAsBoolean()) {
        return false;
      }
    }
    return true;
  }

  /** Whether a segment that was used since the last call is partly on disk. */
  boolean hasSpilled() {
    boolean spilled = usedSpilled;
    usedSpilled = false;
    return spilled;
  }

  /** Notes the first pages that a search or an addition in this range will read. */
  void want(Key key, long from, long to, BatchedReads reads) {
    for (long segment = segmentOf(from); segment <= segmentOf(to); segment++) {
      reads.add(roots.find(segment), key);
    }
  }

  /** One walk over a key's pages. It may narrow its range as it goes. */
  private abstract class Search {
    final boolean backwards;
    long from;
    long to;
    private final Key key;
    private final Place resume;
    private final BooleanSupplier shouldYield;

    Search(
        Key key, long from, long to, boolean backwards, Place resume, BooleanSupplier shouldYield) {
      this.key = key;
      this.from = from;
      this.to = to;
      this.backwards = backwards;
      this.resume = resume;
      this.shouldYield = shouldYield;
    }

    /** Takes an event in the range, and must read or skip the rest of it. */
    abstract void found(long time, ByteReader rest);

    @Nullable Place run() {
      long step = backwards ? -segmentMillis : segmentMillis;
      long start = startOf(backwards ? to : Math.max(from, resume.start()), 0);
      Place stop = null;
      for (; stop == null && reaches(start, segmentMillis); start += step) {
        stop = visit(start, 0);
      }
      return stop;
    }

    private @Nullable Place visit(long start, long level) {
      int order =
          start == resume.start()
              ? Long.compare(level, resume.level())
              : Long.compare(start, resume.start());
      if (order > 0 && level > 0 && shouldYield.getAsBoolean()) {
        return new Place(start, level);
      }
      byte[] page = page(key, start, level);
      if (page == null) {
        return null;
      }
      if (order >= 0) {
        for (ByteReader in = EntryPage.entries(page); in.hasMore(); ) {
          long time = in.readSigned();
          if (from <= time && time <= to) {
            found(time, in);
          } else {
            BufferedEvent.skipAfterTime(in);
          }
        }
      }
      if (EntryPage.number(page) == 0) {
        return null;
      }
      return level < lastLevel ? visitChildren(page, start, level + 1) : visitChain(page, start);
    }

    private @Nullable Place visitChildren(byte[] parent, long parentStart, long level) {
      long span = 1L << shift(level);
      Place stop = null;
      for (int i = 0; stop == null && i < CHILDREN; i++) {
        int quarter = backwards ? CHILDREN - 1 - i : i;
        long start = parentStart + quarter * span;
        if ((EntryPage.number(parent) >> quarter & 1) != 0 && reaches(start, span)) {
          stop = visit(start, level);
        }
      }
      return stop;
    }

    private @Nullable Place visitChain(byte[] head, long time) {
      long last = lastLevel + (EntryPage.number(head) + PAGE_EVENTS - 1) / PAGE_EVENTS;
      long level = Math.max(lastLevel + 1, time == resume.start() ? resume.level() : 0);
      Place stop = null;
      for (; stop == null && level <= last && reaches(time, 1); level++) {
        stop = visit(time, level);
      }
      return stop;
    }

    private boolean reaches(long start, long span) {
      return from <= to && start <= to && start + span > Math.max(from, resume.start());
    }
  }

  private byte @Nullable [] page(Key key, long start, long level) {
    StateMap<byte[]> map = (level == 0 ? roots : deeper).find(segmentOf(start));
    if (map == null) {
      return null;
    }
    usedSpilled |= map.wantsPrefetch();
    return map.get(level == 0 ? key : pageKey(key, start, level));
  }

  private Key pageKey(Key key, long start, long level) {
    return new ByteWriter()
        .writeBytes(key.bytes())
        .writeUnsigned(Math.floorMod(start, segmentMillis))
        .writeUnsigned(level)
        .toKey();
  }

  private long segmentOf(long time) {
    return Math.floorDiv(time, segmentMillis);
  }

  /** The first time of the page of this level that covers a time. */
  private long startOf(long time, long level) {
    return time - (Math.floorMod(time, segmentMillis) & ((1L << shift(level)) - 1));
  }

  /** A page of this level covers two to the power of this many milliseconds. */
  private int shift(long level) {
    return (int) Math.max(0, lastLevel - level) * BITS_PER_LEVEL;
  }
}
