package io.millrace.internal.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.SplitReader.Next;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One task's open splits, in the order of their turns and of their watermarks. Thousands of files
 * may be waiting to settle, so nothing that is asked at each step walks over them. A split's fields
 * change only here, while it is out of the sets that they order. A worker owns it.
 */
public final class OpenSplits<R> {
  /** How long a split that has caught up is left alone. */
  private static final long POLL_MILLIS = 10;

  private static final Comparator<SplitReading<?>> BY_TURN =
      Comparator.comparingLong(split -> split.turn);

  /** The id settles a tie, or the task's progress would change with each turn of its splits. */
  public static final Comparator<SplitReading<?>> LOWEST_FIRST =
      Comparator.<SplitReading<?>>comparingLong(split -> split.watermark)
          .thenComparing(split -> split.split.id());

  private final Map<Next, NavigableSet<SplitReading<R>>> byNext = new EnumMap<>(Next.class);

  /** Those that a trigger wants read, although they had caught up. Also in {@link #byNext}. */
  private final NavigableSet<SplitReading<R>> triggered = new TreeSet<>(BY_TURN);

  private final NavigableSet<SplitReading<R>> byWatermark = new TreeSet<>(LOWEST_FIRST);
  private final NavigableSet<SplitReading<R>> activeByWatermark = new TreeSet<>(LOWEST_FIRST);
  private long turns;

  OpenSplits() {
    for (Next next : Next.values()) {
      byNext.put(next, new TreeSet<>(BY_TURN));
    }
  }

  public Collection<SplitReading<R>> all() {
    return Collections.unmodifiableSet(byWatermark);
  }

  public @Nullable SplitReading<R> lowest() {
    return firstOf(byWatermark);
  }

  /** The lowest of those that are not idle. */
  public @Nullable SplitReading<R> lowestActive() {
    return firstOf(activeByWatermark);
  }

  public @Nullable SplitReading<R> highest() {
    return byWatermark.isEmpty() ? null : byWatermark.last();
  }

  /** Also for a split that has failed since it gave the batch that moves its watermark. */
  public void setWatermark(SplitReading<R> split, long watermark, boolean idle) {
    boolean isOpen = byWatermark.remove(split);
    activeByWatermark.remove(split);
    split.watermark = watermark;
    if (isOpen) {
      byWatermark.add(split);
      if (!idle) {
        activeByWatermark.add(split);
      }
    }
  }

  boolean any(Next next) {
    return !with(next).isEmpty();
  }

  boolean isBehind() {
    return any(Next.MORE) || !triggered.isEmpty();
  }

  /** Opens a split, which has its first turn. */
  void add(SplitReading<R> split, long nowMillis) {
    byWatermark.add(split);
    activeByWatermark.add(split);
    giveTurn(split, nowMillis);
  }

  void remove(SplitReading<R> split) {
    byWatermark.remove(split);
    activeByWatermark.remove(split);
    with(split.next).remove(split);
    triggered.remove(split);
  }

  /** Notes what a read has said will follow. */
  void hasRead(SplitReading<R> split, Next next) {
    triggered.remove(split);
    with(split.next).remove(split);
    split.next = next;
    with(next).add(split);
  }

  void trigger() {
    triggered.addAll(with(Next.CAUGHT_UP));
    triggered.addAll(with(Next.PENDING));
  }

  void pollNow() {
    byWatermark.forEach(split -> split.pollMillis = Long.MIN_VALUE);
  }

  /**
   * Of the splits that are to be read now, the one that has waited longest.
   *
   * @param polls whether splits that have caught up are asked again
   */
  @Nullable SplitReading<R> takeTurn(long nowMillis, boolean polls) {
    SplitReading<R> chosen = earlier(firstOf(with(Next.MORE)), firstOf(triggered));
    for (Next next : polls ? List.of(Next.PENDING, Next.CAUGHT_UP) : List.of(Next.PENDING)) {
      // Polls come due in the order of the turns, so if the first is not, none is.
      SplitReading<R> first = firstOf(with(next));
      if (first != null && nowMillis >= first.pollMillis) {
        chosen = earlier(chosen, first);
      }
    }
    if (chosen != null) {
      giveTurn(chosen, nowMillis);
    }
    return chosen;
  }

  private void giveTurn(SplitReading<R> split, long nowMillis) {
    boolean wasTriggered = triggered.remove(split);
    with(split.next).remove(split);
    split.turn = ++turns;
    split.pollMillis = nowMillis + POLL_MILLIS;
    with(split.next).add(split);
    if (wasTriggered) {
      triggered.add(split);
    }
  }

  private NavigableSet<SplitReading<R>> with(Next next) {
    return requireNonNull(byNext.get(next));
  }

  private @Nullable SplitReading<R> earlier(
      @Nullable SplitReading<R> one, @Nullable SplitReading<R> other) {
    return one == null || (other != null && other.turn < one.turn) ? other : one;
  }

  private @Nullable SplitReading<R> firstOf(NavigableSet<SplitReading<R>> splits) {
    return splits.isEmpty() ? null : splits.first();
  }
}
