package io.millrace.testkit.simulation;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.engine.Vitals;
import io.millrace.internal.plan.Tuning;
import io.millrace.state.Codec;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.SteppedInstance;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The base of tests that move machines step by step. */
abstract class ByHand {
  static final int KEYS = 20;
  static final Config CONFIG = Config.of("sim", "memory.invalid:9092").withWorkers(1).withWidth(2);

  World world;
  Machines machines;
  Config config;

  void count() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .count("counts")
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG);
  }

  void countByWindow(Config settings, OutputMode mode) {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()).eventTime(Duration.ZERO))
        .window(Windows.tumbling(Duration.ofSeconds(1)))
        .count("counts")
        .toStream(mode)
        .to(Sink.kafka("out"));
    create(topology.build(), settings);
  }

  void create(Topology topology, Config settings) {
    config = settings;
    world = new World(new Random(0), TopologyPlan.of(topology));
    machines = new Machines(world, config, Tuning.DEFAULT);
    world.cluster.createTopic("in", 2);
    world.cluster.createTopic("out", 1);
  }

  Machine start(String name) {
    Machine machine = new Machine(name, world);
    machine.start(config, Tuning.DEFAULT, (at, task) -> {});
    machines.all.add(machine);
    return machine;
  }

  /** Lets one machine work while the others stand still. */
  void step(Machine machine) {
    for (int round = 0; round < 10; round++) {
      machine.run(machines::stepAll);
      world.clock.advance(100);
    }
  }

  void drop(Machine machine) {
    machine.connection.setSilent(true);
    machines.all.remove(machine);
    world.clock.advance(MemoryCluster.SESSION_TIMEOUT.toMillis());
  }

  void readmit(Machine machine) {
    machine.connection.setSilent(false);
    machines.all.add(machine);
    machines.settle();
  }

  /** To both partitions, so that half goes through the exchange. */
  void sendEachKey() {
    for (int key = 0; key < KEYS; key++) {
      send(0, "k" + key, 0);
      send(1, "k" + key, 0);
    }
  }

  void send(int partition, String key, long time) {
    world.cluster.produce(
        "in", partition, time, Codec.string().encode(key), new byte[0], List.of());
  }

  void expectEachKeyCounted(long times) {
    Map<String, Long> counts = new HashMap<>();
    for (int key = 0; key < KEYS; key++) {
      counts.put("k" + key, times);
    }
    new Outcome(world, Map.of()).expectLatest("out", counts);
  }

  /** Crashes it if it is up, and starts it on its disk. */
  void restart(Machine machine) {
    if (machine.isUp()) {
      machine.crash();
    }
    machine.start(config, Tuning.DEFAULT, (at, task) -> {});
  }

  /** Lets all machines work, while the clock stands still. */
  void rounds(int count) {
    for (int round = 0; round < count; round++) {
      machines.all.forEach(machine -> machine.run(machines::stepAll));
    }
  }

  Status status(Machine machine) {
    return new Vitals(RunState.RUNNING, SteppedInstance.snapshots(List.of(machine.instance)))
        .status();
  }

  Set<Integer> running(Machine machine) {
    return status(machine).tasks().stream()
        .filter(task -> !task.restoring())
        .map(Status.Task::id)
        .collect(Collectors.toSet());
  }

  void sendManyKeys() {
    IntStream.range(0, 12_000).forEach(key -> send(key % 2, "many" + key, 0));
  }

  void holdChangelogBack(boolean held) {
    world
        .partitions(world.topics.changelog("counts"))
        .forEach(partition -> world.cluster.setHeldBack(partition, held));
  }
}
