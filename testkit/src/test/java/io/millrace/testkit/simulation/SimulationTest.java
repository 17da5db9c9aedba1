package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SimulationTest {
  private static final int SEEDS_FOR_EACH_SCENARIO = 30;
  private static final int SEEDS_AS_A_BACKLOG = 5;

  /** They hold for a whole run, and so never strike. */
  private static final Set<Fault> SETTINGS = Set.of(Fault.TINY_CACHE, Fault.IDLENESS);

  static List<Scenarios.Kind> kinds() {
    return Scenarios.ALL;
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void resultsAreExactUnderFaults(Scenarios.Kind kind) {
    for (int turn = 0; turn < SEEDS_FOR_EACH_SCENARIO; turn++) {
      Scenarios.run(kind, (long) turn * kinds().size() + kinds().indexOf(kind));
    }
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void oneInputGivesEqualResultsLiveAndAsABacklog(Scenarios.Kind kind) {
    Set<Fault> faults = EnumSet.complementOf(EnumSet.of(Fault.ADDED_PARTITIONS));
    for (int seed = 0; seed < SEEDS_AS_A_BACKLOG; seed++) {
      Simulation live = new Simulation(kind, seed, new Simulation.Limits(1 + seed, faults));
      Simulation backlog = new Simulation(kind, seed, new Simulation.Limits(1 + seed, faults));
      if (live.canBeBacklog()) {
        Scenarios.run(live, kind + " live, seed " + seed);
        assertThatCode(() -> backlog.runAsBacklogOf(live))
            .as("seed %d", seed)
            .doesNotThrowAnyException();
        assertThat(backlog.results()).as("seed %d", seed).isEqualTo(live.results());
      }
    }
  }

  @Test
  void everyFaultTakesEffect() {
    Set<Fault> missing = EnumSet.complementOf(EnumSet.copyOf(SETTINGS));
    for (int seed = 0; seed < 200 && !missing.isEmpty(); seed++) {
      missing.removeAll(Scenarios.run(Scenarios.named("aggregates"), seed).struck);
      missing.removeAll(Scenarios.run(Scenarios.named("failing-codecs"), seed).struck);
    }
    assertThat(missing).isEmpty();
  }

  /** In another JVM, because identity hashes and the order of a {@code Set.of} differ there. */
  @Test
  void aSeedGivesTheSameRunInAnyJvm(@TempDir Path folder) throws Exception {
    Path printed = folder.resolve("fingerprints");
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                System.getProperty("java.class.path"),
                Fingerprints.class.getName())
            .redirectOutput(printed.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      List<String> here = Fingerprints.ofSomeSeeds();
      assertThat(other.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(Files.readAllLines(printed)).containsAll(here);
    } finally {
      other.destroyForcibly();
    }
  }

  static final class Fingerprints {
    public static void main(String[] args) {
      ofSomeSeeds().forEach(System.out::println);
    }

    static List<String> ofSomeSeeds() {
      List<String> lines = new ArrayList<>();
      for (Scenarios.Kind kind : Scenarios.ALL) {
        for (int seed = 0; seed < 2; seed++) {
          lines.add(kind + " " + seed + ": " + Scenarios.run(kind, seed).fingerprint());
        }
      }
      return lines;
    }
  }
}
