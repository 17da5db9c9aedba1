package io.millrace.joins.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.joins.internal.EventBuffer.Place;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.OutOfLine;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams' events that share a key and lie within bounds of each other. No event may be
 * older than its side's watermark. The task's worker owns it.
 *
 * <p>A pair is given when its second event arrives. Stored events are never marked or changed:
 * whether one has a partner is looked up in the other side's buffer, once that side's watermark has
 * passed its bounds.
 *
 * <p>An event with many partners may have to yield. It then waits in the inbox with its place, and
 * so does all that arrives after it, which keeps the buffers as they were until it has finished.
 */
public final class IntervalJoiner {
  /** Takes a pair, or an event alone. */
  @FunctionalInterface
  public interface Output {
    void accept(Key key, @Nullable BufferedEvent left, @Nullable BufferedEvent right);
  }

  private static final long NO_WATERMARK = Long.MIN_VALUE;

  /** Watermarks beyond this are not times, and bounds are not worked out for them. */
  private static final long FARTHEST = 1L << 52;

  private final JoinKind kind;
  private final BooleanSupplier shouldYield;
  private final Side left;
  private final Side right;
  private final TimeQueue<Both<BufferedEvent, BufferedEvent>> inbox;
  private final StoredLong resumeStart;
  private final StoredLong resumeLevel;
  private boolean isCached;

  public IntervalJoiner(
      Store store, JoinKind kind, Bounds bounds, BooleanSupplier shouldYield, Output out) {

    this.kind = kind;
    this.shouldYield = shouldYield;
    left = new Side(store, 1, bounds, kind.givesUnmatchedLeft(), out);
    right =
        new Side(
            store,
            4,
            bounds.mirrored(),
            kind.givesUnmatchedRight(),
            (key, own, partner) -> out.accept(key, partner, own));
    inbox =
        new TimeQueue<>(
            store, 7, Both.codec(BufferedEvent.CODEC, BufferedEvent.CODEC), shouldYield);
    resumeStart = store.number("resume-start", Place.FIRST.start());
    resumeLevel = store.number("resume-level", Place.FIRST.level());
  }

  public void add(boolean isLeft, Key key, BufferedEvent event) {
    if (!inbox.isEmpty() || !finishes(join(isLeft, key, event, Place.FIRST))) {
      inbox.add(0, key, isLeft ? new Both<>(event, null) : new Both<>(null, event));
    }
  }

  /** Gives the events that can no longer find a partner. Returns false if it has to go on later. */
  public boolean advance(long leftWatermark, long rightWatermark) {
    if (!inbox.drain(time -> true, this::takeFromInbox)) {
      return false;
    }
    left.watermark.set(leftWatermark);
    right.watermark.set(rightWatermark);
    if (!left.giveUnmatched(right) || !right.giveUnmatched(left)) {
      return false;
    }
    if (!left.expire(right.earliestOpen()) || !right.expire(earliestOpenLeft())) {
      return false;
    }
    boolean leftSpilled = left.events.hasSpilled();
    boolean rightSpilled = right.events.hasSpilled();
    isCached = !(leftSpilled || rightSpilled);
    return true;
  }

  /** No later result is older. A pair has the later of its two times, a lone event its own. */
  public long outputWatermark() {
    return Math.min(earliestOpenLeft(), right.earliestOpen());
  }

  /** Whether the last batch found all in memory, so that the next is not worth prefetching. */
  public boolean isCached() {
    return isCached;
  }

  /** Notes what an event of the one side or the other will read. */
  public void want(boolean isLeft, Key key, long time, BatchedReads reads) {
    Side own = isLeft ? left : right;
    Side other = isLeft ? right : left;
    own.events.want(key, time, time, reads);
    other.events.want(key, own.bounds.earliest(time), own.bounds.latest(time), reads);
  }

  private boolean takeFromInbox(long unused, Key key, Both<BufferedEvent, BufferedEvent> held) {
    Place resume = new Place(resumeStart.get(), resumeLevel.get());
    BufferedEvent event = held.left();
    return finishes(
        join(event != null, key, event != null ? event : requireNonNull(held.right()), resume));
  }

  private boolean finishes(@Nullable Place stop) {
    Place next = stop == null ? Place.FIRST : stop;
    resumeStart.set(next.start());
    resumeLevel.set(next.level());
    return stop == null;
  }

  private @Nullable Place join(boolean isLeft, Key key, BufferedEvent event, Place resume) {
    if (kind.givesPairs()) {
      return (isLeft ? left : right).pair(key, event, isLeft ? right : left, resume);
    }
    return isLeft ? filterLeft(key, event) : addFilter(key, event, resume);
  }

