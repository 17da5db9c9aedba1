package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.internal.connector.Lister;
import io.millrace.internal.connector.OpenSplits;
import io.millrace.internal.connector.RawBatch;
import io.millrace.internal.connector.Readers;
import io.millrace.internal.connector.SplitReading;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.SplitState;
import io.millrace.internal.wire.Watermarks;
import io.millrace.status.PauseReason;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One task's splits of one source connector, and their watermark. That task's worker owns it.
 *
 * <p>Lateness is judged against each split's own watermark. The task promises the lowest of them,
 * and stands still while any split waits to be opened, so splits that were listed together never
 * make each other late.
 */
public final class SplitInlet<R, K, V> implements Inlet {
  private static final long MAX_RECONCILE_MILLIS = Duration.ofHours(1).toMillis();

  final SplitSource source;
  final int task;
  private final Lead lead;
  private @Nullable PauseReason pause;

  /** The ids of the splits that wait for the {@link RenameCheck}. */
  final Set<String> suspects = new HashSet<>();

  /** The latest question of a {@link RenameCheck} that it has answered. */
  long answered;

  private final SplitDecoder<R, K, V> decoder;
  private final Receiver<K, V> next;
  private final @Nullable Receiver<K, V> deletes;
  private final SplitPositions positions;
  private final SplitLedger ledger;
  private final Readers<R> readers;

  /** Null for a stream, and where splits are fixed. */
  private final @Nullable LostRows<K, V> lostRows;

  private final WorkerContext worker;
  private final SourceNode<?, ?> node;

  /**
   * Whether it reads only in rounds, which a trigger starts and which end when it has caught up.
   */
  private final boolean paced;

  private boolean reading;
  private boolean loaded;

  /** The listing that it waits for; 0 if none. */
  private long awaited;

  private Lister.@Nullable Listing listing;

  /** Whether the next listing must be looked at even if it is like the last. */
  private boolean stale;

  /** Whether a split that has failed is yet to be queued again. */
  private boolean recovering;

  private long reconciledMillis;

  public SplitInlet(
      SplitSource source,
      int task,
      SplitDecoder<R, K, V> decoder,
      Receiver<K, V> next,
      @Nullable Receiver<K, V> deletes,
      SplitPositions positions,
      WorkerContext worker) {
    this.source = source;
    this.task = task;
    this.decoder = decoder;
    this.next = next;
    this.deletes = deletes;
    this.positions = positions;
    this.worker = worker;
    this.node = source.planned.node();
    this.ledger = new SplitLedger(node, positions, worker);
    this.readers = new Readers<>(node.label(), decoder.connector, source.threads);
    this.lostRows =
        node.isTable() && !source.isEndless()
            ? new LostRows<>(source, decoder.node(), positions, next, worker)
            : null;
    this.lead = new Lead(worker.deployment().tuning());
    this.paced = source.paced;
    if (!source.readsOnce) {
      startRound();
    }
  }

  @Override
  public Plan.PlannedSource source() {
    return source.planned;
  }

  @Override
  public String name() {
    return source.planned.name();
  }

  @Override
  public @Nullable PauseReason pause() {
    return pause;
  }

  @Override
  public void setPause(@Nullable PauseReason reason) {
    pause = reason;
  }

  /** A connector's record is written as it is read. */
  @Override
  public long clock(boolean awaitsLoad) {
    return awaitsLoad && !loaded ? Watermarks.UNKNOWN : Watermarks.NO_INPUT;
  }

  @Override
  public boolean awaitsTrigger() {
    return !reading && readers.first() == null;
  }

  /** Reads what is there now. */
  public void startRound() {
    reading = true;
    if (listing == null || source.lister.isWatching()) {
      awaited = source.lister.request();
    }
    readers.catchUp();
  }

  /** Takes all that is there as read, since an earlier owner has finished this run's round. */
  public void skipRound() {
    loaded = true;
  }

  public void pollNow() {
    readers.pollNow();
  }

  /** Takes listings and batches, and processes records until the worker must yield. */
  public boolean step(long batchBytes) {
    readers.settle(worker.steadyMillis());
    boolean worked = takeListing();
    for (int batches = 0; batches < 2; batches++) {
      if (reading && awaited == 0) {
        readers.readAhead(worker.steadyMillis(), !paced, batchBytes, source.timeToFollow);
      }
      RawBatch<R> batch = readers.first();
      if (batch == null
          || pause != null
          || awaitsRenameCheck()
          || (worked && worker.shouldYield())) {
        break;
      }
      int outer = worker.activity().enter(worker.stageOf(node));
      worked |= process(batch);
      worker.activity().enter(outer);
    }
    if (readers.dropFailed()) {
      // The failure may be that the split has gone or changed.
      stale = true;
      recovering = true;
      awaited = source.lister.request();
    }
    worked |= deleteLostRows();
    boolean mustHaveAll = isLoadingTable() || source.readsOnce;
    boolean isPending = readers.isPending() || (lostRows != null && lostRows.isInDoubt());
    if (reading && !isBehind() && !(mustHaveAll && isPending)) {
      worked |= !loaded;
      loaded = true;
      reading = !paced;
    }
    return advanceWatermark() || worked;
  }

