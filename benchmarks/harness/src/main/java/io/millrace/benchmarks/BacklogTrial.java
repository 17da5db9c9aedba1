package io.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.EngineJvm.Moment;
import io.millrace.benchmarks.workload.Backlog;
import io.millrace.benchmarks.workload.Input;
import io.millrace.benchmarks.workload.Rows;
import io.millrace.examples.cli.Clients;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/**
 * Times an engine from its first input to its last committed output, and then checks that output.
 *
 * <p>The end is the broker's stamp on the last commit marker. So the harness need not watch closely
 * or read any output while the engine works, and waiting to be sure of the end costs it no time.
 */
final class BacklogTrial implements Trial {
  private static final long POLL_MILLIS = 100;

  /** Longer than an engine's commit interval, for which it may sit idle on uncommitted work. */
  private static final long QUIET_MILLIS = 1_500;

  /** An engine that uses less of one core than this has no work. */
  private static final double IDLE_LOAD = 0.4;

  private static final long STALL_MILLIS = 120_000;

  private final Cluster cluster;
  private final Backlog workload;
  private final List<String> inputs;
  private final Rows.Digest expected;

  BacklogTrial(Cluster cluster, Backlog workload) {
    this.cluster = cluster;
    this.workload = workload;
    inputs = Cluster.topicsOf(workload.inputs());
    var rows = new Rows();
    workload.expect(rows);
    expected = rows.digest();
  }

  @Override
  public List<String> prepare() {
    cluster.holdOnly(workload.inputs());
    cluster.createStamped(workload.outputs());
    return inputs;
  }

  @Override
  public List<String> jvmOptions() {
    return workload.jvmOptions();
  }

  @Override
  public Figures measure(EngineJvm engine) throws IOException, InterruptedException {
    var cpuNanosAt = new TreeMap<Long, Long>();
    awaitInputCommitted(engine, cpuNanosAt);
    awaitQuiet(engine, cpuNanosAt);
    // Output that arrives after these offsets is not checked, so it cannot escape the clock.
    Map<TopicPartition, Long> ends = cluster.endOffsets(workload.outputs());
    long endMillis = cluster.lastWriteMillis(workload.outputs());
    sample(engine, cpuNanosAt);
    long peakRssBytes = engine.peakRssBytes();
    check(ends);

    Moment start = engine.firstInput();
    long cpuNanos =
        requireNonNull(cpuNanosAt.ceilingEntry(endMillis)).getValue() - start.cpuNanos();
    long records = workload.inputs().stream().mapToLong(Input::records).sum();
    return new Figures(
        records * 1e3 / (endMillis - start.epochMillis()),
        cpuNanos / 1e3 / records,
        (double) peakRssBytes,
        Double.NaN,
        Double.NaN);
  }

  private void awaitInputCommitted(EngineJvm engine, Map<Long, Long> cpuNanosAt)
      throws InterruptedException {
    Map<TopicPartition, Long> ends = cluster.endOffsets(inputs);
    long lag = Long.MAX_VALUE;
    long movedAt = 0;
    while (lag > 0) {
      Thread.sleep(POLL_MILLIS);
      Moment now = sample(engine, cpuNanosAt);
      long newLag = cluster.lag(engine.applicationId(), ends);
      if (newLag != lag) {
        lag = newLag;
        movedAt = now.epochMillis();
      } else if (now.epochMillis() - movedAt > STALL_MILLIS) {
        throw new WrongRun("it stalled with " + lag + " input records left");
      }
    }
  }

  /** Records may still be on their way through the engine's own topics, or wait for a timer. */
  private void awaitQuiet(EngineJvm engine, Map<Long, Long> cpuNanosAt)
      throws InterruptedException {
    List<String> watched =
        cluster.topics().stream().filter(topic -> !topic.endsWith("-changelog")).toList();
    Map<TopicPartition, Long> ends = cluster.endOffsets(watched);
    Moment since = engine.now();
    long deadline = since.epochMillis() + 10 * STALL_MILLIS;
    while (true) {
      Thread.sleep(POLL_MILLIS);
      Moment now = sample(engine, cpuNanosAt);
      long millis = now.epochMillis() - since.epochMillis();
      Map<TopicPartition, Long> newEnds = cluster.endOffsets(watched);
      if (now.epochMillis() > deadline) {
        throw new WrongRun("it never came to rest after its input ended");
      } else if (!newEnds.equals(ends)
          || now.cpuNanos() - since.cpuNanos() > IDLE_LOAD * QUIET_MILLIS * 1e6) {
        ends = newEnds;
        since = now;
      } else if (millis >= QUIET_MILLIS) {
        return;
      }
    }
  }

  private static Moment sample(EngineJvm engine, Map<Long, Long> cpuNanosAt) {
    Moment now = engine.now();
    cpuNanosAt.put(now.epochMillis(), now.cpuNanos());
    return now;
  }

  private void check(Map<TopicPartition, Long> ends) {
    var rows = new Rows();
    try (var reader = Clients.reader(cluster.bootstrap(), workload.outputs())) {
      long deadline = System.currentTimeMillis() + STALL_MILLIS;
      while (!Clients.hasReached(reader, ends)) {
        var records = reader.poll(Duration.ofMillis(POLL_MILLIS));
        for (TopicPartition partition : records.partitions()) {
          long end = requireNonNull(ends.get(partition));
          for (var record : records.records(partition)) {
            if (record.offset() < end) {
              workload.observe(record.topic(), record.key(), record.value(), rows);
            }
          }
          deadline = System.currentTimeMillis() + STALL_MILLIS;
        }
        if (System.currentTimeMillis() > deadline) {
          throw new WrongRun("it left a transaction open");
        }
      }
    }
    if (!rows.digest().equals(expected)) {
      throw new WrongRun("its output is " + rows.digest() + ", not " + expected);
    }
  }
}
