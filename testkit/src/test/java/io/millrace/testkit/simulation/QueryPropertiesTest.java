package io.millrace.testkit.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.query.Queries;
import io.millrace.process.KeyValue;
import io.millrace.query.Stale;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.TableView;
import io.millrace.query.WindowView;
import io.millrace.state.Codec;
import io.millrace.testkit.internal.Overview;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Queries every instance between any two steps of a simulated run, and around each disk write. */
class QueryPropertiesTest {
  /** Under these, an instance that runs a task knows of all its commits, and of the time. */
  private static final Set<Fault> MILD =
      Set.of(Fault.SCALING, Fault.LEAVING, Fault.TINY_CACHE, Fault.LOST_DISK, Fault.SLOW_PARTITION);

  private static final int SEEDS = 20;

  @Test
  void everyAnswerWasCommittedWhateverFails() {
    check(Set.of(Fault.values()), false);
  }

  @Test
  void anOwnerGivesTheLatestCommitAndAStandbyIsNoStalerThanItSays() {
    check(MILD, true);
  }

  private static void check(Set<Fault> faults, boolean fresh) {
    int fromOwners = 0;
    int fromStandbys = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Asking scenario = new Asking(fresh);
      var simulation =
          new Simulation(
              new Scenarios.Kind("queries", random -> scenario),
              seed,
              new Simulation.Limits(1 + seed % 4, faults));
      scenario.watch(simulation);
      Scenarios.run(simulation, "queries with the seed " + seed);
      fromOwners += scenario.fromOwners;
      fromStandbys += scenario.fromStandbys;
    }
    assertThat(fromOwners).isGreaterThan(125 * SEEDS);
    assertThat(fromStandbys).isGreaterThan(13 * SEEDS);
  }

  /** Counts, in all and in hopping windows. Each commit writes what it changed to an output. */
  private static final class Asking implements Scenario {
    private final boolean fresh;
    private final Random random = new Random(0);
    private final List<String> keys = new ArrayList<>();
    private final Set<KeyValue<String, Object>> answers = new HashSet<>();

    /** For each key, its count by the time when that was first seen committed. */
    private final Map<String, TreeMap<Long, Long>> committed = new HashMap<>();

    private final Map<Partition, Long> positions = new HashMap<>();
    private World world;
    int fromOwners;
    int fromStandbys;

    Asking(boolean fresh) {
      this.fresh = fresh;
    }

    @Override
    public Topology topology() {
      var topology = Topology.builder();
      var in =
          topology.stream(
              Source.kafka("in", Codec.string(), Codec.string()).eventTime(Duration.ZERO));
      in.count("counts").to(Sink.kafka("counts"));
      in.window(Windows.hopping(Duration.ofMillis(300), Duration.ofMillis(100)))
          .count("hops")
          .toStream(OutputMode.UPDATE)
          .to(Sink.kafka("hops"));
      return topology.allowQueries("counts").allowQueries("hops").build();
    }

    @Override
    public void generate(Random unused, Script script) {
      for (int i = 0; i < script.size(); i++) {
        keys.add(script.anyKey());
        script.send("in", keys.get(i), "", script.nextTime(20));
      }
    }

    @Override
    public Set<Fault> exempt() {
      return Set.of(Fault.IDLENESS);
    }

    void watch(Simulation simulation) {
      world = simulation.world;
      Machines machines = simulation.machines;
      var strike = machines.aroundDiskWrite;
      machines.beforeStep = worker -> machines.up().forEach(this::ask);
      machines.aroundDiskWrite =
          (machine, task) -> {
            machines.up().forEach(this::ask);
            strike.accept(machine, task);
          };
    }

    private void ask(Machine machine) {
      readChangelog();
      var queries =
          new Queries(world.plan, new Overview(() -> List.of(machine.instance), machine, () -> {}));
      TableView<String, Long> counts = queries.table("counts", "");
      WindowView<String, Long> hops = queries.windows("hops");
      String key = keys.get(random.nextInt(keys.size()));
      try {
        Stale<Optional<Long>> count = counts.getOrStandby(key);
        judge(key, count);
        counts
            .rangeOrStandby(Set.of(counts.locate(key).task()), key, null, 3)
            .value()
            .rows()
            .forEach(
                row -> judge(row.key(), new Stale<>(Optional.of(row.value()), count.staleness())));
        hops.getOrStandby(key, Instant.MIN, Instant.MAX)
            .value()
            .forEach(window -> answers.add(KeyValue.of(key, window)));
      } catch (StateUnavailableException e) {
        assertThat(e.location().task()).isEqualTo(counts.locate(key).task());
      }
    }

    private void judge(String key, Stale<Optional<Long>> answer) {
      long count = answer.value().orElse(0L);
      long latest = countAt(key, Long.MAX_VALUE);
      assertThat(count).as("the count of %s", key).isLessThanOrEqualTo(latest);
      answer.value().ifPresent(value -> answers.add(KeyValue.of(key, value)));
      boolean owned = answer.staleness().isZero();
      fromOwners += owned ? 1 : 0;
      fromStandbys += owned ? 0 : 1;
      if (fresh) {
        long due =
            owned ? latest : countAt(key, world.clock.millis() - answer.staleness().toMillis() - 1);
        assertThat(count).as("%s of %s", answer, key).isGreaterThanOrEqualTo(due);
      }
    }

    private long countAt(String key, long millis) {
      var entry = committed.getOrDefault(key, new TreeMap<>()).floorEntry(millis);
      return entry == null ? 0 : entry.getValue();
    }

    /** An output may be held up behind another worker's transaction, but a changelog is not. */
    private void readChangelog() {
      for (Partition partition : world.partitions(world.topics.changelog("counts"))) {
        Fetched batch = world.cluster.read(partition, positions.getOrDefault(partition, 0L));
        positions.put(partition, batch.nextOffset());
        for (LogRecord record : batch.records()) {
          if (record.key()[1] == 1) {
            committed
                .computeIfAbsent(
                    new String(record.key(), UTF_8).substring(2), unused -> new TreeMap<>())
                .put(world.clock.millis(), Codec.longs().decode(record.value()));
          }
        }
      }
    }

    @Override
    public void check(Outcome outcome) {
      Map<String, Long> counts = new HashMap<>();
      keys.forEach(key -> counts.merge(key, 1L, Long::sum));
      outcome.expectLatest("counts", counts);
      for (String topic : List.of("counts", "hops")) {
        outcome
            .<String, Object>output(topic)
            .forEach(row -> answers.remove(KeyValue.of(row.key(), row.value())));
      }
      assertThat(answers).as("answers that no commit wrote").isEmpty();
    }
  }
}
