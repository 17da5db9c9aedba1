package io.millrace.internal.commit;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.query.Mirror;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.query.StaleState;
import io.millrace.internal.task.Shard;
import io.millrace.internal.task.Task;
import io.millrace.internal.task.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Shows queries what a worker's tasks have committed, and what its standbys have read. It does
 * nothing unless an operator allows queries. That worker owns it.
 */
public final class Publisher implements AutoCloseable {
  /** How often a standby asks where its changelogs end, which is how it knows its staleness. */
  private static final long PROBE_MILLIS = 500;

  private record Shown(Task task, Shard shard, Mirror mirror) {}

  private final Tasks tasks;
  private final WorkerContext worker;
  private final Mirrors mirrors;
  private final Log log;

  private final List<Plan.PlannedOperator> queried;

  /** Of the cache's budget, to which the running tasks' overlays are charged. */
  private final long shareBytes;

  private long chargedBytes;
  private long nextProbeMillis;

  public Publisher(Tasks tasks, Mirrors mirrors, Log log) {
    this.tasks = tasks;
    this.worker = tasks.worker;
    this.mirrors = mirrors;
    this.log = log;

    this.queried =
        worker.deployment().plan().operators().stream()
            .filter(operator -> operator.node().allowsQueries())
            .toList();
    this.shareBytes = worker.deployment().memory().cacheBytesPerWorker() / 4;
  }

  /** Call before anything is read, written or sealed in a step. */
  public void step() {
    if (queried.isEmpty()) {
      return;
    }

    List<Shown> followed = new ArrayList<>();
    List<Shown> shown = shown();
    // Not from the last step's figure: layers that are kept over the share would ask for
    // checkpoints without end, and one with nothing new to write drops none.
    boolean small = runningBytes(shown) <= shareBytes / 2;
    for (Shown each : shown) {
      Task task = each.task();
      Shard shard = each.shard();
      mirrors.put(shard.operatorName(), task.id, each.mirror());
      if (!task.isWriting()) {
        each.mirror().overlay().afterWrite(task.isRunning() && small);
      }
      if (!task.isOwned()) {
        followed.add(each);
        // The last stable offset lies between two transactions.
        if (shard.unfetched == 0 && !shard.waiting) {
          each.mirror().follow(shard.replayed(), shard.position, !task.isWriting());
        }
      }
    }
    long bytes = runningBytes(shown);
    worker.cache().charge(bytes - chargedBytes);
    chargedBytes = bytes;
    if (!followed.isEmpty() && worker.steadyMillis() >= nextProbeMillis) {
      probe(followed);
    }
  }

  /** Whether the overlays have outgrown their share, so that a checkpoint should empty them. */
  public boolean needsCheckpoint() {
    return chargedBytes > shareBytes;
  }

  /** Follows a seal. Makes the job that commits it also show its changes, if it succeeds. */
  public <T> Supplier<T> showingAfter(Supplier<T> commit) {
    List<Mirror.Sealed> sealed =
        shown().stream().flatMap(each -> Stream.ofNullable(each.mirror().seal())).toList();
    List<Mirror> running = shown().stream().map(Shown::mirror).filter(Mirror::isRunning).toList();
    long sealedMillis = worker.nowMillis();
    return () -> {
      // Made ready first, so that a value can be read as soon as its output can.
      List<Runnable> ready = sealed.stream().map(Mirror.Sealed::prepare).toList();
      T result = commit.get();
      ready.forEach(Runnable::run);
      running.forEach(mirror -> mirror.confirm(sealedMillis));
      return result;
    };
  }

  /** Ends all reads, for good. It must come before the backends are closed. */
  @Override
  public void close() {
    shown().forEach(each -> each.mirror().overlay().close());
  }

  /** In place of closing: leaves what it shows to be read. Says whether there is anything. */
  public boolean leaveTo(StaleState stale) {
    List<Shown> shown = shown();
    shown.forEach(each -> stale.keep(each.mirror()));
    return !shown.isEmpty();
  }

  /** Off the worker's thread, so that a standby's trouble never holds up a running task. */
  private void probe(List<Shown> followed) {
    nextProbeMillis = worker.steadyMillis() + PROBE_MILLIS;
    long askedMillis = worker.nowMillis();
    List<Partition> changelogs = followed.stream().map(each -> each.shard().partition).toList();
    worker
        .adminCalls()
        .<Map<Partition, Long>>ask(
            this,
            () -> {
              try {
                return log.endOffsets(changelogs);
              } catch (LogException e) {
                // The standbys then grow stale, which is what their readers need to know.
                return Map.of();
              }
            },
            ends -> {
              for (Shown each : followed) {
                Long end = ends.get(each.shard().partition);
                if (end != null) {
                  each.mirror().aimAt(end, askedMillis);
                }
              }
            });
  }

  private static long runningBytes(List<Shown> shown) {
    long bytes = 0;
    for (Shown each : shown) {
      bytes += each.task().isRunning() ? each.mirror().overlay().bytes() : 0;
    }
    return bytes;
  }

  private List<Shown> shown() {
    List<Shown> shown = new ArrayList<>();
    for (Plan.PlannedOperator operator : queried) {
      for (Task task : tasks.all()) {

        Shard shard = task.shards.get(operator.index());
        shown.add(new Shown(task, shard, requireNonNull(shard.mirror)));
      }
    }
    return shown;
  }
}
