package io.millrace.testkit.time;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.group.Environment;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.maintenance.Offline;
import io.millrace.state.Codec;
import io.millrace.testkit.internal.Fleet;
import io.millrace.testkit.internal.MemoryVenue;
import io.millrace.testkit.internal.SteppedInstance;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Several applications on one cluster in memory. The test's thread owns it. */
final class Applications implements AutoCloseable {
  final VirtualClock clock = new VirtualClock(Instant.parse("2100-01-01T00:00:00Z"));
  final MemoryVenue venue;
  final Random random;
  final List<Application> all = new ArrayList<>();

  final class Application {
    final String id;
    final Fleet fleet;
    final List<String> instances = new ArrayList<>();
    private final Topology topology;
    private int started;

    private Application(String id, Topology topology, Config config) {
      this.id = id;
      this.topology = topology;
      this.fleet = new Fleet(venue, clock, config, random, true);
    }

    Application start(int count) {
      for (int i = 0; i < count; i++) {
        instances.add(id + "-" + started++);
        fleet.start(instances.get(instances.size() - 1), TopologyPlan.of(topology));
      }
      return this;
    }

    /**
     * Lets the first instance work alone. The others keep their tasks, as if they had just died.
     */
    void runOnlyFirst(int steps) {
      SteppedInstance first = fleet.instances().get(0);
      for (int step = 0; step < steps; step++) {
        first.workers().forEach(worker -> worker.step(Duration.ZERO));
        while (first.hasJobs()) {
          first.runJob(true);
        }
      }
    }

    void abort() {
      fleet.abortAll();
      instances.clear();
    }

    void crashOne() {
      fleet.crash(List.of(instances.remove(random.nextInt(instances.size()))));
    }

    void stop() {
      instances.forEach(fleet::stop);
      instances.clear();
    }
  }

  Applications(long seed) {
    random = new Random(seed);
    venue = new MemoryVenue(clock, random);
  }

  Offline offline(String id) {
    Config config = Config.of(id, "memory.invalid:9092");
    Environment environment =
        new Environment(log(), venue.storage("offline", config), clock, Runnable::run);
    return new Offline(config, environment, Duration.ZERO);
  }

  void topic(String name, int partitions) {
    venue.createTopic(new TopicSpec(name, partitions, Map.of()));
  }

  Application add(String id, Topology topology) {
    return add(id, topology, config -> config);
  }

  Application add(String id, Topology topology, UnaryOperator<Config> change) {
    all.add(new Application(id, topology, change.apply(Config.of(id, "memory.invalid:9092"))));
    return all.get(all.size() - 1);
  }

  /** The partition may be {@link RecordBuffer#BY_KEY}. */
  void send(String topic, int partition, long timestamp, String key, long value) {
    venue.produce(
        topic,
        partition,
        timestamp,
        Codec.string().encode(key),
        Codec.longs().encode(value),
        List.of());
    all.forEach(application -> application.fleet.expectRecord());
  }

  /** Lets each application that runs do all it can, and then time pass, several times over. */
  void rest(long millis) {
    for (int turn = 0; turn < 3; turn++) {
      settle();
      clock.advance(millis / 3);
    }
    settle();
  }

  /** No fleet comes to rest while another's group rebalances. */
  void settle() {
    do {
      all.forEach(application -> application.fleet.work(1));
    } while (!venue.isStill());
    all.forEach(application -> application.fleet.settle());
  }

  List<LogRecord> records(String topic) {
    return IntStream.range(0, venue.partitions(topic))
        .mapToObj(number -> venue.read(new Partition(topic, number), 0).records())
        .flatMap(List::stream)
        .toList();
  }

  Log log() {
    return venue.connect(Config.of("observer", "memory.invalid:9092"));
  }

  @Override
  public void close() {
    all.forEach(application -> application.fleet.abortAll());
  }
}
