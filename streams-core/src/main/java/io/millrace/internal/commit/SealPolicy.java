package io.millrace.internal.commit;

import java.util.OptionalLong;

/**
 * When to seal, as a pure function. A worker that keeps up seals as soon as its input is drained,
 * for low latency. During a backlog it lets commits grow, for throughput.
 *
 * @param maxWaitMillis the longest that a backlog may put a seal off
 */
record SealPolicy(long maxWaitMillis) {
  /**
   * A worker's situation, with the committer free.
   *
   * @param full whether nothing more may be processed before a seal
   * @param hasBacklog whether there is more to process right now
   * @param waitedMillis since the last seal
   * @param triggerMillis the time between commits, if the trigger sets it
   */
  record Situation(
      boolean full,
      boolean needsCheckpoint,
      boolean hasBacklog,
      long waitedMillis,
      OptionalLong triggerMillis) {}

  /** What to do. */
  enum Decision {
    WAIT,
    SEAL_IF_CHANGED,
    SEAL
  }

  Decision decide(Situation now) {
    if (now.full() || now.needsCheckpoint()) {
      return Decision.SEAL;
    }
    long wait = now.triggerMillis().orElse(now.hasBacklog() ? maxWaitMillis : 0);
    return now.waitedMillis() >= wait ? Decision.SEAL_IF_CHANGED : Decision.WAIT;
  }
}
