package io.millrace.internal.operator;

/** An operator whose rows can have a time to live. */
public interface Expiring extends Operator {
  /** Call it at most once, as the operator is made. */
  void expireAfter(long millis);
}
