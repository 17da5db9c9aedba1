package io.millrace.testkit.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.group.Environment;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.SteppedInstance;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The application "shop" on a cluster in memory, run one version at a time. */
final class Shop {
  final VirtualClock clock = new VirtualClock(Instant.parse("2025-01-01T00:00:00Z"));
  final MemoryCluster cluster = new MemoryCluster(clock);
  final Log log = cluster.connect();
  Config config = config("shop");

  private final List<SteppedInstance> running = new ArrayList<>();
  private int started;

  Shop() {
    cluster.createTopic("in", 3);
    cluster.createTopic("out", 1);
  }

  static Config config(String applicationId) {
    return Config.of(applicationId, "memory.invalid:9092").with("memory.budget", "16m");
  }

  /** A version of it, given the stream of "in". */
  static Topology version(BiConsumer<Topology.Builder, EventStream<String, Long>> body) {
    var topology = Topology.builder();
    body.accept(
        topology,
        topology.stream(
            Source.kafka("in", Codec.string(), Codec.longs()).eventTime(Duration.ZERO)));
    return topology.build();
  }

  static Topology sums() {
    return version((topology, in) -> in.reduce("sums", Long::sum).to(Sink.kafka("out")));
  }

  void send(String key, long value) {
    send("in", RecordBuffer.BY_KEY, key, Codec.longs().encode(value));
  }

  void send(String topic, int partition, String key, byte[] value) {
    cluster.produce(
        topic,
        partition,
        RecordBuffer.NOW,
        key == null ? null : Codec.string().encode(key),
        value,
        List.of());
  }

  Shop start(Topology topology) {
    return start(prepare(topology));
  }

  Shop start(SteppedInstance instance) {
    running.add(instance);
    return this;
  }

  /** An instance that has passed the checks of start-up, and has not joined the group. */
  SteppedInstance prepare(Topology topology) {
    return new SteppedInstance(
        TopologyPlan.of(topology),
        config,
        Tuning.DEFAULT,
        cluster.connect(),
        new MemoryStorage("disk-" + started++),
        clock);
  }

  /** Steps until nothing has happened for longer than any interval of the engine. */
  Shop settle() {
    for (int quiet = 0, round = 0; quiet < 8; round++) {
      assertThat(round).isLessThan(10_000);
      boolean worked = step();
      quiet = worked ? 0 : quiet + 1;
      clock.advance(worked ? 0 : 100);
    }
    return this;
  }

  /** For a sink that is not due: it is asked again and again, so nothing ever settles. */
  Shop workForFiveSeconds() {
    for (int round = 0; round < 250; round++) {
      step();
      clock.advance(20);
    }
    return this;
  }

  private boolean step() {
    boolean worked = false;
    for (SteppedInstance instance : running) {
      worked |= instance.workers().get(0).step(Duration.ZERO);
      worked |= instance.runJob(true);
    }
    return worked;
  }

  void stopNewest() {
    running.remove(running.size() - 1).workers().forEach(Worker::stop);
  }

  void stop() {
    while (!running.isEmpty()) {
      stopNewest();
    }
  }

  void run(Topology topology) {
    start(topology).settle().stop();
  }

  void offline(Consumer<Offline> job) {
    offline(cluster.connect(), job);
  }

  void offline(Log connection, Consumer<Offline> job) {
    try (var offline =
        new Offline(
            config,
            new Environment(connection, new MemoryStorage("tool"), clock, Runnable::run),
            Duration.ZERO)) {
      job.accept(offline);
    }
  }

  Map<String, Long> out() {
    return out(Codec.longs());
  }

  <V> Map<String, V> out(Codec<V> values) {
    Map<String, V> latest = new TreeMap<>();
    cluster
        .read(new Partition("out", 0), 0)
        .records()
        .forEach(row -> latest.put(Codec.string().decode(row.key()), values.decode(row.value())));
    return latest;
  }

  /** Every topic's partitions and their ends, to show that nothing has been touched. */
  Map<Partition, Long> ends() {
    return log.endOffsets(
        log.describe(log.topics()).values().stream()
            .flatMap(topic -> LogScan.partitions(topic).stream())
            .toList());
  }
}
