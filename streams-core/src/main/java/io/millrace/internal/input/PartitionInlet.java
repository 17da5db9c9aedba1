package io.millrace.internal.input;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.RecordCursor;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ChainMark;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import org.jspecify.annotations.Nullable;

/** One input partition, and its watermark. */
public final class PartitionInlet<K, V> extends Feed.Committing implements Inlet {
  private final Plan.PlannedSource source;
  public final String topicId;

  private final SourceDecoder<K, V> decoder;
  private final Receiver<K, V> next;
  private final @Nullable Receiver<K, V> deletes;
  public final WriteClock writes;
  public final Hold hold;

  private final WorkerContext worker;
  private final String name;
  private long endAtStart;
  private final Lead lead;

  /** What its records vouch for. A table that loads for the first time does not yet promise it. */
  private long watermark;

  private long sealedWatermark;
  private boolean sealedHeld;
  private boolean loaded;

  private long quietSinceMillis;

  /** When it last had a record with a time, by the steady clock. */
  private long heardMillis = Long.MIN_VALUE;

  private boolean idle;

  /** How far the current trigger reads it. */
  private long goal = NO_LIMIT;

  public PartitionInlet(
      Inputs.Start start,
      ClockNote.Seen seen,
      SourceDecoder<K, V> decoder,
      Receiver<K, V> next,
      @Nullable Receiver<K, V> deletes,
      WorkerContext worker) {
    super(start.input().partition(), start.position());
    this.deletes = deletes;
    this.writes = new WriteClock(seen, worker.nowMillis());
    writes.endedAt(start.end(), Math.min(start.endMillis(), worker.latestWriteTime()), position);
    this.source = start.input().source();
    this.topicId = start.input().topicId();
    this.decoder = decoder;
    this.next = next;
    this.worker = worker;
    this.name = partition.toString();
    this.endAtStart = start.end();

    this.lead = new Lead(worker.deployment().tuning());
    String note = start.committed() == null ? "" : start.committed().metadata();
    this.watermark = OffsetNote.watermark(note);
    this.hold = new Hold(OffsetNote.held(note), writes, worker.steadyMillis());
    this.sealedWatermark = watermark;
    this.loaded = !decoder.node().isTable() || watermark != Watermarks.UNKNOWN;
    this.quietSinceMillis = worker.steadyMillis();
    batchEnded(0);
  }

  @Override
  public void process(RecordCursor record) {
    ChainMark mark = ChainMark.read(record.headers());
    if (mark != null) {
      hold.mark(mark, worker.steadyMillis());
      record.replaceHeaders(ChainMark.strip(record.headers()));
    }
    long vouched = decoder.process(record, watermark(), writes, next, deletes);
    if (vouched != Watermarks.UNKNOWN) {
      raiseWatermark(hold.admit(vouched));
      heardMillis = worker.steadyMillis();
      wake();
    }
  }

  @Override
  public int stage() {
    return worker.stageOf(source.node());
  }

  @Override
  public void batchEnded(int records) {
    lead.count(records, this);
    raiseWatermark(hold.readUpTo(position));
    writes.readUpTo(position);

    if (position >= endAtStart) {
      loaded = true;
      raiseWatermark(Watermarks.LOADED);
    }
  }

  @Override
  public Plan.PlannedSource source() {
    return source;
  }

  @Override
  public long clock(boolean awaitsLoad) {
    return awaitsLoad ? writes.reachedBeforeEnd() : writes.reached();
  }

  @Override
  public boolean awaitsTrigger() {
    return position >= goal;
  }

  /** Lets it be read up to this offset, and as far as the fetch that reaches it goes. */
  public void allowUpTo(long offset) {
    goal = offset;
  }

  /** Whether a trigger has said how far to read it. */
  public boolean hasGoal() {
    return goal != NO_LIMIT;
  }

  public long endAtStart() {
    return endAtStart;
  }

  @Override
  public long watermark() {
    return loaded ? watermark : Watermarks.UNKNOWN;
  }

  @Override
  public void raiseWatermark(long to) {
    watermark = Math.max(watermark, to);
  }

  /** Makes it as if the partition ended here. */
  public void endAt(long end) {
    goal = end;
    limit = end;
    endAtStart = Math.min(endAtStart, end);
    writes.endedAt(end, worker.latestWriteTime(), position);
    batchEnded(0);
  }

  public boolean isIdle() {
    return idle;
  }

  /** Takes where the log says that it ends. Only one that is quiet and at its end is idle. */
  public void checkIdle(long end) {
    idle = isQuiet() && position >= end;
  }

  /** Whether it has had no record with a time for the idle timeout. */
  public boolean isQuiet() {
    return source.tracked()
        && source.node().hasEventTime()
        && worker.steadyMillis() - quietSinceMillis
            >= worker.deployment().config().idleTimeout().toMillis();
  }

  public boolean wasHeardSince(long steadyMillis) {
    return heardMillis >= steadyMillis;
  }

  public long delayMillis() {
    return decoder.delayMillis();
  }

  public void wake() {
    idle = false;
    quietSinceMillis = worker.steadyMillis();
  }

  @Override
  public boolean isLoading() {
    return position < endAtStart;
  }

  @Override
  public boolean isFarAheadOf(long other) {
    return !idle && lead.isFarAheadOf(other);
  }

  /** What the wall clock lets it promise when its whole source is silent. */
  public long watermarkWhenSilent(long nowMillis) {
    boolean followsClock =
        decoder.node().hasEventTime() && decoder.node().spec().advanceWhenQuiet();
    return followsClock ? nowMillis - decoder.delayMillis() : Watermarks.UNKNOWN;
  }

  @Override
  public SourceTime time() {
    long own = watermark();
    // Without event time a watermark stays put, and others would wait for it for ever.
    boolean holdsOthers =
        isLoadingTable()
            || (decoder.node().hasEventTime() && !awaitsTrigger() && (waiting || unfetched != 0));
    return new SourceTime(
        own,
        hold.explain(name),
        idle ? Watermarks.NO_INPUT : own,
        holdsOthers ? own : Watermarks.NO_INPUT,
        own);
  }

  @Override
  public boolean hasMoved() {
    return super.hasMoved()
        || watermark() != sealedWatermark
        || sealedHeld != (hold.application() != null);
  }

  @Override
  public Committed seal() {
    sealedWatermark = watermark();
    sealedHeld = hold.application() != null;
    return super.seal();
  }

  @Override
  String note() {
    return OffsetNote.of(watermark(), hold.note());
  }
}
