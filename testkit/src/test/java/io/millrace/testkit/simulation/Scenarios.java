package io.millrace.testkit.simulation;

import static io.millrace.testkit.windows.WindowKind.CALENDAR;
import static io.millrace.testkit.windows.WindowKind.COUNT;
import static io.millrace.testkit.windows.WindowKind.HOPPING;
import static io.millrace.testkit.windows.WindowKind.HOPPING_OF_MANY_PANES;
import static io.millrace.testkit.windows.WindowKind.SESSION;
import static io.millrace.testkit.windows.WindowKind.SESSION_WITH_MAX_LENGTH;
import static io.millrace.testkit.windows.WindowKind.SLIDING;
import static io.millrace.testkit.windows.WindowKind.SLIDING_ACROSS_SEGMENTS;
import static io.millrace.testkit.windows.WindowKind.TUMBLING;

import io.millrace.testkit.connect.Folder;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Every scenario. Between them they must use every operator. */
final class Scenarios {
  /** A way to make a scenario, which may draw its parameters at random. */
  record Kind(String name, Function<Random, Scenario> make) {
    @Override
    public String toString() {
      return name;
    }
  }

  static final List<Kind> ALL =
      List.of(
          new Kind("stateless", random -> new StatelessScenario()),
          new Kind("aggregates", AggregatesScenario::new),
          new Kind("timed-aggregates", TriggeredScenario.timed(AggregatesScenario::new)),
          new Kind("timed-window-chain", TriggeredScenario.timed(WindowChainScenario::new)),
          new Kind("continuous", ContinuousScenario::new),
          new Kind("async-calls", AsyncScenario::new),
          new Kind("stream-joins", StreamJoinsScenario::new),
          new Kind("as-of-joins", AsOfJoinsScenario::new),
          new Kind("lookups", random -> new LookupsScenario()),
          new Kind("table-joins", random -> new TableJoinsScenario()),
          new Kind("tables", random -> new TablesScenario()),
          new Kind("order", random -> new OrderScenario()),
          new Kind("custom-logic", TriggeredScenario.sometimesTimed(CustomLogicScenario::new)),
          new Kind("mutable-state", random -> new MutableStateScenario()),
          new Kind("dead-letters", random -> new DeadLettersScenario()),
          new Kind("batches", TriggeredScenario.sometimesTimed(BatchesScenario::new)),
          new Kind("window-chain", WindowChainScenario::new),
          new Kind(
              "fixed-windows",
              WindowsScenario.of(TUMBLING, HOPPING, HOPPING_OF_MANY_PANES, CALENDAR)),
          new Kind("sliding-windows", WindowsScenario.of(SLIDING, SLIDING_ACROSS_SEGMENTS)),
          new Kind("sessions", WindowsScenario.of(SESSION, SESSION_WITH_MAX_LENGTH)),
          new Kind("ordered-count-windows", WindowsScenario.of(COUNT)),
          new Kind(
              "bounded-connectors", random -> new ConnectorsScenario(Folder.Kind.BOUNDED, random)),
          new Kind("unbounded-connectors", ConnectorsScenario::unbounded),
          new Kind("deduplication", DeduplicationScenario::new),
          new Kind("time-to-live", TimeToLiveScenario::new),
          new Kind("write-time", TriggeredScenario.sometimesTimed(WriteTimeScenario::new)),
          new Kind("unordered-timers", UnorderedTimersScenario::new),
          new Kind("failing-codecs", random -> new FailingCodecsScenario()));

  private Scenarios() {}

  static Kind named(String name) {
    return ALL.stream().filter(kind -> kind.name().equals(name)).findAny().orElseThrow();
  }

  /** Runs one seed. A failure says how to run it again, and what happened on the way. */
  static World run(Kind kind, long seed) {
    return run(
        new Simulation(kind, seed, Simulation.Limits.NONE),
        "testkit/soak %d %d %s".formatted(seed, seed, kind));
  }

  static World run(Simulation simulation, String name) {
    try {
      simulation.run();
      return simulation.world;
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "%s fails: %s\n%s"
              .formatted(name, e.getMessage(), String.join("\n", simulation.world.story)),
          e);
    }
  }
}
