package io.millrace.internal.assign;

import io.millrace.internal.wire.MemberNote.Copy;

/** Where a task can be put: an instance, or one of its workers. */
interface Place {
  /** Its part of the work, relative to the other places'. */
  int weight();

  Copy copyOf(int task);

  /** Whether it has the task now. At most one place does. */
  boolean holds(int task);

  /** Whether the last round meant the task for it. */
  boolean awaits(int task);
}
