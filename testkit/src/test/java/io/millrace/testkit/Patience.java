package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.Callable;

/** How tests wait for a real broker. */
public final class Patience {
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private Patience() {}

  public static void await(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      assertThat(deadline - System.nanoTime()).as("patience left").isPositive();
      Thread.sleep(10);
    }
  }
}
