package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Trigger;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AvailableNowTest {
  private static final int SEEDS = 30;
  private static final Scenarios.Kind KIND =
      new Scenarios.Kind(
          "available-now",
          random -> new TriggeredScenario(new AggregatesScenario(random), Trigger.availableNow()));

  static List<Scenarios.Kind> kinds() {
    return List.of(KIND, Scenarios.named("bounded-connectors"));
  }

  /** An instance stops as soon as it believes the run to be over, so nothing may be left then. */
  @ParameterizedTest
  @MethodSource("kinds")
  void allResultsAreCommittedWhenAnyWorkerFirstSeesTheEnd(Scenarios.Kind kind) {
    for (int seed = 0; seed < SEEDS; seed++) {
      var simulation = new Simulation(kind, seed, Simulation.Limits.NONE);
      var ended = new AtomicBoolean();
      simulation.machines.beforeStep =
          worker -> {
            if (worker.hasFinishedRun() && !ended.getAndSet(true)) {
              simulation.check();
            }
          };
      simulation.send(Integer.MAX_VALUE);
      Scenarios.run(simulation, kind + " with seed " + seed);
      assertThat(ended).as("seed %d has ended", seed).isTrue();
    }
  }
}
