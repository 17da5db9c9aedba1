package io.millrace.sql.internal.lower;

/** One group's accumulators: numbers side by side, and an object for each fold that needs one. */
final class Totals {
  private static final Object[] NONE = {};

  /** The first is the number of rows. */
  final long[] numbers;

  final Object[] objects;

  Totals(int numbers, int objects) {
    this(new long[numbers], objects == 0 ? NONE : new Object[objects]);
  }

  Totals(long[] numbers, Object[] objects) {
    this.numbers = numbers;
    this.objects = objects;
  }

  long rows() {
    return numbers[0];
  }
}
