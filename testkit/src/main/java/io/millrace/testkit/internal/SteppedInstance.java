package io.millrace.testkit.internal;

import io.millrace.config.Config;
import io.millrace.internal.engine.Instance;
import io.millrace.internal.group.Environment;
import io.millrace.internal.log.Log;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.worker.Worker;
import io.millrace.state.internal.backend.Storage;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * An application instance whose workers and background jobs run only when they are called. The
 * calling thread owns it.
 */
public final class SteppedInstance {
  private final Log log;
  private final Storage storage;
  private final Deque<Runnable> jobs = new ArrayDeque<>();
  private final Deque<Runnable> adminCalls = new ArrayDeque<>();
  private final Instance instance;
  private boolean answersLater;

  public SteppedInstance(
      Plan plan, Config config, Tuning tuning, Log log, Storage storage, InstantSource clock) {
    this.log = log;
    this.storage = storage;
    this.instance =
        Instance.create(
            plan, config, tuning, new Environment(log, storage, clock, jobs::add, this::ask));
  }

  /** From now on an admin call waits for {@link #answer}. Otherwise it is answered at once. */
  public void answerLater() {
    answersLater = true;
  }

  /** Answers the oldest admin call that waits, or the newest. Says whether there was one. */
  public boolean answer(boolean oldest) {
    return runOne(adminCalls, oldest);
  }

  private void ask(Runnable call) {
    if (answersLater) {
      adminCalls.add(call);
    } else {
      call.run();
    }
  }

  public Log log() {
    return log;
  }

  public Storage storage() {
    return storage;
  }

  public List<Worker> workers() {
    return instance.workers();
  }

  public Mirrors mirrors() {
    return instance.mirrors();
  }

  public int width() {
    return instance.deployment().width();
  }

  public boolean hasJobs() {
    return !jobs.isEmpty();
  }

  /** Runs the oldest waiting commit or checkpoint, or the newest. Says whether there was one. */
  public boolean runJob(boolean oldest) {
    return runOne(jobs, oldest);
  }

  private static boolean runOne(Deque<Runnable> waiting, boolean oldest) {
    Runnable job = oldest ? waiting.pollFirst() : waiting.pollLast();
    if (job != null) {
      job.run();
    }
    return job != null;
  }

  /** Whether these instances run every task, and have no other to take up or let go. */
  public static boolean haveSettled(List<SteppedInstance> instances) {
    List<Worker.Snapshot> snapshots = snapshots(instances);
    return snapshots.stream().allMatch(Worker.Snapshot::settled)
        && snapshots.stream().mapToInt(snapshot -> snapshot.tasks().size()).sum()
            == instances.get(0).width();
  }

  public static List<Worker.Snapshot> snapshots(List<SteppedInstance> instances) {
    return instances.stream()
        .flatMap(instance -> instance.workers().stream())
        .map(Worker::snapshot)
        .toList();
  }
}
