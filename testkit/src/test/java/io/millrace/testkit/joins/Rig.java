package io.millrace.testkit.joins;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.engine.Instance;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Environment;
import io.millrace.internal.worker.Worker;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.MemoryLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Instances of one application on an in-memory cluster, with text for keys and values. */
final class Rig {
  /** The wall clock at the start. Event times are small numbers, long before it. */
  static final long NOW = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

  static final long CLOSING_TIME = 1_000_000_000;
  static final String CLOSING = "~";

  private record Member(MemoryLog log, MemoryStorage storage, Instance instance) {}

  private final Random random;
  private final List<Member> members = new ArrayList<>();
  private final Map<String, Integer> partitions = new HashMap<>();
  private long nowMillis = NOW;
  private final InstantSource clock = () -> Instant.ofEpochMilli(nowMillis);
  final MemoryCluster cluster = new MemoryCluster(clock);
  Config config = Config.of("app", "memory:1");
  private Tuning tuning = Tuning.DEFAULT;
  private Topology topology;
  private int disks;

  Rig(long seed) {
    random = new Random(seed);
  }

  /** A rig whose sizes and intervals come from the seed. No partition goes idle in it. */
  static Rig shaken(long seed) {
    Rig rig = new Rig(seed);
    Random random = rig.random;
    rig.config =
        rig.config
            .withWidth(1 + random.nextInt(4))
            .withWorkers(1 + random.nextInt(2))
            .withIdleTimeout(Duration.ofDays(1))
            .withMemoryBudgetBytes(random.nextBoolean() ? 64 << 10 : 16 << 20);
    rig.tuning = new Tuning(100, 1_000, 1 + random.nextInt(5_000), 500, 20, 200, 50);
    rig.cluster.setPollSize(1 + random.nextInt(40));
    rig.cluster.setPollOrder(random);
    return rig;
  }

  static Source<String, String> source(String topic) {
    return Source.kafka(topic, Codec.string(), Codec.string());
  }

  static Sink<String, String> sink(String topic) {
    return Sink.kafka(topic, Codec.string(), Codec.string());
  }

  Rig topic(String name, int count) {
    cluster.createTopic(new TopicSpec(name, count, Map.of("retention.ms", "-1")));
    partitions.put(name, count);
    return this;
  }

  /** Adds a partition, and lets the application find it before anything is sent there. */
  void addPartition(String topic) {
    cluster.addPartitions(topic, 1);
    partitions.merge(topic, 1, Integer::sum);
    pass(Duration.ofMillis(tuning.discoveryMillis()));
  }

  void send(String topic, long time, String key, String value, Header... headers) {
    send(topic, RecordBuffer.BY_KEY, time, key, value, headers);
  }

  void sendAnywhere(String topic, long time, String key, String value) {
    send(topic, random.nextInt(partitions.get(topic)), time, key, value);
  }

  void send(String topic, int partition, long time, String key, String value, Header... headers) {
    byte[] bytes = value == null ? null : value.getBytes(UTF_8);
    cluster.produce(topic, partition, time, key.getBytes(UTF_8), bytes, List.of(headers));
  }

  /** Moves every partition's watermark far on, by records that results leave out. */
  void close(String... topics) {
    for (String topic : topics) {
      for (int partition = 0; partition < partitions.get(topic); partition++) {
        send(topic, partition, CLOSING_TIME, CLOSING + topic, "0");
      }
    }
    settle();
  }

  Rig start(Topology.Builder builder) {
    topology = builder.build();
    topology.internalPlan().sinkTopics().forEach(topic -> topic(topic, 1));
    addInstance();
    return this;
  }

  void addInstance() {
    addInstance(new MemoryStorage("disk-" + disks++));
  }

  /** Kills an instance, and starts another on its disk or on an empty one. */
  void crash() {
    Member dead = members.remove(random.nextInt(members.size()));
    dead.log().crash();
    addInstance(
        random.nextBoolean() ? dead.storage().copy() : new MemoryStorage("disk-" + disks++));
    run(3);
    nowMillis += MemoryCluster.SESSION_TIMEOUT.toMillis() / 2;
    run(3);
    nowMillis += MemoryCluster.SESSION_TIMEOUT.toMillis() / 2;
  }

  /** Runs for a moment, and now and then crashes, scales or compacts. */
  void shake() {
    switch (random.nextInt(150)) {
      case 0, 1 -> crash();
      case 2, 3 -> {
        if (members.size() < 3) {
          addInstance();
        } else {
          members.remove(0).instance().workers().forEach(Worker::stop);
        }
      }
      case 4 -> cluster.connect().topics().forEach(cluster::compact);
      default -> run(random.nextInt(8) == 0 ? random.nextInt(12) : 0);
    }
  }

  /** Steps each worker so many times, and says whether any did something. */
  boolean run(int steps) {
    boolean worked = false;
    for (int step = 0; step < steps; step++) {
      nowMillis += 30;
      for (Member member : members) {
        for (Worker worker : member.instance().workers()) {
          worked |= worker.step(Duration.ZERO);
        }
      }
    }
    return worked;
  }

  void settle() {
    for (int round = 0; run(10) || cluster.isRebalancing() || !isSettled(); round++) {
      assertThat(round).as("rounds without coming to rest").isLessThan(20_000);
    }
  }

  /** Lets this much time go by, in steps short enough to stay in the group. */
  void pass(Duration time) {
    settle();
    for (long end = nowMillis + time.toMillis(); nowMillis < end; run(1)) {
      nowMillis += 1_000;
    }
    settle();
  }

  List<LogRecord> records(String topic) {
    return cluster.read(new Partition(topic, 0), 0).records().stream()
        .filter(record -> record.key() == null || !text(record.key()).startsWith(CLOSING))
        .toList();
  }

  /** A topic's records, each as {@code key=value}. */
  List<String> events(String topic) {
    return records(topic).stream()
        .map(each -> text(each.key()) + "=" + text(each.value()))
        .toList();
  }

  /** A topic as a table. */
  Map<String, String> rows(String topic) {
    Map<String, String> rows = new TreeMap<>();
    records(topic)
        .forEach(each -> rows.compute(text(each.key()), (key, old) -> text(each.value())));
    return rows;
  }

  List<LogRecord> deadLetters() {
    return records("app-dead-letters");
  }

  private boolean isSettled() {
    return members.stream()
        .flatMap(member -> member.instance().workers().stream())
        .allMatch(worker -> worker.snapshot().settled());
  }

  private void addInstance(MemoryStorage storage) {
    MemoryLog log = cluster.connect();
    Environment environment = new Environment(log, storage, clock, Runnable::run);
    members.add(
        new Member(
            log, storage, Instance.create(topology.internalPlan(), config, tuning, environment)));
  }

  private static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