  private @Nullable Place filterLeft(Key key, BufferedEvent event) {
    if (!left.hasPartner(key, event.time(), right)) {
      left.keep(key, event, right, kind == JoinKind.ANTI);
    } else if (kind == JoinKind.SEMI) {
      left.out.accept(key, event, null);
    }
    return null;
  }

  private @Nullable Place addFilter(Key key, BufferedEvent event, Place resume) {
    Place stop = kind == JoinKind.SEMI ? giveNewlyMatched(key, event.time(), resume) : null;
    if (stop == null) {
      right.events.add(key, event);
    }
    return stop;
  }

  /** Gives the left events in reach of this time that its two nearest neighbours do not reach. */
  private @Nullable Place giveNewlyMatched(Key key, long time, Place resume) {
    long from = right.bounds.earliest(time);
    long to = right.bounds.latest(time);
    long before = right.events.nearest(key, time, Math.min(time, left.bounds.earliest(from)));
    long after = right.events.nearest(key, time, Math.max(time, left.bounds.latest(to)));
    return left.events.forEach(
        key,
        before == EventBuffer.NONE ? from : Math.max(from, right.bounds.latest(before) + 1),
        after == EventBuffer.NONE ? to : Math.min(to, right.bounds.earliest(after) - 1),
        resume,
        shouldYield,
        matched -> left.out.accept(key, matched, null));
  }

  /** The earliest time of a left event that may still come, or whose result is still open. */
  private long earliestOpenLeft() {
    long rights = right.watermark.get();
    long open = left.earliestOpen();
    if (kind != JoinKind.SEMI) {
      return open;
    }
    boolean isTime = -FARTHEST < rights && rights < FARTHEST;
    return Math.min(open, isTime ? right.bounds.earliest(rights) : rights);
  }

  /** One input. */
  private final class Side {
    final EventBuffer events;
    final Bounds bounds;
    final Output out;

    /** As of when the inbox was last empty, so that it has not passed anything in there. */
    final StoredLong watermark;

    /** The addresses of events that came without a partner, if such events are given. */
    private final @Nullable TimeQueue<Long> alone;

    private boolean matched;

    Side(Store store, int firstMap, Bounds bounds, boolean givesUnmatched, Output out) {

      this.events = new EventBuffer(store, firstMap, bounds.widthMillis());
      this.bounds = bounds;
      this.out = out;
      this.watermark = store.number("settled-" + firstMap, NO_WATERMARK);
      this.alone =
          givesUnmatched ? new TimeQueue<>(store, firstMap + 2, Codec.longs(), shouldYield) : null;
    }

    @Nullable Place pair(Key key, BufferedEvent event, Side other, Place resume) {
      long time = event.time();
      matched = false;
      Place stop =
          other.events.forEach(
              key,
              bounds.earliest(time),
              bounds.latest(time),
              resume,
              shouldYield,
              partner -> {
                matched = true;
                out.accept(key, event, partner);
              });
      if (stop == null) {
        // One that has yielded may have met its partners before that.
        keep(
            key,
            event,
            other,
            alone != null
                && !matched
                && (resume.equals(Place.FIRST) || !hasPartner(key, time, other)));
      }
      return stop;
    }

    /** Stores an event, unless neither a later partner nor one that waits alone can need it. */
    void keep(Key key, BufferedEvent event, Side other, boolean isAlone) {
      boolean isOpen = isOpen(event.time(), other);
      if (isAlone && !isOpen) {
        out.accept(key, event, null);
      } else if (isAlone) {
        requireNonNull(alone).add(event.time(), key, events.add(key, event));
      } else if (isOpen || other.alone != null) {
        OutOfLine.call(EventBuffer::add, events, key, event);
      }
    }

    boolean hasPartner(Key key, long time, Side other) {
      long from = bounds.earliest(time);
      long to = bounds.latest(time);
      return from <= to && other.events.nearest(key, from, to) != EventBuffer.NONE;
    }

    boolean giveUnmatched(Side other) {
      return alone == null
          || alone.drain(
              time -> !isOpen(time, other),
              (time, key, address) -> {
                if (!hasPartner(key, time, other)) {
                  out.accept(key, events.get(key, time, address), null);
                }
                return true;
              });
    }

    long earliestOpen() {
      return alone == null ? watermark.get() : Math.min(watermark.get(), alone.earliest());
    }

    boolean expire(long earliestOpenPartner) {
      return events.expire(time -> bounds.latest(time) < earliestOpenPartner, shouldYield);
    }

    private boolean isOpen(long time, Side other) {
      return bounds.latest(time) >= other.watermark.get();
    }
  }
}