  /** Not while splits are left to read, since a row may have moved to one of them. */
  private boolean deleteLostRows() {
    if (lostRows == null || !lostRows.isInDoubt() || !reading || pause != null || isBehind()) {
      return false;
    }
    boolean worked = lostRows.step(requireNonNull(listing), positions.watermark.get());
    if (lostRows.awaits(listing)) {
      awaited = source.lister.request();
    }
    return worked;
  }

  /** Whether records are to be had now, or are held up by a failure. */
  boolean isBehind() {
    return reading && (awaited != 0 || readers.isBehind());
  }

  /** Whether records are about to be processed. */
  public boolean hasBacklog() {
    return pause == null && (readers.first() != null || (isBehind() && trouble().isEmpty()));
  }

  public boolean hasBatch() {
    return pause == null && readers.first() != null;
  }

  @Override
  public boolean isLoading() {
    return !loaded;
  }

  /** Whether it has read what a run is to read. */
  public boolean isDone() {
    return loaded && !reading && source.isLevel();
  }

  public Optional<String> trouble() {
    return readers
        .trouble()
        .filter(unused -> awaited != 0 || readers.unfinished() > 0)
        .or(source.lister::trouble);
  }

  /** The splits that are left to catch up with. */
  @Override
  public long lag() {
    return readers.hasBacklog() ? readers.unfinished() : 0;
  }

  @Override
  public long watermark() {
    return hasNoPart() ? Watermarks.NO_INPUT : positions.watermark.get();
  }

  @Override
  public void raiseWatermark(long to) {
    positions.watermark.set(Math.max(positions.watermark.get(), to));
  }

  @Override
  public boolean isFarAheadOf(long other) {
    return lead.isFarAheadOf(other);
  }

  @Override
  public SourceTime time() {
    if (hasNoPart()) {
      return SourceTime.NO_PARTITIONS;
    }
    long own = watermark();
    SplitReading<R> holder = readers.firstWaiting();
    long lowestActive =
        holder != null || !loaded || recovering || readers.hasFailed() ? own : Watermarks.NO_INPUT;
    long highest = Math.max(own, positions.highest.get());
    SplitReading<R> lowest = readers.open().lowest();
    if (lowest != null) {
      holder =
          holder == null || OpenSplits.LOWEST_FIRST.compare(lowest, holder) < 0 ? lowest : holder;
      highest = Math.max(highest, requireNonNull(readers.open().highest()).watermark);
    }
    SplitReading<R> active = readers.open().lowestActive();
    if (active != null) {
      lowestActive = Math.min(lowestActive, Math.max(own, active.watermark));
    }
    boolean holdsOthers =
        isLoadingTable() || (node.hasEventTime() && (!loaded || (reading && readers.hasBacklog())));
    String heldBy = holder == null ? node.label() + " in task " + task : holder.origin.toString();
    return new SourceTime(
        own, heldBy, lowestActive, holdsOthers ? own : Watermarks.NO_INPUT, highest);
  }

  public void close() {
    readers.close();
  }

  @Override
  public boolean awaitsRenameCheck() {
    RawBatch<R> first = readers.first();
    return first != null && suspects.contains(first.reading.split.id());
  }

  /** Adds to what its task tells the others. */
  public void annotate(Progress progress) {
    if (source.renames != null) {
      source.renames.annotate(this, progress.watermarks());
    }
  }

  void refuseRenames() {
    ledger.refuseRenames(source.lister.last().byIdentity());
  }

  /** Whether the last listing lacked its identity under its id. It may have been out of sight. */
  private boolean mayBeRenamed(Split split) {
    Split before = listing == null ? null : listing.byIdentity().get(split.identity());
    return !split.identity().isEmpty() && (before == null || !before.id().equals(split.id()));
  }

  /** Whether the source's splits are fixed, and all are other tasks'. */
  private boolean hasNoPart() {
    return listing != null
        && source.isEndless()
        && listing.of(task).isEmpty()
        && !listing.byTask().isEmpty();
  }

