package io.millrace.query;

import io.millrace.status.MillraceException;

/** This instance cannot answer a query now. It says why, and who can. */
public final class StateUnavailableException extends MillraceException {
  private static final long serialVersionUID = 1;

  /** Why not. */
  public enum Reason {
    /** Another instance owns the task. Ask that one. */
    ELSEWHERE,
    /** This instance owns the task, and is restoring it. Try again, or ask a standby. */
    RESTORING,
    /**
     * A call to Kafka has failed, so this instance cannot tell whether it still owns the task. Try
     * again, or accept a stale answer.
     */
    RETRYING,
    /** No owner is known, as in a rebalance. Try again, or ask a standby. */
    MOVING,
    /** This instance has stopped. */
    STOPPED
  }

  private final Reason reason;
  private final transient Location location;

  public StateUnavailableException(String message, Reason reason, Location location) {
    super(message);
    this.reason = reason;
    this.location = location;
  }

  public Reason reason() {
    return reason;
  }

  public Location location() {
    return location;
  }
}
