package io.millrace.status;

/** Where an instance is in its life. */
public enum RunState {
  /** It has not yet been given its tasks and restored them. */
  STARTING,
  /** All its tasks are processing. */
  RUNNING,
  /** Tasks are moving, restoring, or going back to their last commit. Others may be processing. */
  REBALANCING,
  STOPPING,
  STOPPED,
  FAILED
}
