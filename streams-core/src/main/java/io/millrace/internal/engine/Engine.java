package io.millrace.internal.engine;

import io.millrace.config.Config;
import io.millrace.internal.group.Environment;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.log.Log;
import io.millrace.internal.plan.MemoryShares;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.internal.worker.Worker;
import io.millrace.state.internal.backend.RocksStorage;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.Listener;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Runs an instance on Kafka and RocksDB, with a thread for each worker. Thread-safe. */
public final class Engine {
  /** The longest that an idle worker takes to notice a timer, a rebalance, or the call to stop. */
  private static final Duration IDLE_WAIT = Duration.ofMillis(25);

  private static final long SNAPSHOT_NANOS = Duration.ofMillis(50).toNanos();

  private final Environment environment;
  private final ExecutorService background;
  private final Lifecycle lifecycle;
  private final List<Thread> threads = new ArrayList<>();
  private final Monitor monitor;

  private final Beans beans;
  private final AtomicInteger workersLeft;
  private final CountDownLatch ended = new CountDownLatch(1);

  private Engine(
      Instance instance,
      Environment environment,
      ExecutorService background,
      Listener listener,
      KafkaLog log,
      LongSupplier diskBytes) {
    this.environment = environment;
    this.background = background;
    this.lifecycle = new Lifecycle(listener);
    List<Worker> workers = instance.workers();
    this.monitor = new Monitor(instance, lifecycle, log, diskBytes);
    this.beans = new Beans(instance.deployment().config().applicationId(), monitor::metrics);
    this.workersLeft = new AtomicInteger(workers.size());
    for (Worker worker : workers) {
      int index = threads.size();
      worker.reportTo(lifecycle::progressed);
      Thread thread =
          new Thread(
              () -> run(worker, index),
              "millrace-" + instance.deployment().config().applicationId() + "-worker-" + index);
      thread.setDaemon(false);
      threads.add(thread);
    }
  }

  public static Engine start(Plan plan, Config config, Listener listener) {
    RocksStorage storage = null;
    KafkaLog log = null;
    try {
      storage = storage(config);
      log = KafkaLog.connect(config, MetaTopic::loadCodecs);
      ExecutorService background =
          Executors.newCachedThreadPool(
              job -> new Thread(job, "millrace-" + config.applicationId() + "-committer"));
      Environment environment =
          new Environment(log, storage, InstantSource.system(), background)
              .starting(storage.wasUsedBefore());
      Engine engine =
          new Engine(
              Instance.create(plan, config, Tuning.DEFAULT, environment),
              environment,
              background,
              listener,
              log,
              storage::diskBytes);
      engine.monitor.start(engine.threads);
      engine.threads.forEach(Thread::start);
      return engine;
    } catch (RuntimeException e) {
      try (Storage unusedStorage = storage;
          Log unusedLog = log) {
        throw Worker.explain(e);
      }
    }
  }

  public static RocksStorage storage(Config config) {
    return new RocksStorage(
        config.stateDir().resolve(config.applicationId()),
        new MemoryShares(config.memoryBudgetBytes(), config.workers()).nativeBytes());
  }

  /** It is closed once the instance has ended. */
  public Log log() {
    return environment.log();
  }

  public Monitor monitor() {
    return monitor;
  }

  /** Tasks go on running for up to the given time, while other instances warm them up. */
  public void askToStop(Duration linger) {
    lifecycle.askToStop(linger);
  }

  /** Says whether it ended in time. One of its own threads cannot wait for that, and gets false. */
  public boolean awaitEnd(Duration timeout) throws InterruptedException {
    return !threads.contains(Thread.currentThread())
        && ended.await(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
  }

  public @Nullable MillraceException failure() {
    return lifecycle.failure();
  }

  private void run(Worker worker, int index) {
    guarded(
        () -> {
          stepWhile(() -> !lifecycle.isStopping(), worker, index);
          if (lifecycle.mayLinger()) {
            worker.startLeaving();
            stepWhile(() -> lifecycle.mayLinger() && worker.isAwaited(), worker, index);
          }
          stepWhile(() -> lifecycle.mayFlush() && !worker.flushSinks(), worker, index);
          worker.stop();
        });
    guarded(worker::abort);
    publish(worker, index);
    monitor.ended(index);
    // Only the last worker closes what they share, so nothing is closed while in use.
    if (workersLeft.decrementAndGet() == 0) {
      monitor.stop();
      background.shutdown();
      guarded(this::awaitConnectors);
      guarded(environment.log()::close);
      guarded(environment.storage()::close);
      guarded(beans::close);
      guarded(lifecycle::end);
      ended.countDown();
    }
  }

  /**
   * They are being closed. One that ignores its interrupt must not keep the instance from ending.
   */
  private void awaitConnectors() {
    try {
      var unused = background.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void stepWhile(BooleanSupplier wanted, Worker worker, int index) {
    long snapshotAt = System.nanoTime();
    int running = worker.runningTasks();
    while (wanted.getAsBoolean()) {
      worker.step(IDLE_WAIT);
      if (worker.hasFinishedRun()) {
        lifecycle.askToStop(Duration.ZERO);
      }
      if (System.nanoTime() - snapshotAt >= SNAPSHOT_NANOS || worker.runningTasks() != running) {
        running = worker.runningTasks();
        snapshotAt = System.nanoTime();
        publish(worker, index);
      }
    }
    publish(worker, index);
  }

  private void publish(Worker worker, int index) {
    monitor.publish(index, worker.snapshot());
    guarded(() -> lifecycle.observe(monitor::allSettled));
  }

  private void guarded(Runnable work) {
    try {
      work.run();
    } catch (Throwable e) { // Kotlin and Scala throw checked exceptions undeclared.
      lifecycle.fail(Worker.explain(e));
    }
  }
}
