package io.millrace.benchmarks.workload;

import java.util.SplittableRandom;

/** How keys are distributed. */
public enum Keys {
  /** The key is {@code floor(count^u)} for a uniform {@code u}: a few keys get most records. */
  SKEWED,
  UNIFORM;

  /** A key below {@code count}. */
  public int next(SplittableRandom random, int count) {
    return this == UNIFORM
        ? random.nextInt(count)
        : (int) Math.pow(count, random.nextDouble()) % count;
  }
}
