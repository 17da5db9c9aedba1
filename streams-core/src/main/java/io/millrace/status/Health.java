package io.millrace.status;

import java.util.List;

/**
 * Whether an instance should be restarted, and whether it should be sent requests.
 *
 * <pre>{@code
 * Health health = app.health();
 * respond(health.ready() ? 200 : 503, health.reason());
 * }</pre>
 *
 * @param reason a sentence for a person, which holds no record's contents
 * @param findings what is amiss although it runs, the gravest first
 */
public record Health(Condition condition, String reason, List<Finding> findings) {
  public Health(Condition condition, String reason) {
    this(condition, reason, List.of());
  }

  /** What can be amiss in an instance that runs. None ends its readiness. */
  public enum Symptom {
    /**
     * A worker has not come back from one step for five seconds, or an asynchronous call has not.
     */
    BLOCKED,
    /** At least half of the recent input has gone to the dead-letter topic. */
    MOSTLY_REJECTED,
    /** Input has waited for seconds, and the lag is not falling. */
    FALLING_BEHIND,
    /** One stage, or the brokers, hold the work up. */
    SLOW,
    /** Input has waited for seconds, and the lag is falling. */
    CATCHING_UP,
    /** An operator's event time stands still, because a source has had no records. */
    SOURCE_SILENT
  }

  /** A symptom, with a sentence that says where and how much. */
  public record Finding(Symptom symptom, String detail) {}

  /** Whether it is ready, and nothing is amiss. */
  public boolean well() {
    return ready() && findings.isEmpty();
  }

  /** What an instance is doing. */
  public enum Condition {
    /** Its tasks run. Others may be on their way to it, or away. */
    READY,
    /** It has yet to join the group, or to warm up its first tasks. */
    STARTING,
    /** One of its tasks is replaying its changelogs. */
    RESTORING,
    /** No broker has answered for some seconds. */
    UNREACHABLE,
    /** It keeps going back to its last commit, or a connector keeps failing. */
    RETRYING,
    STOPPING,
    STOPPED,
    /**
     * A step, a commit or a write to disk has been under way for longer than {@code stuck.timeout}.
     */
    STUCK,
    FAILED
  }

  /** False only where a restart may help: after a failure, or while a worker is stuck. */
  public boolean live() {
    return condition != Condition.STUCK && condition != Condition.FAILED;
  }

  /** Whether its tasks process records and answer queries. */
  public boolean ready() {
    return condition == Condition.READY;
  }
}
