package io.millrace.internal.exchange;

import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Key;

/**
 * Finds out whether each of an operator's keys has all its records in one input partition, as it
 * does under Kafka's default partitioner. No other partition can then put a key's deadline off, so
 * its records need not wait. A worker owns it, and its tasks share it.
 */
public final class KeyPlacement {

  /** So many different keys all lie in their own partitions by chance once in billions of times. */
  private static final int ENOUGH_KEYS = 32;

  private final int width;
  private boolean scattered;

  /** A bit for each hash of a key that has been seen. */
  private long hashes;

  public KeyPlacement(Plan.PlannedOperator operator, Plan plan, int width) {
    this.width = width;
    this.scattered = width == 1 || !readsOneTopic(operator, plan);
  }

  private static boolean readsOneTopic(Plan.PlannedOperator operator, Plan plan) {
    if (operator.inputs().size() != 1) {
      return false;
    }
    Plan.PlannedInput input = operator.inputs().get(0);
    return input.operators().isEmpty()
        && input.sources().size() == 1
        && plan.sources().get(input.sources().get(0)).node().spec().topics().size() == 1;
  }

  /** Takes each record that this worker reads for the operator, whichever task it is for. */
  void read(Key key, Stamp stamp) {
    received(key, stamp);
    hashes |= 1L << (key.hashCode() >>> 24);
  }

  /** Takes each record that the operator is sent. Those can only show that keys are scattered. */
  void received(Key key, Stamp stamp) {
    if (!scattered) {
      Partition origin = stamp.partition();
      scattered = origin == null || origin.number() != key.partition(width);
    }
  }

  boolean isOneToAKey() {
    return !scattered && Long.bitCount(hashes) >= ENOUGH_KEYS;
  }
}
