package io.millrace.internal.trigger;

import io.millrace.internal.wire.RunNote;

/** A worker's part in an {@code availableNow} run, which outlasts its failures. It owns this. */
public final class RunParticipation {
  private long runId = RunNote.NONE.id();
  private boolean finished;

  /** Joins the first unfinished run that it hears of. */
  void hear(RunNote heard) {
    if (!hasJoined() && !heard.finished()) {
      runId = heard.id();
    }
    if (hasJoined() && heard.id() >= runId) {
      finished = heard.finished() || heard.id() > runId;
    }
  }

  boolean hasJoined() {
    return runId != RunNote.NONE.id();
  }

  boolean isIn(RunNote run) {
    return hasJoined() && run.id() == runId;
  }

  public boolean isFinished() {
    return finished;
  }
}
