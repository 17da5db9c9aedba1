package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SimulationTest {
  private static final int SEEDS = 600;

  static List<Scenarios.Kind> kinds() {
    return Scenarios.ALL;
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void resultsAreExactUnderFaults(Scenarios.Kind kind) {
    for (int seed = kinds().indexOf(kind); seed < SEEDS; seed += kinds().size()) {
      Scenarios.run(kind, seed);
    }
  }

  @Test
  void aSeedAlwaysTellsTheSameStory() {
    for (Scenarios.Kind kind : kinds()) {
      Simulation first = new Simulation(kind, 7);
      Simulation second = new Simulation(kind, 7);
      first.run();
      second.run();
      assertThat(second.story()).isEqualTo(first.story());
    }
  }
}
