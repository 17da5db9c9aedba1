package io.millrace.testkit.simulation;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Wide runs are slow, so {@code testkit/widths} runs them. */
class ExtremeWidthsIT {
  static List<Scenarios.Kind> kinds() {
    return Scenarios.ALL;
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void resultsAreExactAtTheLeastAndTheGreatestWidth(Scenarios.Kind kind) {
    for (int width : List.of(1, 256)) {
      var limits = new Simulation.Limits(width, Set.of(Fault.values()));
      Scenarios.run(new Simulation(kind, 1, limits), kind + " at width " + width);
    }
  }
}
