package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every scenario, and so every kind of state, is resized in mid-input, and again later. */
class ResizeTest {
  private static final int SEEDS = Integer.getInteger("millrace.resizes", 3);
  private static final Set<Fault> FAULTS =
      Set.of(Fault.TINY_CACHE, Fault.SLOW_CODE, Fault.COMPACTION, Fault.IDLENESS);

  @ParameterizedTest
  @MethodSource("io.millrace.testkit.simulation.SimulationTest#kinds")
  void resultsAreExact(Scenarios.Kind kind) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation simulation =
          new Simulation(kind, seed, new Simulation.Limits(1 + (seed + 1) % 5, FAULTS));
      assertThatCode(
              () -> {
                simulation.start();
                simulation.sendAllBut(0.6);
                simulation.calm();
                simulation.resize();
                simulation.sendAllBut(0.3);
                simulation.resize();
                simulation.sendAllBut(0);
                simulation.finish();
                simulation.check();
              })
          .as("seed %d", seed)
          .doesNotThrowAnyException();
    }
  }
}
