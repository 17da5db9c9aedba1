package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.process.Trigger;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class AvailableNowTest {
  private static final int SEEDS = 60;
  private static final Scenarios.Kind KIND =
      new Scenarios.Kind(
          "available-now",
          random -> new TriggeredScenario(new AggregatesScenario(random), Trigger.availableNow()));

  /** An instance stops as soon as it believes the run to be over, so nothing may be left then. */
  @Test
  void allResultsAreCommittedWhenAnyWorkerFirstSeesTheEnd() {
    for (int seed = 0; seed < SEEDS; seed++) {
      var simulation = new Simulation(KIND, seed, Simulation.Limits.NONE);
      var ended = new AtomicBoolean();
      simulation.machines.beforeStep =
          worker -> {
            if (worker.hasFinishedRun() && !ended.getAndSet(true)) {
              simulation.check();
            }
          };
      simulation.send(Integer.MAX_VALUE);
      Scenarios.run(simulation, KIND + " with seed " + seed);
      assertThat(ended).as("seed %d has ended", seed).isTrue();
    }
  }
}
