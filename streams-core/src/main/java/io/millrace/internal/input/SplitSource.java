package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Trigger;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.connector.Lister;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One source connector on one worker, which owns it: what its tasks' feeds share. */
public final class SplitSource {
  public final Plan.PlannedSource planned;
  public final Lister lister;
  final ConnectorThreads threads;
  final long idleMillis;

  /** Null for a table, which may read a split again, and where splits are fixed. */
  final @Nullable RenameCheck renames;

  /** Whether it is read only in the rounds that a trigger starts, and whether in just one. */
  final boolean paced;

  final boolean readsOnce;

  /** The watermark that splits and tasks with nothing to read may adopt, once that is certain. */
  public long timeToFollow = Watermarks.UNKNOWN;

  /** When the source last went on after an outage, by the steady clock. */
  long resumedMillis = Long.MIN_VALUE;

  private final Outages outages;
  private final WorkerContext worker;
  private final boolean bounded;
  private SourceTime time = SourceTime.unheard(0);
  private long followed = Watermarks.UNKNOWN;
  private long activeMillis;
  private Map<Integer, List<Split>> listed = Map.of();

  public SplitSource(Plan.PlannedSource planned, WorkerContext worker, ConnectorThreads threads) {
    boolean global = planned.node().isGlobal();
    this.readsOnce = !global && worker.deployment().isRun();
    this.paced =
        readsOnce
            || (!global
                && worker.deployment().config().trigger().kind() == Trigger.Kind.PROCESSING_TIME);
    SourceConnector<?, ?, ?> connector =
        requireNonNull(planned.node().spec().connected()).connector();
    this.planned = planned;
    this.worker = worker;
    this.threads = threads;
    this.bounded = connector.isBounded();
    this.lister =
        new Lister(
            planned.node().label(), connector, global ? 1 : worker.deployment().width(), threads);
    this.idleMillis = worker.deployment().config().idleTimeout().toMillis();
    this.activeMillis = worker.steadyMillis();
    this.outages = new Outages(idleMillis, activeMillis);
    this.renames =
        planned.node().isTable() || isEndless()
            ? null
            : new RenameCheck(this, worker.deployment().width());
  }

  /** Whether its splits are fixed, and need not end. */
  boolean isEndless() {
    return !bounded && !lister.isWatching();
  }

  /** Takes the source's time over all tasks. */
  @SuppressWarnings("ReferenceEquality") // A listing that has not changed is the same map.
  public void observe(SourceTime now) {
    if (!tracksTime()) {
      return;
    }
    time = now;
    if (outages.observe(now, worker.steadyMillis()) == Outages.ALL) {
      resumedMillis = worker.steadyMillis();
    }
    boolean active = now.lowestActive() != Watermarks.NO_INPUT;
    if (active || listed != lister.last().byTask()) {
      listed = lister.last().byTask();
      activeMillis = worker.steadyMillis();
    }
    long reached = active ? now.lowestActive() : now.highest();
    timeToFollow = active ? reached : Math.max(reached, timeWhenSilent());
    // Once all has been read, windows need not wait for the next regular listing.
    if (lister.isWatching()
        && now.lowestWithBacklog() == Watermarks.NO_INPUT
        && reached > followed
        && (!active || paced)) {
      followed = reached;
      lister.request();
    }
  }

  /** Whether tasks without splits have followed the others, as they must before a run ends. */
  public boolean isLevel() {
    return !tracksTime()
        || !lister.isWatching()
        || (time.lowestWithBacklog() == Watermarks.NO_INPUT
            && time.lowestActive() != Watermarks.UNKNOWN
            && !lister.isAwaited());
  }

  private boolean tracksTime() {
    return planned.tracked() && planned.node().hasEventTime() && !bounded;
  }

  private long timeWhenSilent() {
    SourceNode<?, ?> node = planned.node();
    // An endless split has waited for the idle timeout already.
    boolean silent = isEndless() || worker.steadyMillis() - activeMillis >= idleMillis;
    // The clock counts to the second, or a silent source would commit at every step.
    return silent && node.spec().advanceWhenQuiet()
        ? worker.nowMillis() / 1000 * 1000 - requireNonNull(node.spec().delay()).toMillis()
        : Watermarks.UNKNOWN;
  }
}
