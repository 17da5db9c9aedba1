package io.millrace.internal.operator;

/** What a processor's states know of its current call. The task's worker owns it. */
final class CallTime {

  /** What the call takes for the wall clock. */
  long now;

  /** What had expired by this is not read. For a timer that fires late, it is the timer's time. */
  long asOf;

  /** The weight of the values that it has set. */
  long valueBytes;
}
