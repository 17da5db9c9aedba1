package io.millrace;

/** Which rows of a changing result are emitted. The rows' final values are the same in each. */
public enum OutputMode {
  /** Each row once, when it can no longer change. */
  APPEND,

  /** At each commit, the rows that have changed. */
  UPDATE,

  /**
   * At each commit that changes a row, all the rows of that row's task. Every row is kept for good,
   * so this is for small results.
   */
  COMPLETE
}
