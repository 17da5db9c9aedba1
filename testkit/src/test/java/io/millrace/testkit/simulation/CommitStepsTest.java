package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testkit.internal.MemoryCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Repeats one run, with one fault at each of its first moments in turn, and no other. */
class CommitStepsTest {
  /** Several whole commits. */
  private static final int MOMENTS = 100;

  @ParameterizedTest
  @EnumSource(names = {"CRASH_IN_COMMIT", "UNKNOWN_OUTCOME", "FREEZE_IN_COMMIT"})
  void resultsAreExactAfterAFaultOnEitherSideOfEveryStep(Fault fault) {
    String stories = strikeEachMoment(fault, MOMENTS);
    for (MemoryCluster.Step step : MemoryCluster.Step.values()) {
      assertThat(stories).contains("BEFORE " + step + " of", "AFTER " + step + " of");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CRASH_IN_DISK_WRITE", "DAMAGED_DISK"})
  void resultsAreExactAfterAFaultOnEitherSideOfAWriteToLocalState(Fault fault) {
    strikeEachMoment(fault, 12);
  }

  private static String strikeEachMoment(Fault fault, int moments) {
    List<String> stories = new ArrayList<>();
    // This scenario's commits hold output, state, exchange records and watermarks.
    Scenarios.Kind kind = Scenarios.named("window-chain");
    long seed = 0;
    for (int moment = 0; moment < moments; ) {
      assertThat(seed).as("seeds tried for a run that is long enough").isLessThan(50);
      Simulation simulation = new Simulation(kind, seed, new Simulation.Limits(3, Set.of()));
      simulation.saboteur.aim(fault, moment);
      World world = Scenarios.run(simulation, fault + " at moment " + moment + " of seed " + seed);
      if (world.struck.contains(fault)) {
        stories.addAll(world.story);
        moment++;
      } else {
        seed++;
      }
    }
    return String.join("\n", stories);
  }
}
