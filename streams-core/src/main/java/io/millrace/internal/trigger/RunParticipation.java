package io.millrace.internal.trigger;

import io.millrace.internal.wire.RunNote;

/** A worker's part in an {@code availableNow} run, which outlasts its failures. It owns this. */
public final class RunParticipation {
  long runId = RunNote.NONE.id();
  boolean finished;

  public boolean isFinished() {
    return finished;
  }
}
