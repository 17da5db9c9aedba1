package io.millrace.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.internal.engine.Vitals;
import io.millrace.internal.log.Log;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Worker;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.MillraceException;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import io.millrace.status.TriggerProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** A driver's running instances, and the order in which they work. The test's thread owns it. */
public final class Fleet {
  /** No wait for progress records or new partitions, since the clock stands still. */
  private static final Tuning TUNING =
      new Tuning(
          0,
          0,
          Tuning.DEFAULT.checkpointMillis(),
          Tuning.DEFAULT.checkpointRecords(),
          Tuning.DEFAULT.aheadRecords(),
          Tuning.DEFAULT.packBytes(),
          Tuning.DEFAULT.retryMillis());

  /** A step can prepare work for the next without counting as work itself. */
  private static final int QUIET_ROUNDS = 2;

  /** Longer than the engine's patience with a codec that is unavailable. */
  private static final long MAX_WAIT_MILLIS = Duration.ofMinutes(5).toMillis();

  private static final long BASE_ROUNDS = 100_000;
  private static final long ROUNDS_PER_RECORD = 100;

  /** Each tick ends a commit in mid-backlog. They are few, so that no partition goes idle. */
  private static final int MAX_TICKS = 500;

  private static final int MAX_FLUSH_ROUNDS = 10_000;

  private final Venue venue;
  private final VirtualClock clock;
  private final Config config;
  private final Random random;
  private final boolean shuffled;
  private final Map<String, SteppedInstance> running = new LinkedHashMap<>();
  private Consumer<Worker> beforeStep = worker -> {};
  private final List<TriggerProgress> reports = new ArrayList<>();
  private long records;
  private int ticks;
  private boolean bounded;
  private boolean readsOwnOutput;

  /** Unless shuffled, workers take turns and a commit is written as soon as it is sealed. */
  public Fleet(Venue venue, VirtualClock clock, Config config, Random random, boolean shuffled) {
    this.venue = venue;
    this.clock = clock;
    this.config = config;
    this.random = random;
    this.shuffled = shuffled;
  }

  public boolean isEmpty() {
    return running.isEmpty();
  }

  /** Notes one more input record, which allows a run more rounds. */
  public void expectRecord() {
    records++;
  }

  public void start(String name, Plan plan) {
    bounded = plan.isBounded();
    readsOwnOutput = plan.sources().stream().anyMatch(source -> plan.readsBack(source.node()));
    Log log = venue.connect(config);
    Storage storage = venue.storage(name, config);
    try {
      running.put(name, new SteppedInstance(plan, config, TUNING, log, storage, clock));
      instance(name).workers().forEach(worker -> worker.reportTo(reports::add));
    } catch (RuntimeException e) {
      release(log, storage);
      throw e;
    }
  }

  /** Stops an instance in good order. */
  public void stop(String name) {
    List<Worker> workers = instance(name).workers();
    for (int left = MAX_FLUSH_ROUNDS;
        left > 0 && workers.stream().filter(worker -> !worker.flushSinks()).count() > 0;
        left--) {
      round(venue.patience());
    }
    end(name, Worker::stop);
  }

  /** Lets the instances get into their work, and then ends these in the middle of it. */
  public void crash(List<String> names) {
    List<Log> connections = names.stream().map(name -> instance(name).log()).toList();
    connections.forEach(connection -> venue.doom(connection, random));
    for (int rounds = 2 + random.nextInt(4); rounds > 0; rounds--) {
      round(Duration.ZERO);
    }
    connections.forEach(venue::cut);
    names.forEach(name -> end(name, Worker::abort));
  }

  public void abortAll() {
    List.copyOf(running.keySet()).forEach(name -> end(name, Worker::abort));
  }

