package io.millrace.testkit.simulation;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Topics;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** The cluster of one run, its clock, and a record of what happened. The run's thread owns it. */
final class World {
  final Random random;

  /** What instances start with. A rollout changes it. */
  Plan plan;

  Topics topics = new Topics("sim");
  final VirtualClock clock = new VirtualClock(Instant.parse("2025-01-01T00:00:00Z"));
  final MemoryCluster cluster = new MemoryCluster(clock);

  /** A connection that never fails. */
  final Log observer = cluster.connect();

  final List<String> story = new ArrayList<>();

  /** The faults that have taken effect. */
  final Set<Fault> struck = EnumSet.noneOf(Fault.class);

  private final long startMillis = clock.millis();

  World(Random random, Plan plan) {
    this.random = random;
    this.plan = plan;
  }

  void note(String event) {
    story.add((clock.millis() - startMillis) + " ms: " + event);
  }

  void note(Fault fault, String event) {
    struck.add(fault);
    note(event);
  }

  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  int anyOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  List<Partition> partitions(String topic) {
    TopicInfo info = observer.describe(List.of(topic)).get(topic);
    return IntStream.range(0, info == null ? 0 : info.partitions())
        .mapToObj(number -> new Partition(topic, number))
        .toList();
  }

  /** Sums up the story and every committed byte. */
  int fingerprint() {
    int hash = story.hashCode();
    for (String topic : observer.topics()) {
      for (LogRecord record : records(topic)) {
        hash =
            Arrays.deepHashCode(
                new Object[] {
                  hash, record.offset(), record.timestamp(), record.key(), record.value()
                });
      }
    }
    return hash;
  }

  List<LogRecord> records(String topic) {
    return partitions(topic).stream()
        .flatMap(partition -> cluster.read(partition, 0).records().stream())
        .toList();
  }
}
