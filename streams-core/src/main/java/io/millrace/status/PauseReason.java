package io.millrace.status;

/** Why a worker does not read an input for now. Its records wait at their source meanwhile. */
public enum PauseReason {
  /** An upgrade or a resize is emptying the exchanges. */
  DRAINING,
  /** The instance is closing, and its sink connectors are publishing what they hold. */
  CLOSING,
  /** A sink connector, on this instance or another, is far behind. */
  SINK_BEHIND,
  /** Many of the task's records wait for calls of {@code mapAsync}. */
  CALLS_BEHIND,
  /** The worker is reading its exchanges to their ends, after which it can bypass them. */
  REROUTING,
  /** A table that the input meets is being read up to where it ended at the start. */
  TABLE_LOADING,
  /** The input is far ahead in event time of another that it meets, and that has a backlog. */
  AHEAD_IN_TIME,
  /** A file may have been read under another name, and all tasks are being asked. */
  CHECKING_RENAMES,

  /** What has been read of a changelog or for a sink connector has yet to be written. */
  BUFFER_FULL,
  /** The input has been read as far as the trigger allows. */
  AWAITING_TRIGGER
}
