package io.millrace.testkit.simulation;

/** What can go wrong. Each run allows a random part of these, so that none hides another. */
enum Fault {
  CRASH,
  /** Among the requests that create its topics and its manifest. */
  CRASH_IN_START,
  /** Before or after any step of a commit. */
  CRASH_IN_COMMIT,
  /** Before or after a write to local state. */
  CRASH_IN_DISK_WRITE,
  /** A step of a commit fails, whether or not it took effect. */
  UNKNOWN_OUTCOME,
  /** Any other request to the cluster fails. */
  TIMEOUT,
  /** An instance works on after the group has dropped it. */
  ZOMBIE,
  /** An instance stands still in mid-commit, while the others rebalance and perhaps drop it. */
  FREEZE_IN_COMMIT,
  /** The next rebalance begins before a member has heard the result of the last. */
  MISSED_SHARE,
  /** Instances come, go and restart in good order. */
  SCALING,
  /** An instance runs its tasks until others have warmed them up, and then stops. */
  LEAVING,
  /** All instances go, and come back after a resize, which is itself interrupted. */
  RESIZE,
  LOST_DISK,
  STALE_DISK,
  DAMAGED_DISK,
  /** Some keys of a task's local state cannot be read. */
  UNREADABLE_DISK,
  /** The service behind the codecs refuses some calls. */
  FAILING_CODEC,
  COMPACTION,
  /** Everything runs for a moment every few days, and the group forgets offsets after a week. */
  EXPIRING_OFFSETS,
  /**
   * The producer is down for longer than the idle timeout, and comes back to one partition first.
   */
  PRODUCER_OUTAGE,
  /** Everything is down for longer than the changelogs keep tombstones. */
  LONG_OUTAGE,
  ADDED_PARTITIONS,
  SLOW_PARTITION,
  /** A transaction in an input stays open for a while, and is then aborted. */
  ABORTED_INPUT,
  /** Forwards for all, and back and forth for one instance. */
  CLOCK_JUMP,
  /** Time passes in mid-step, so that workers yield in mid-batch. */
  SLOW_CODE,
  TINY_CACHE,
  /** The idle timeout is short enough to pass. */
  IDLENESS
}
