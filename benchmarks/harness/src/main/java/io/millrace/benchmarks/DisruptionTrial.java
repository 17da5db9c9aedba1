package io.millrace.benchmarks;

import io.millrace.benchmarks.workload.Disruption;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All of one engine's runs of a {@link Disruption}. They share one application, so that its state
 * is loaded once. Owned by the harness's main thread.
 */
final class DisruptionTrial implements AutoCloseable {
  private static final Duration CALM = Duration.ofSeconds(2);
  private static final Duration GROUP_POLL = Duration.ofMillis(200);

  /** Starts an instance of the application, on the state folder with this number. */
  interface Launcher {
    EngineJvm start(int folder) throws IOException;
  }

  private final Cluster cluster;
  private final Disruption workload;
  private final Launcher launcher;
  private final Traffic traffic;
  private final List<EngineJvm> running = new ArrayList<>();
  private final List<EngineJvm> started = new ArrayList<>();
  private int folders;

  DisruptionTrial(Cluster cluster, Disruption workload, Launcher launcher) {
    this.cluster = cluster;
    this.workload = workload;
    this.launcher = launcher;
    cluster.holdOnly(List.of());
    cluster.createStamped(List.of("input", "output"));
    traffic = new Traffic(cluster.bootstrap(), workload, () -> running.forEach(EngineJvm::check));
  }

  /**
   * Whether the state outlasts a run. Kafka Streams would take ten minutes to share it out again.
   */
  boolean isReusable() {
    return workload.kind() != Disruption.Kind.FAILOVER;
  }

  Figures measure() throws IOException {
    if (started.isEmpty()) {
      start(++folders);
      if (workload.kind() == Disruption.Kind.FAILOVER) {
        start(++folders);
      }
      awaitShared();
      traffic.load();
    }
    traffic.flow();
    traffic.awaitCaughtUp();
    traffic.runFor(CALM);
    Figures figures =
        switch (workload.kind()) {
          case FAILOVER -> failover();
          case RESTART -> restart();
          case RESTORE -> restore();
          case SCALE -> scale();
        };
    traffic.finish();
    return figures;
  }

  private Figures failover() throws IOException {
    var meter = new Meter();
    running.remove(0).kill();
    traffic.awaitCaughtUp();
    return meter.read(meter.seconds());
  }

  private Figures restart() throws IOException {
    var meter = new Meter();
    running.remove(0).kill();
    start(folders);
    traffic.awaitCaughtUp();
    return meter.read(meter.seconds());
  }

  /** No session or transaction of the old instance is left to wait for. */
  private Figures restore() throws IOException {
    traffic.finish();
    EngineJvm old = running.remove(0);
    old.kill();
    old.deleteState();
    cluster.evictMembers(old.applicationId());
    var meter = new Meter();
    start(++folders);
    traffic.flow();
    traffic.awaitCaughtUp();
    return meter.read(meter.seconds());
  }

  private Figures scale() throws IOException {
    var meter = new Meter();
    var unused = traffic.takeLongestWaitSeconds();
    List<EngineJvm> added = List.of(start(++folders), start(++folders));
    awaitShared();
    traffic.awaitCaughtUp();
    traffic.runFor(CALM);
    double out = traffic.takeLongestWaitSeconds();
    running.removeAll(added);
    added.forEach(EngineJvm::terminate);
    traffic.runUntil(
        "the added instances had left", () -> added.stream().allMatch(EngineJvm::hasEnded));
    traffic.awaitCaughtUp();
    for (EngineJvm gone : added) {
      gone.deleteState();
    }
    return meter.read(Math.max(out, traffic.takeLongestWaitSeconds()));
  }

  private EngineJvm start(int folder) throws IOException {
    EngineJvm jvm = launcher.start(folder);
    started.add(jvm);
    running.add(jvm);
    return jvm;
  }

  private void awaitShared() {
    traffic.runUntil(
        "every instance had tasks",
        () -> {
          traffic.runFor(GROUP_POLL);
          return cluster.busyMembers(running.get(0).applicationId()) == running.size();
        });
  }

  @Override
  public void close() throws IOException {
    traffic.close();
    for (EngineJvm jvm : started) {
      jvm.close();
    }
  }

  /** Counts from its creation. CPU time and memory are of the one instance that is left. */
  private final class Meter {
    private final long startNanos = System.nanoTime();
    private final long answeredBefore = traffic.answered();
    private final Map<EngineJvm, Long> cpuNanosBefore = new HashMap<>();

    Meter() {
      running.forEach(jvm -> cpuNanosBefore.put(jvm, jvm.now().cpuNanos()));
    }

    double seconds() {
      return (System.nanoTime() - startNanos) / 1e9;
    }

    Figures read(double result) throws IOException {
      EngineJvm left = running.get(0);
      long records = traffic.answered() - answeredBefore;
      return new Figures(
          records / seconds(),
          (left.now().cpuNanos() - cpuNanosBefore.getOrDefault(left, 0L)) / 1e3 / records,
          (double) left.peakRssBytes(),
          Double.NaN,
          Double.NaN,
          result);
    }
  }
}
