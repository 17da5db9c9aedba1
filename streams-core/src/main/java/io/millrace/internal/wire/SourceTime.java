package io.millrace.internal.wire;

/**
 * The watermarks of some partitions of one source, summed up. Each is {@link Watermarks#NO_INPUT}
 * if no partition is of its kind, except {@code highest}, which is then unknown.
 *
 * @param heldBy the partition that has the lowest
 */
public record SourceTime(
    long lowest, String heldBy, long lowestActive, long lowestWithBacklog, long highest) {
  public static final SourceTime NO_PARTITIONS =
      new SourceTime(
          Watermarks.NO_INPUT,
          "no partition",
          Watermarks.NO_INPUT,
          Watermarks.NO_INPUT,
          Watermarks.UNKNOWN);

  /** A task that has not reported is never idle, and holds time back. */
  public static SourceTime unheard(int task) {
    return new SourceTime(
        Watermarks.UNKNOWN,
        "task " + task + ", not yet heard from",
        Watermarks.UNKNOWN,
        Watermarks.NO_INPUT,
        Watermarks.UNKNOWN);
  }

  public SourceTime merge(SourceTime other) {
    return new SourceTime(
        Math.min(lowest, other.lowest),
        isBehind(other) ? heldBy : other.heldBy,
        Math.min(lowestActive, other.lowestActive),
        Math.min(lowestWithBacklog, other.lowestWithBacklog),
        Math.max(highest, other.highest));
  }

  /** Of two that are level, an idle one only follows the other. */
  private boolean isBehind(SourceTime other) {
    return lowest == other.lowest ? lowestActive <= other.lowestActive : lowest < other.lowest;
  }
}
