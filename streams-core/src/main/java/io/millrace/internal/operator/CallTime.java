package io.millrace.internal.operator;

/**
 * The write time of a processor's current call, which its states go by. The task's worker owns it.
 */
final class CallTime {

  /** What the call takes for the wall clock. */
  long now;

  /** What had expired by this is not read. For a timer that fires late, it is the timer's time. */
  long asOf;
}
