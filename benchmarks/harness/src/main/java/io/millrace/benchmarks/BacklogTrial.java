package io.millrace.benchmarks;

import io.millrace.benchmarks.EngineJvm.Moment;
import io.millrace.benchmarks.workload.Backlog;
import io.millrace.benchmarks.workload.Input;
import io.millrace.benchmarks.workload.Rows;
import io.millrace.examples.cli.Clients;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Times an engine from its first input to its last committed output, and then checks that output.
 *
 * <p>The end is the broker's stamp on the last commit marker. So the harness need not watch closely
 * or read any output while the engine works, and waiting to be sure of the end costs it no time.
 */
final class BacklogTrial implements Trial {
  /** Longer than an engine's commit interval, for which it may sit idle on uncommitted work. */
  private static final long QUIET_MILLIS = 1_500;

  /** An engine that uses less of one core than this has no work. */
  private static final double IDLE_LOAD = 0.4;

  /** An engine that copies all of its state at each checkpoint is never idle, only silent. */
  private static final long SILENT_MILLIS = 15_000;

  private static final long STALL_MILLIS = 120_000;
  private static final long MANY_RECORDS = 10_000_000;

  private final Cluster cluster;
  private final Backlog workload;
  private final List<String> inputs;
  private final CompletableFuture<Rows.Digest> expected;

  BacklogTrial(Cluster cluster, Backlog workload) {
    this.cluster = cluster;
    this.workload = workload;
    inputs = Cluster.topicsOf(workload.inputs());
    expected = CompletableFuture.supplyAsync(() -> expect(workload));
  }

  private static Rows.Digest expect(Backlog workload) {
    try (var rows = new Rows()) {
      workload.expect(rows);
      return rows.digest();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<String> prepare() {
    cluster.holdOnly(workload.inputs());
    cluster.createStamped(workload.outputs());
    // It is computed while the input loads, but must not compete with the engine.
    var unused = expected.join();
    return inputs;
  }

  @Override
  public List<String> jvmOptions() {
    return workload.jvmOptions();
  }

  @Override
  public Figures measure(EngineJvm engine) throws IOException, InterruptedException {
    var watch = new Watch(engine);
    awaitInputCommitted(engine, watch);
    long endMillis = awaitRightOutput(engine, watch);

    Moment start = engine.firstInput();
    long records = workload.inputs().stream().mapToLong(Input::records).sum();
    return new Figures(
        records * 1e3 / (endMillis - start.epochMillis()),
        (watch.cpuNanosAt(endMillis) - start.cpuNanos()) / 1e3 / records,
        (double) engine.peakRssBytes(),
        Double.NaN,
        Double.NaN,
        Double.NaN,
        watch.usage());
  }

  private void awaitInputCommitted(EngineJvm engine, Watch watch)
      throws IOException, InterruptedException {
    Map<TopicPartition, Long> ends = cluster.endOffsets(inputs);
    long total = ends.values().stream().mapToLong(Long::longValue).sum();
    long lag = total;
    long movedAt = engine.now().epochMillis();
    while (lag > 0) {
      Moment now = watch.next(1 - (double) lag / total);
      long newLag = cluster.lag(engine.applicationId(), ends);
      if (newLag != lag) {
        lag = newLag;
        movedAt = now.epochMillis();
      } else if (now.epochMillis() - movedAt > STALL_MILLIS) {
        throw new WrongRun("it stalled with " + lag + " input records left");
      }
    }
  }

  /** Returns when the last output was committed. */
  private long awaitRightOutput(EngineJvm engine, Watch watch)
      throws IOException, InterruptedException {
    try (var rows = new Rows();
        var reader = Clients.reader(cluster.bootstrap(), workload.outputs())) {
      awaitRest(engine, watch, QUIET_MILLIS, SILENT_MILLIS);
      while (true) {
        Map<TopicPartition, Long> ends = cluster.endOffsets(workload.outputs());
        long endMillis = cluster.lastWriteMillis(workload.outputs());
        watch.next(1);
        read(reader, ends, rows);
        Rows.Digest actual = rows.digest();
        boolean right = actual.equals(expected.join());
        if (!right) {
          // The rest may have been a pause.
          awaitRest(engine, watch, SILENT_MILLIS, STALL_MILLIS);
        }
        // Whatever came since, a commit marker too, must be checked and timed as well.
        if (cluster.endOffsets(workload.outputs()).equals(ends)) {
          if (right) {
            return endMillis;
          }
          throw new WrongRun("its output is " + actual + ", not " + expected.join());
        } else if (right) {
          awaitRest(engine, watch, QUIET_MILLIS, SILENT_MILLIS);
        }
      }
    }
  }

  /**
   * Waits until the engine has written nothing for {@code idleMillis} with little to do, or for
   * {@code busyMillis} in any case. Records may still be on their way through its own topics, or
   * wait for a timer.
   */
  private void awaitRest(EngineJvm engine, Watch watch, long idleMillis, long busyMillis)
      throws IOException, InterruptedException {
    List<String> watched =
        cluster.topics().stream().filter(topic -> !topic.endsWith("-changelog")).toList();
    Map<TopicPartition, Long> ends = cluster.endOffsets(watched);
    Moment busy = engine.now();
    long wroteAt = busy.epochMillis();
    long deadline = wroteAt + 10 * STALL_MILLIS;
    while (true) {
      Moment now = watch.next(1);
      if (now.epochMillis() > deadline) {
        throw new WrongRun("it never came to rest after its input ended");
      }
      Map<TopicPartition, Long> newEnds = cluster.endOffsets(watched);
      long silentMillis = now.epochMillis() - wroteAt;
      if (!newEnds.equals(ends)) {
        ends = newEnds;
        busy = now;
        wroteAt = now.epochMillis();
      } else if (silentMillis >= busyMillis
          || now.epochMillis() - busy.epochMillis() >= idleMillis) {
        if (!cluster.hasOpenTransaction(workload.outputs())) {
          return;
        } else if (silentMillis > STALL_MILLIS) {
          throw new WrongRun("it left a transaction open");
        }
      } else if (now.cpuNanos() - busy.cpuNanos() > IDLE_LOAD * idleMillis * 1e6) {
        busy = now;
      }
    }
  }

  private void read(Consumer<byte[], byte[]> reader, Map<TopicPartition, Long> ends, Rows rows) {
    long count = ends.values().stream().mapToLong(Long::longValue).sum();
    if (count > MANY_RECORDS) {
      System.err.printf(Locale.ROOT, "    Checking about %,d output records%n", count);
    }
    long deadline = System.currentTimeMillis() + STALL_MILLIS;
    while (!Clients.hasReached(reader, ends)) {
      var records = reader.poll(Duration.ofMillis(Watch.POLL_MILLIS));
      for (var record : records) {
        workload.observe(record.topic(), record.key(), record.value(), rows);
      }
      if (!records.isEmpty()) {
        deadline = System.currentTimeMillis() + STALL_MILLIS;
      } else if (System.currentTimeMillis() > deadline) {
        throw new WrongRun("it left a transaction open");
      }
    }
  }
}