  @SuppressWarnings("ReferenceEquality") // A listing that has not changed is the same map.
  private boolean takeListing() {
    Lister.Listing now = source.lister.last();
    // A table loads what was there at first, or files that keep coming could hold it up for good.
    boolean wanted =
        awaited != 0
            ? now.number() >= awaited
            : listing != null && source.lister.isWatching() && !isLoadingTable();
    // New suspects put the answer off, so files that keep coming could put it off for good.
    boolean checking = awaited == 0 && source.renames != null && source.renames.isPending();
    if (!wanted || checking || now == listing || readers.hasFailed()) {
      return false;
    }
    boolean changed = listing == null || now.byTask() != listing.byTask();
    if (changed || stale || worker.steadyMillis() - reconciledMillis >= MAX_RECONCILE_MILLIS) {
      Set<String> open = new HashSet<>();
      readers.open().all().forEach(split -> open.add(split.split.id()));
      if (lostRows != null) {
        lostRows.take(now, task);
      }
      List<SplitReading<R>> unread = ledger.reconcile(now.of(task), now.byIdentity(), open);
      readers.queue(unread);
      for (SplitReading<R> each : unread) {
        if (source.renames != null && mayBeRenamed(each.split)) {
          suspects.add(each.split.id());
          source.renames.ask();
        }
      }
      // An open split is held against a listing only once it has been closed.
      stale = !open.isEmpty();
      reconciledMillis = worker.steadyMillis();
    }
    listing = now;
    awaited = 0;
    recovering = false;
    if (readers.unfinished() == 0) {
      positions.highest.set(Math.max(positions.highest.get(), now.timeToFollow()));
    }
    return changed;
  }

  /** Says whether the batch held anything new. */
  private boolean process(RawBatch<R> batch) {
    SplitReading<R> split = batch.reading;
    long watermark = Math.max(split.watermark, positions.watermark.get());
    int first = batch.done;
    int index = first;
    boolean heard = false;
    Receiver<K, V> taker = lostRows == null ? next : lostRows.receiverOf(split);
    while (index < batch.size()) {
      long vouched = decoder.process(batch, index++, watermark, taker, deletes);
      if (vouched != Watermarks.UNKNOWN) {
        watermark = Math.max(watermark, vouched);
        split.activeMillis = worker.steadyMillis();
        heard = true;
      }
      if (worker.shouldYield()) {
        break;
      }
    }
    batch.done = index;
    boolean whole = index == batch.size();
    boolean ended = whole && batch.next() == SplitReader.Next.END;

    boolean idle =
        !heard
            && whole
            && batch.next() == SplitReader.Next.CAUGHT_UP
            && worker.steadyMillis() - Math.max(split.activeMillis, source.resumedMillis)
                >= source.idleMillis;
    readers
        .open()
        .setWatermark(split, idle ? Math.max(watermark, batch.timeToFollow) : watermark, idle);
    positions.put(
        split.split.id(),
        new SplitState(
            split.split.version(), batch.after(index), split.watermark, ended, SplitState.LISTED));
    if (batch.memo != null) {
      positions.remember(split.split.id(), batch.memo);
      batch.memo = null;
    }
    batch.pages.forEach((number, page) -> positions.rememberPage(split.split.id(), number, page));
    batch.pages.clear();
    batch.wantedPage.ifPresent(from -> split.page = positions.firstPage(split.split.id(), from));
    if (ended && node.hasEventTime()) {
      positions.highest.set(Math.max(positions.highest.get(), watermark));
    }
    if (whole) {
      readers.firstIsDone();
      if (batch.next() == SplitReader.Next.CHANGED) {
        stale = true;
        if (isLoadingTable() || !source.lister.isWatching()) {
          awaited = source.lister.request();
        }
      }
    }
    lead.count(index - first, this);
    return index > first || ended;
  }

  private boolean advanceWatermark() {
    long before = positions.watermark.get();
    if (listing == null || (isLoadingTable() && before == Watermarks.UNKNOWN)) {
      return false;
    }
    if (loaded) {
      raiseWatermark(Watermarks.LOADED);
    }
    if (node.hasEventTime()
        && awaited == 0
        && readers.firstWaiting() == null
        && !readers.hasFailed()) {
      SplitReading<R> lowest = readers.open().lowest();
      raiseWatermark(lowest == null ? timeWithoutSplits() : lowest.watermark);
    }
    return positions.watermark.get() != before;
  }

  private long timeWithoutSplits() {
    if (decoder.connector.isBounded()) {
      return Watermarks.TIME_LIMIT;
    }
    // Where no split can appear, there is no listing to wait for.
    return Math.max(
        positions.highest.get(),
        source.isEndless() && !hasNoPart() ? source.timeToFollow : Watermarks.UNKNOWN);
  }
}
