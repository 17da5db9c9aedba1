package io.millrace.status;

/**
 * Whether an instance should be restarted, and whether it should be sent requests.
 *
 * <pre>{@code
 * Health health = app.health();
 * respond(health.ready() ? 200 : 503, health.reason());
 * }</pre>
 *
 * @param reason a sentence for a person, which holds no record's contents
 */
public record Health(Condition condition, String reason) {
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