  /** Runs until all that can be done has been committed. */
  public void settle() {
    long deadlineMillis = clock.millis() + MAX_WAIT_MILLIS;
    long roundsLeft = BASE_ROUNDS + ROUNDS_PER_RECORD * records;
    Duration wait = Duration.ZERO;
    int quietRounds = 0;
    long recordsIn = 0;
    long commits = lookAgain();
    while (!isEmpty()) {
      boolean worked = round(wait);
      wait = worked ? Duration.ZERO : venue.patience();
      quietRounds = worked || !venue.isStill() ? 0 : quietRounds + 1;
      if (quietRounds >= QUIET_ROUNDS && readsOwnOutput && status().commits() != commits) {
        // A worker that watches the others catch up would look again only as the clock moves.
        commits = lookAgain();
        quietRounds = 0;
      } else if (quietRounds >= QUIET_ROUNDS) {
        if (SteppedInstance.haveSettled(List.copyOf(running.values()))) {
          return;
        }
        // A worker is pausing after a failure.
        clock.advance(TUNING.retryMillis());
      }
      if (roundsLeft == 1 && bounded && status().recordsIn() > recordsIn) {
        // Nobody has counted a connector's records, but they end.
        recordsIn = status().recordsIn();
        roundsLeft = BASE_ROUNDS;
      }
      if (--roundsLeft == 0 || clock.millis() > deadlineMillis) {
        Status status = status();
        abortAll();
        throw new MillraceException(
            "The topology does not come to rest. Does an output feed its own input? " + status);
      }
    }
  }

  /** Settles until the run has ended, moving the clock over the pauses of connectors that fail. */
  public void finishRun() {
    long deadlineMillis = clock.millis() + MAX_WAIT_MILLIS;
    for (fire(); !hasFinishedRun(); fire()) {
      if (clock.millis() > deadlineMillis) {
        throw new MillraceException("The run does not end. " + status());
      }
      clock.advance(1_000);
    }
  }

  /** Lets the instances work for so many rounds, or until they are idle. Says if they are not. */
  public boolean work(int rounds) {
    int idle = 0;
    for (int left = rounds; left > 0 && idle < QUIET_ROUNDS; left--) {
      idle = round(Duration.ZERO) || !venue.isStill() ? 0 : idle + 1;
    }
    return idle < QUIET_ROUNDS;
  }

  /** Raises the watermark of all of a source's partitions, and settles. Call it when settled. */
  public void raiseWatermark(int source, long watermark) {
    // Again at each step, since a failure takes a worker back to its last commit.
    settleWith(
        worker -> {
          worker.fire();
          worker.raiseWatermark(source, watermark);
        });
  }

  /** Settles as if the trigger's interval kept passing. */
  public void fire() {
    settleWith(Worker::fire);
  }

  public List<TriggerProgress> reports() {
    return List.copyOf(reports);
  }

  public void forgetReports() {
    reports.clear();
  }

  /** Returns the number of commits so far. */
  private long lookAgain() {
    running.values().forEach(instance -> instance.workers().forEach(Worker::lookAgain));
    return status().commits();
  }

  private boolean hasFinishedRun() {
    return running.values().stream()
        .flatMap(instance -> instance.workers().stream())
        .anyMatch(Worker::hasFinishedRun);
  }

  private void settleWith(Consumer<Worker> eachStep) {
    beforeStep = eachStep;
    try {
      settle();
    } finally {
      beforeStep = worker -> {};
    }
  }

  public List<SteppedInstance> instances() {
    return List.copyOf(running.values());
  }

  public Status status() {
    return new Vitals(
            isEmpty() || hasFinishedRun() ? RunState.STOPPED : RunState.RUNNING,
            SteppedInstance.snapshots(List.copyOf(running.values())))
        .status();
  }

  private boolean round(Duration wait) {
    List<SteppedInstance> turns = new ArrayList<>(running.values());
    if (shuffled) {
      Collections.shuffle(turns, random);
      if (ticks < MAX_TICKS && random.nextInt(4) == 0) {
        ticks++;
        clock.advance(1);
      }
    }
    boolean worked = false;
    try {
      for (SteppedInstance instance : turns) {
        for (Worker worker : instance.workers()) {
          beforeStep.accept(worker);
          worked |= worker.step(wait) || instance.hasJobs();
          while (instance.hasJobs() && (!shuffled || random.nextBoolean())) {
            instance.runJob(true);
          }
        }
      }
    } catch (RuntimeException | Error e) {
      abortAll();
      throw e;
    }
    return worked;
  }

  private void end(String name, Consumer<Worker> how) {
    SteppedInstance instance = instance(name);
    running.remove(name);
    try {
      instance.workers().forEach(how);
    } finally {
      instance.workers().forEach(Worker::abort);
      // All that is left closes connectors.
      while (instance.hasJobs()) {
        instance.runJob(true);
      }
      release(instance.log(), instance.storage());
    }
  }

  private static void release(Log log, Storage storage) {
    try (storage) {
      log.close();
    }
  }

  private SteppedInstance instance(String name) {
    return requireNonNull(running.get(name));
  }
}
