package io.millrace.internal.engine;

import io.millrace.internal.group.Directory;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.query.Mirror;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.query.QueryScope;
import io.millrace.internal.worker.Worker;
import io.millrace.status.Health;
import io.millrace.status.Metric;
import io.millrace.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds what each worker last reported, and what its own threads see of the workers and the
 * brokers. It answers for the instance from that alone, so that asking never holds a worker up.
 * Thread-safe.
 */
public final class Monitor implements QueryScope {
  /** A scraper asks once for each metric, and one reading serves them all. */
  private static final long METRICS_NANOS = Duration.ofMillis(20).toNanos();

  private static final long DISK_NANOS = Duration.ofSeconds(5).toNanos();

  private record Timed<T>(T value, long nanos) {
    Timed(T value) {
      this(value, System.nanoTime());
    }

    long ageNanos() {
      return System.nanoTime() - nanos;
    }
  }

  private final Deployment deployment;
  private final Lifecycle lifecycle;
  private final Contact contact;
  private final Mirrors mirrors;
  private final LongSupplier diskBytes;
  private final AtomicReferenceArray<Timed<Worker.Snapshot>> reports;
  private final Set<Integer> ended = ConcurrentHashMap.newKeySet();
  private final Rates rates = new Rates();
  private final LagWatch lagWatch;
  private final Sampler sampler;
  private final Symptoms symptoms;

  /** Two threads, since measuring the lag may wait for a broker. */
  private final ScheduledExecutorService timer;

  private volatile List<Health.Finding> findings = List.of();
  private @Nullable Timed<List<Metric>> metrics;
  private @Nullable Timed<Long> disk;

  Monitor(Instance instance, Lifecycle lifecycle, KafkaLog log, LongSupplier diskBytes) {
    this.contact = new Contact(log::ping);
    this.deployment = instance.deployment();
    this.lagWatch = new LagWatch(log, deployment);
    this.sampler = new Sampler(instance);
    this.symptoms = new Symptoms(deployment.plan(), deployment.config().trigger().interval());
    String name = "millrace-" + deployment.config().applicationId() + "-monitor";
    this.timer = Executors.newScheduledThreadPool(2, job -> new Thread(job, name));
    this.lifecycle = lifecycle;
    this.mirrors = instance.mirrors();
    this.diskBytes = diskBytes;
    this.reports = new AtomicReferenceArray<>(instance.workers().size());
    for (int i = 0; i < reports.length(); i++) {
      reports.set(i, new Timed<>(instance.workers().get(i).snapshot()));
    }
  }

  /** Begins to watch the workers, which run on these threads. */
  void start(List<Thread> threads) {
    every(1000, contact::ask);
    every(LagWatch.PERIOD_MILLIS, () -> lagWatch.measure(instances().size()));
    every(1000, () -> findings = symptoms.look(vitals(), stall(threads)));
    every(Sampler.PERIOD_MILLIS, sampler::sample);
  }

  private void every(long millis, Runnable job) {
    var unused = timer.scheduleWithFixedDelay(job, millis, millis, TimeUnit.MILLISECONDS);
  }

  void stop() {
    timer.shutdownNow();
  }

  void publish(int worker, Worker.Snapshot snapshot) {
    reports.set(worker, new Timed<>(snapshot));
    var unused = rates(snapshots());
  }

  /** A worker that has ended reports no more, and is not stuck. */
  void ended(int worker) {
    ended.add(worker);
  }

  boolean allSettled() {
    return snapshots().stream().allMatch(Worker.Snapshot::settled);
  }

  public Status status() {
    return vitals().status();
  }

  public Health health() {
    return vitals().health(deployment.config().stuckTimeout(), findings);
  }

  public synchronized List<Metric> metrics() {
    if (disk == null || disk.ageNanos() >= DISK_NANOS) {
      disk = new Timed<>(diskBytes.getAsLong());
    }
    if (metrics == null || metrics.ageNanos() >= METRICS_NANOS) {
      Vitals vitals = vitals();
      metrics =
          new Timed<>(
              Metrics.of(
                  deployment.plan(),
                  vitals,
                  vitals.health(deployment.config().stuckTimeout(), findings),
                  rates(vitals.snapshots()),
                  disk.value(),
                  Instant.now()));
    }
    return metrics.value();
  }

  @Override
  public int width() {
    return deployment.width();
  }

  @Override
  public @Nullable Mirror find(String operator, int task) {
    return mirrors.find(operator, task);
  }

  @Override
  public List<Status.Instance> instances() {
    return Directory.latest(snapshots().stream().map(Worker.Snapshot::directory)).instances();
  }

  @Override
  public boolean hasStopped() {
    return ended.size() == reports.length();
  }

  @Override
  public boolean isCutOff() {
    return contact.isLost();
  }

  @Override
  public long nowMillis() {
    return System.currentTimeMillis();
  }

  private Vitals vitals() {
    return new Vitals(
        lifecycle.state(),
        snapshots(),
        lifecycle.failure(),
        slowestWorker().map(this::stepAge).orElse(Duration.ZERO),
        isCutOff(),
        lagWatch.lags(),
        sampler.stageMillis());
  }

  private Optional<Symptoms.Stall> stall(List<Thread> threads) {
    return slowestWorker()
        .filter(worker -> stepAge(worker).compareTo(Symptoms.BLOCKED_AFTER) > 0)
        .map(worker -> sampler.stallOf(worker, threads.get(worker), stepAge(worker)));
  }

  private Optional<Integer> slowestWorker() {
    return IntStream.range(0, reports.length())
        .filter(worker -> !ended.contains(worker))
        .boxed()
        .max(Comparator.comparing(this::stepAge));
  }

  private Duration stepAge(int worker) {
    return Duration.ofNanos(reports.get(worker).ageNanos());
  }

  private List<Worker.Snapshot> snapshots() {
    return IntStream.range(0, reports.length()).mapToObj(i -> reports.get(i).value()).toList();
  }

  private Rates.PerSecond rates(List<Worker.Snapshot> snapshots) {
    return rates.at(
        System.nanoTime(),
        snapshots.stream().mapToLong(snapshot -> snapshot.counts().recordsIn).sum(),
        snapshots.stream().mapToLong(snapshot -> snapshot.counts().recordsOut).sum());
  }
}
