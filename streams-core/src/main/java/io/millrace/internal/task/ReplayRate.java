package io.millrace.internal.task;

import java.time.Duration;
import java.util.Optional;

/**
 * How fast a worker has lately read changelogs. It is measured over all tasks, since the reader
 * serves them in turns, and from the first record, since connecting says nothing of the rest. That
 * worker owns it.
 */
public final class ReplayRate {
  /** The speed is that of the last one to two of these, which forgets a fresh JVM's slow start. */
  private static final long WINDOW_MILLIS = 2000;

  /** A shorter measurement counts only if a quarter of the work was done in it. */
  private static final long TRUSTED_MILLIS = 1000;

  private record Mark(long millis, long offsets) {}

  private Mark older = new Mark(0, 0);
  private Mark newer = older;
  private Mark latest = older;
  private boolean measuring;

  /** Notes how many offsets have been read since the last call, if any. */
  public void read(long offsets, long nowMillis) {
    latest = new Mark(nowMillis, latest.offsets + offsets);
    if (!measuring) {
      measuring = offsets > 0;
      older = latest;
      newer = latest;
    } else if (nowMillis - newer.millis >= WINDOW_MILLIS) {
      older = newer;
      newer = latest;
    }
  }

  /** Nothing is left to read, so the time until there is more must not count. */
  public void rest() {
    measuring = false;
    older = latest;
  }

  /** For a task with so many offsets left, among tasks, itself included, with these. */
  Optional<Duration> timeLeft(long left, long[] allLeft) {
    double meanwhile = 0;
    for (long other : allLeft) {
      meanwhile += Math.min(left, other);
    }
    long millis = latest.millis - older.millis;
    long offsets = latest.offsets - older.offsets;
    if (millis <= 0 || offsets == 0 || (millis < TRUSTED_MILLIS && 3.0 * offsets < meanwhile)) {
      return Optional.empty();
    }
    return Optional.of(Duration.ofMillis((long) Math.ceil(millis * meanwhile / offsets)));
  }
}
