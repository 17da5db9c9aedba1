package io.millrace.internal.input;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.RecordCursor;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import org.jspecify.annotations.Nullable;

/** One input partition, and its watermark. */
public final class SourceFeed<K, V> extends Feed.Committing {
  public final Plan.PlannedSource source;
  public final String topicId;

  private final SourceDecoder<K, V> decoder;
  private final Receiver<K, V> next;
  private final @Nullable Receiver<K, V> deletes;
  public final WriteClock writes;

  private final WorkerContext worker;
  private final String name;
  private long endAtStart;
  private final int aheadRecords;

  /** What its records vouch for. A table that loads for the first time does not yet promise it. */
  private long watermark;

  private long sealedWatermark;
  private boolean loaded;

  // The watermark as it was one to two times aheadRecords ago, and what will replace that.
  private long earlierWatermark = Watermarks.UNKNOWN;
  private long nextEarlierWatermark = Watermarks.UNKNOWN;
  private int sinceEarlierWatermark;

  public long quietSinceMillis;

  /** When it last had a record with a time, by the steady clock. */
  public long heardMillis = Long.MIN_VALUE;

  public boolean idle;

  /** How far the current trigger reads it, if triggers hold it back at all. */
  public long goal;

  public SourceFeed(
      Inputs.Start start,
      ClockNote.Seen seen,
      SourceDecoder<K, V> decoder,
      Receiver<K, V> next,
      @Nullable Receiver<K, V> deletes,
      WorkerContext worker) {
    super(start.input().partition(), start.position());
    this.deletes = deletes;
    this.writes = new WriteClock(seen, worker.nowMillis());
    writes.endedAt(start.end(), worker.latestWriteTime(), position);
    this.source = start.input().source();
    this.topicId = start.input().topicId();
    this.decoder = decoder;
    this.next = next;
    this.worker = worker;
    this.name = partition.toString();
    this.endAtStart = start.end();
    this.goal = start.end();
    this.aheadRecords = worker.deployment().tuning().aheadRecords();
    this.watermark =
        start.committed() == null
            ? Watermarks.UNKNOWN
            : OffsetNote.watermark(start.committed().metadata());
    this.sealedWatermark = watermark;
    this.loaded = !decoder.node().isTable() || watermark != Watermarks.UNKNOWN;
    this.quietSinceMillis = worker.steadyMillis();
    batchEnded(false);
  }

  @Override
  public void process(RecordCursor record) {
    long vouched = decoder.process(record, watermark(), writes, next, deletes);
    if (vouched != Watermarks.UNKNOWN) {
      watermark = Math.max(watermark, vouched);
      heardMillis = worker.steadyMillis();
      wake();
    }
    if (++sinceEarlierWatermark == aheadRecords) {
      sinceEarlierWatermark = 0;
      earlierWatermark = nextEarlierWatermark;
      nextEarlierWatermark = watermark();
    }
  }

  @Override
  public void batchEnded(boolean hadRecords) {
    writes.readUpTo(position);

    if (position >= endAtStart) {
      loaded = true;
      raiseWatermark(Watermarks.LOADED);
    }
  }

  public long watermark() {
    return loaded ? watermark : Watermarks.UNKNOWN;
  }

  public void raiseWatermark(long to) {
    watermark = Math.max(watermark, to);
  }

  /** Makes it as if the partition ended here. */
  public void endAt(long end) {
    goal = end;
    limit = end;
    endAtStart = Math.min(endAtStart, end);
    writes.endedAt(end, worker.latestWriteTime(), position);
    batchEnded(false);
  }

  public void wake() {
    idle = false;
    quietSinceMillis = worker.steadyMillis();
  }

  public boolean isLoading() {
    return position < endAtStart;
  }

  public boolean isLoadingTable() {
    return decoder.node().isTable() && isLoading();
  }

  /** Whether it has given many records since it passed this watermark. */
  public boolean isFarAheadOf(long other) {
    return Watermarks.isTime(earlierWatermark) && earlierWatermark > other;
  }

  /** What the wall clock lets it promise when its whole source is silent. */
  public long watermarkWhenSilent(long nowMillis) {
    boolean followsClock =
        decoder.node().hasEventTime() && decoder.node().spec().advanceWhenQuiet();
    return followsClock ? nowMillis - decoder.delayMillis() : Watermarks.UNKNOWN;
  }

  public SourceTime time() {
    long own = watermark();
    // Without event time a watermark stays put, and others would wait for it for ever.
    boolean holdsOthers =
        isLoadingTable() || (decoder.node().hasEventTime() && !held && (waiting || unfetched != 0));
    return new SourceTime(
        own, name, idle ? Watermarks.NO_INPUT : own, holdsOthers ? own : Watermarks.NO_INPUT, own);
  }

  @Override
  public boolean hasMoved() {
    return super.hasMoved() || watermark() != sealedWatermark;
  }

  @Override
  public Committed seal() {
    sealedWatermark = watermark();
    return super.seal();
  }

  @Override
  String note() {
    return OffsetNote.of(watermark());
  }
}
