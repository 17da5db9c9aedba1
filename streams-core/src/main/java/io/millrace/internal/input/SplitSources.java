package io.millrace.internal.input;

import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.ProgressBoard;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.SourceTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The source connectors of one worker, which owns this, and their inlets in its tasks. */
public final class SplitSources {
  /** Larger batches are no faster. */
  private static final long MAX_BATCH_BYTES = 1 << 20;

  private final WorkerContext worker;
  private final List<SplitSource> sources;
  private final List<SplitInlet<?, ?, ?>> inlets = new ArrayList<>();
  private int turn;
  private long roundMillis = Long.MIN_VALUE;

  public SplitSources(
      List<Plan.PlannedSource> planned, WorkerContext worker, ConnectorThreads threads) {
    this.worker = worker;
    this.sources =
        planned.stream()
            .filter(source -> source.node().spec().connected() != null)
            .map(source -> new SplitSource(source, worker, threads))
            .toList();
  }

  /** Gives a task its part of a source, which goes on from these positions. */
  public <K, V> SplitInlet<?, K, V> open(
      int task,
      SourceDecoder<K, V> decoder,
      Receiver<K, V> next,
      @Nullable Receiver<K, V> deletes,
      SplitPositions positions) {
    SplitSource source =
        sources.stream()
            .filter(each -> each.planned.node().equals(decoder.node()))
            .findAny()
            .orElseThrow();
    SplitInlet<?, K, V> inlet =
        new SplitInlet<>(
            source, task, SplitDecoder.of(decoder, worker), next, deletes, positions, worker);
    inlets.add(inlet);
    return inlet;
  }

  /** Lets each inlet get on. Says whether any did. */
  public boolean step(ProgressBoard board) {
    if (inlets.isEmpty() || worker.isDraining()) {
      return false;
    }
    sources.forEach(
        source -> source.lister.step(worker.steadyMillis(), !source.paced, source.timeToFollow));
    long share = worker.deployment().memory().commitBytes() / inlets.size() / 2;
    boolean worked = false;
    for (SplitSource source : sources) {
      if (source.renames != null) {
        worked |=
            source.renames.step(
                inlets.stream().filter(inlet -> inlet.source == source).toList(),
                board,
                worker.nowMillis());
      }
    }
    // Each goes first in turn, since the worker may have to yield before the last.
    turn = (turn + 1) % inlets.size();
    for (int i = 0; i < inlets.size() && (i == 0 || !worker.shouldYield()); i++) {
      worked |=
          inlets
              .get((turn + i) % inlets.size())
              .step(Math.max(1, Math.min(MAX_BATCH_BYTES, share)));
    }
    return worked;
  }

  /** Whether a source has records that are about to be processed. */
  public boolean hasBacklog() {
    return !inlets.isEmpty()
        && !worker.isDraining()
        && inlets.stream().anyMatch(SplitInlet::hasBacklog);
  }

  /** Whether some of those have been read already. */
  public boolean hasBatch() {
    return inlets.stream().anyMatch(SplitInlet::hasBatch);
  }

  /** For a test, whose clock stands still: lists and polls as if some time had passed. */
  public void lookAgain() {
    roundMillis = Long.MIN_VALUE;
    inlets.forEach(SplitInlet::pollNow);
    sources.stream()
        .filter(source -> source.lister.isWatching() && !source.paced)
        .forEach(source -> source.lister.request());
  }

  /** Takes each source's time over all tasks, by its index. */
  public void observe(SourceTime[] times) {
    sources.forEach(source -> source.observe(times[source.planned.index()]));
  }

  /** Starts a trigger's round, but not twice at one moment, or a test would never come to rest. */
  public void startRound() {
    if (roundMillis != worker.steadyMillis()) {
      roundMillis = worker.steadyMillis();
      inlets.forEach(SplitInlet::startRound);
    }
  }

  public void close(List<SplitInlet<?, ?, ?>> ofTask) {
    ofTask.forEach(SplitInlet::close);
    inlets.removeAll(ofTask);
  }

  public void close() {
    inlets.forEach(SplitInlet::close);
    sources.forEach(source -> source.lister.close());
  }
}
