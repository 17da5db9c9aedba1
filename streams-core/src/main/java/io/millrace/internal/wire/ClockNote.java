package io.millrace.internal.wire;

import io.millrace.internal.log.Partition;

/**
 * What a task says of write time, among the watermarks of its progress record. No operator's input
 * has one of these names.
 */
public final class ClockNote {

  private static final String PREFIX = "!clock ";

  /** When all of the task's input partitions had last been read to their ends. */
  public static final String CAUGHT_UP = PREFIX + "caught up";

  /** Present while one of the task's operators waits for its clock, which has all tasks report. */
  public static final String AWAITED = "!awaits the clock";

  /** In a topology that needs no write time, all that shows that the release stores calls. */
  public static final String STORES_CALLS = "!stores calls";

  /** What a partition's last reader knew. The moment at which it was caught up may be unknown. */
  public record Seen(long caughtUpMillis, long lagMillis) {}

  private ClockNote() {}

  /** The name of the write time that is promised to an operator's input. */
  public static String nameOf(String input) {
    return PREFIX + input;
  }

  public static boolean isTime(String name) {
    return name.startsWith(PREFIX);
  }

  /**
   * The name of how far a partition's timestamps lag their writing, which is left out if they do
   * not.
   */
  public static String lagOf(Partition partition) {
    return PREFIX + "lag of " + partition;
  }

  public static Seen seen(Progress progress, Partition partition) {
    return new Seen(
        progress.watermarks().getOrDefault(CAUGHT_UP, Watermarks.UNKNOWN),
        progress.watermarks().getOrDefault(lagOf(partition), 0L));
  }

  /** Whether the task's topology and release know write time. */
  public static boolean isIn(Progress progress) {
    return progress.watermarks().containsKey(CAUGHT_UP);
  }

  /** A task whose topology or release knows no write time will never report it, so none waits. */
  public static long clock(Progress progress, String input) {
    return isIn(progress)
        ? progress.watermarks().getOrDefault(nameOf(input), Watermarks.UNKNOWN)
        : Watermarks.NO_INPUT;
  }
}
