package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.TopologyPlan;
import io.millrace.internal.engine.ClusterSetup;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.testkit.simulation.VersionsScenario.Version;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Upgrades and rollbacks, instance by instance, under load and under every fault. */
class RolloutTest {
  private static final Scenarios.Kind KIND =
      new Scenarios.Kind("versions", random -> new VersionsScenario());
  private static final int SEEDS = Integer.getInteger("millrace.rollouts", 40);

  @Test
  void noRecordIsLostOrDoubledAndVersionsTakeTurns() {
    for (int seed = 0; seed < SEEDS; seed++) {
      new Run(seed, Set.of(Fault.values())).go(true);
    }
  }

  @Test
  void withoutFaultsARolloutNeedsNoHelp() {
    for (int seed = 0; seed < SEEDS / 2; seed++) {
      new Run(seed, Set.of()).go(false);
    }
  }

  private static final class Run {
    final int seed;
    final Simulation simulation;
    final World world;
    final Machines machines;
    final MetaTopic meta;
    Version wanted = Version.FIRST;

    Run(int seed, Set<Fault> faults) {
      this.seed = seed;
      simulation = new Simulation(KIND, seed, new Simulation.Limits(2 + seed % 5, faults));
      world = simulation.world;
      machines = simulation.machines;
      meta = new MetaTopic(world.observer, world.topics.applicationId());
    }

    void go(boolean faulty) {
      try {
        machines.beforeStart =
            () -> world.plan = plan(faulty && isRefused(wanted) ? active() : wanted);
        simulation.start();
        simulation.calm();
        double left = 1;
        for (int round = 0; round < 4; round++) {
          Version next =
              round == 3 && world.oneIn(2)
                  ? Version.CONVERTED
                  : world.anyOf(List.copyOf(EnumSet.complementOf(EnumSet.of(Version.CONVERTED))));
          List<Machine> old = roll(next);
          // An instance that is left alone with converted state stops, which would end the run.
          simulation.sendAllBut(next == Version.CONVERTED ? left : (left -= 0.2));
          if (faulty) {
            // As the error says to do when the version that ran last has no instance left.
            simulation.saboteur.mend();
            roll(active());
            machines.settle();
            old = roll(next);
          }
          machines.settle();
          assertThat(active()).isEqualTo(next);
          old.forEach(Machine::stop);
          machines.all.removeAll(old);
        }
        simulation.sendAllBut(0);
        simulation.finish();
        simulation.check();
        expectTurns();
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(
            "Seed " + seed + " fails: " + e.getMessage() + "\n" + String.join("\n", world.story),
            e);
      }
    }

    /** Starts an instance of a version, and returns those that were there before. */
    List<Machine> roll(Version version) {
      world.note("rolling out " + version);
      List<Machine> old = List.copyOf(machines.all);
      wanted = version;
      machines.add();
      return old;
    }

    /** The output changes its version no more often than the active manifest has changed. */
    void expectTurns() {
      meta.read();
      Iterator<Manifest> turns = meta.activated().iterator();
      Version current = null;
      for (LogRecord record : world.records("versions")) {
        while (current != Version.valueOf(Codec.string().decode(record.value()))) {
          assertThat(turns).as("a turn for the record at %d", record.offset()).hasNext();
          current = versionOf(turns.next());
        }
      }
    }

    boolean isRefused(Version version) {
      try {
        ClusterSetup.deploy(plan(version), machines.config(), Tuning.DEFAULT, world.observer);
        return false;
      } catch (MillraceException e) {
        assertThat(e)
            .hasMessageMatching("(?s).*(only the version that ran last|open transaction).*");
        return true;
      }
    }

    Version active() {
      meta.read();
      return versionOf(meta.active());
    }

    static Version versionOf(Manifest manifest) {
      return Stream.of(Version.values())
          .filter(version -> Manifest.of(plan(version), manifest.width(), 0).matches(manifest))
          .findAny()
          .orElseThrow();
    }

    static Plan plan(Version version) {
      return TopologyPlan.of(VersionsScenario.topology(version));
    }
  }
}
