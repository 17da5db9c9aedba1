package io.millrace.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Arrivals.Entrance;
import io.millrace.internal.operator.Calls;
import io.millrace.internal.operator.Headroom;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.Operator;
import io.millrace.internal.operator.OperatorContext;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.OperatorFailure.Work;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Port;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.operator.Weigher;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.joins.internal.GlobalRows;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.OutOfLine;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One task's instance of an operator, as the engine holds it: the receiving end of the exchange,
 * and the operator's context. The task's worker owns it.
 */
public final class OperatorHost implements OperatorContext {
  /** What the host keeps for one input. */
  private static final class BoundInput {
    final Plan.PlannedInput planned;
    final Input<?> input;
    final StoredLong watermark;
    final SenderWatermarks senders;
    final SenderWatermarks clocks;
    final Weigher<Object> recordWeigher;
    final Weigher<Object> partialWeigher;

    @Nullable Entrance records;
    @Nullable Entrance partials;

    BoundInput(Plan.PlannedInput planned, StoredLong watermark, int width) {
      this.planned = planned;
      this.input = planned.edge().input();
      this.watermark = watermark;
      this.senders = new SenderWatermarks(width);
      this.clocks = new SenderWatermarks(width);
      this.recordWeigher = new Weigher<>(Payload.codec(input, false));
      this.partialWeigher =
          new Weigher<>(input.partials() == null ? null : Payload.codec(input, true));
    }
  }

  private final String name;
  private final String label;
  private final int task;
  private final WorkerContext worker;
  private final Store store;
  private final BoundInput[] inputs;
  private final Operator operator;
  private final Headroom headroom;
  private final Guard guard;
  private final Prefetcher prefetcher;

  /** Null unless it, or a later operator, uses write time. */
  private final @Nullable Sequencer sequencer;

  private long outputClock = Watermarks.UNKNOWN;

  private long outputWatermark = Watermarks.UNKNOWN;

  public <K, R> OperatorHost(
      OperatorNode<K, R> node,
      Exchange exchange,
      int task,
      Store store,
      Receiver<K, R> out,
      WorkerContext worker) {
    Plan.PlannedOperator planned = exchange.planned();
    this.name = node.name();
    this.label = node.label();
    this.task = task;
    this.worker = worker;
    this.store = store;
    this.guard = new Guard(name, label, worker);
    this.headroom =
        new Headroom(
            worker.cache(),
            worker.deployment().memory().cacheBytesPerWorker(),
            worker.deployment().width(),
            worker.deployment().plan().feedsWithoutExchange(planned),
            worker::askForSeal);
    StoredLong.OnResize onResize = watermarkOnResize(node.spec());
    this.inputs = new BoundInput[node.inputs().size()];
    Arrays.setAll(
        inputs,
        number ->
            new BoundInput(
                planned.inputs().get(number),
                store.number(WATERMARK + number, Watermarks.UNKNOWN, onResize),
                worker.deployment().width()));
    try {
      this.sequencer = planned.clocked() ? new Sequencer(this, exchange, store, worker) : null;
      this.operator =
          node.spec()
              .factory()
              .create(
                  this,
                  !planned.feedsClock() || node.spec().has(Trait.CALLS)
                      ? out
                      : (key, value, stamp) ->
                          out.accept(key, value, stamp.writtenAt(writeTime(stamp.time()))));
    } catch (CorruptDataException e) {
      throw OperatorFailure.of(label, null, e);
    }
    this.prefetcher = new Prefetcher(operator, inputs.length, this::apply, headroom, worker);
  }

  /**
   * Records that wait for the clock keep their task's watermarks behind the others'. Windows and
   * joins cannot go back to that time, since they would give some results again.
   */
  private static StoredLong.OnResize watermarkOnResize(OperatorSpec<?, ?> spec) {
    return !spec.usesTime() || spec.usesClock() || spec.has(Trait.PASSES_RECORDS)
        ? StoredLong.OnResize.LOWEST
        : StoredLong.OnResize.SAME;
  }

  /** Takes a record or a partial aggregate, which nobody else may hold. */
  void deliver(int number, boolean partial, Key key, @Nullable Object value, Stamp stamp) {
    BoundInput bound = inputs[number];
    if (bound.input.isLate(stamp.time(), bound.watermark.get())) {
      // Only from a partition or source that was added after time had moved on without it.
      worker
          .deadLetters()
          .addLate(
              label,
              bound.watermark.get(),
              stamp,
              key,
              () -> Payload.encodePlain(bound.input, partial, value));
      return;
    }
    worker.countWork();
    Entrance entrance = requireNonNull(entrance(number, partial));
    if (!prefetcher.isGathering()) {
      apply(entrance, key, value, stamp);
      return;
    }
    if (prefetcher.isEmpty()) {
      prefetcher.begin(number, partial ? bound.partialWeigher : bound.recordWeigher, value);
    }
    prefetcher.add(entrance, key, value, stamp);
  }

  /**
   * Lets the operator catch up with its records and watermarks.
   *
   * @return whether it has finished all that is due
   */
  public boolean advance(boolean sealing) {
    try {
      prefetcher.applyWaiting();
      operator.endOfBatch();
      boolean finished = (sequencer == null || catchUp(sequencer)) && operator.advance();
      if (sealing) {
        operator.flush();
      }
      // Results that are held back until a seal belong to the time before this clock.
      if (finished && sequencer != null && (sealing || !worker.cache().hasUnsealed())) {
        Operator.Arrival oldest = operator.oldestUnfinished();
        outputClock = oldest == null ? sequencer.clock() : oldest.clock();
      }
      outputWatermark = Math.max(outputWatermark, operator.outputWatermark());
      return finished;
    } catch (Throwable e) {
      throw OperatorFailure.of(label, null, e);
    }
  }

  /** Lets the operator delete its expired rows. Says whether it has finished. */
  public boolean expire() {
    try {
      // What an earlier operator's expiry has sent must take effect before any input.
      prefetcher.applyWaiting();
      return sequencer == null || catchUp(sequencer);
    } catch (Throwable e) {
      throw OperatorFailure.of(label, null, e);
    }
  }

  /** A drain puts expiry off, since tombstones would refill the exchanges. */
  private boolean catchUp(Sequencer records) {
    boolean finished = records.catchUp();
    operator.endOfBatch();
    return finished && (worker.isDraining() || operator.expire());
  }

  /** Takes the lowest write time that its senders promise. Says whether that makes anything due. */
  public boolean raiseClock(long lowest, long lowestOfTables) {
    prefetcher.applyWaiting();
    return guarded(() -> requireNonNull(sequencer).raiseClock(lowest, lowestOfTables));
  }

  /** Whether records wait in it for the clock. */
  public boolean holdsRecords() {
    return sequencer != null && guarded(sequencer::holdsRecords);
  }

  public boolean awaitsClock() {
    return sequencer != null && guarded(sequencer::awaitsClock);
  }

  /** For a question that may read the operator's state, and so find it damaged. */
  private boolean guarded(BooleanSupplier question) {
    try {
      return question.getAsBoolean();
    } catch (CorruptDataException e) {
      throw OperatorFailure.of(label, null, e);
    }
  }

  /** It has emitted all that came of input that was written before this. */
  public long outputClock() {
    return outputClock;
  }

  /** Takes the lowest of an input's senders' watermarks. Says whether its watermark moved. */
  public boolean raiseWatermark(int number, long lowestWatermark) {
    StoredLong watermark = inputs[number].watermark;
    if (inputs[number].input.startsTime()
        || lowestWatermark == Watermarks.NO_INPUT
        || lowestWatermark <= watermark.get()) {
      return false;
    }
    // Records that came before the watermark must not see it.
    prefetcher.applyWaiting();
    long admitted = sequencer == null ? lowestWatermark : sequencer.admit(number, lowestWatermark);
    boolean moves = admitted > watermark.get();
    if (moves) {
      watermark.set(admitted);
    }
    return moves;
  }

  public Operator operator() {
    return operator;
  }

  SenderWatermarks senders(int number) {
    return inputs[number].senders;
  }

  SenderWatermarks clocks(int number) {
    return inputs[number].clocks;
  }

  int numberOf(Entrance entrance) {
    return boundOf(entrance.input()).planned.number();
  }

  @Nullable Entrance entrance(int number, boolean partial) {
    return partial ? inputs[number].partials : inputs[number].records;
  }

  public long outputWatermark() {
    return outputWatermark;
  }

  private void apply(Entrance entrance, Key key, @Nullable Object value, Stamp stamp) {
    try {
      headroom.require();
      if (sequencer == null) {
        OutOfLine.call(entrance.port(), key, value, stamp);
      } else {
        sequencer.offer(entrance, key, value, stamp);
      }
    } catch (Throwable e) {
      throw OperatorFailure.in(Work.onInput(label, key, stamp), stamp, e);
    }
  }

  @Override
  public <V> void bind(Input<V> input, Port<V> port) {
    boundOf(input).records = new Entrance(input, guard.around(erase(port), input, false));
  }

  @Override
  public <A> void bindPartials(Input.Partials<?, A> partials, Port<A> port) {
    for (BoundInput bound : inputs) {
      if (partials.equals(bound.input.partials())) {
        bound.partials = new Entrance(bound.input, guard.around(erase(port), bound.input, true));
      }
    }
  }

  /** Safe because a port is given only what its own input's sender or codec made. */
  @SuppressWarnings("unchecked")
  private static Port<Object> erase(Port<?> port) {
    return (Port<Object>) port;
  }

  private BoundInput boundOf(Input<?> input) {
    for (BoundInput bound : inputs) {
      if (bound.input == input) {
        return bound;
      }
    }
    throw new IllegalArgumentException("not an input of " + label);
  }

  @Override
  public Headroom headroom() {
    return headroom;
  }

  @Override
  public Store store() {
    return store;
  }

  @Override
  public long watermark(Input<?> input) {
    return boundOf(input).watermark.get();
  }

  @Override
  public long watermark() {
    long lowest = Long.MAX_VALUE;
    for (BoundInput bound : inputs) {
      lowest = Math.min(lowest, bound.watermark.get());
    }
    return lowest;
  }

  @Override
  public <V> byte[] encode(Input<V> input, V value, Stamp stamp) {
    return requireNonNull(Payload.encode(boundOf(input).planned, value, stamp));
  }

  @Override
  public boolean owns(Key key) {
    return key.partition(worker.deployment().width()) == task;
  }

  @Override
  public void afterCommit(Runnable action) {
    worker.counts().afterCommit.add(action);
  }

  @Override
  public Stamp stampAt(long time) {
    return new Stamp(time, outputWatermark, null);
  }

  @Override
  public boolean isSuspect(Key key) {
    return worker.blame().isSuspect(key) || guard.isAuditing();
  }

  @Override
  public void fail(Key key, Stamp stamp, Supplier<byte @Nullable []> value, Throwable cause) {
    if (!worker.deadLetters().takeFailure(label, stamp, key.bytes(), value, cause)) {
      throw OperatorFailure.in(new Work(label, key, "a result", stamp.time()), stamp, cause);
    }
  }

  @Override
  public void perform(
      Key key, String what, Stamp stamp, Supplier<Stream<byte[]>> values, Runnable work) {
    guard.run(new Work(label, key, what, stamp.time()), stamp, values, false, work);
  }

  @Override
  public boolean isWatched() {
    return guard.watches;
  }

  @Override
  public boolean takeIfBlamed(Key key, Stamp stamp, byte @Nullable [] value) {
    return worker.deadLetters().takeIfBlamed(label, stamp.origin(), key.bytes(), value);
  }

  @Override
  public boolean mustHoldNothing() {
    return worker.successors().wouldIgnore(name);
  }

  @Override
  public boolean isDraining() {
    return worker.isDraining();
  }

  @Override
  public long nowMillis() {
    return worker.nowMillis();
  }

  @Override
  public long writeTime(long time) {
    return requireNonNull(sequencer).writeTime(time);
  }

  @Override
  public long watermarkAt(Stamp stamp) {
    return requireNonNull(sequencer).watermarkAt(stamp);
  }

  @Override
  public long clock() {
    return sequencer == null ? Watermarks.UNKNOWN : sequencer.clock();
  }

  @Override
  public void countBehind(long millis) {
    worker.deadLetters().countBehind(label, millis);
  }

  @Override
  public boolean shouldYield() {
    if (worker.shouldYield()) {
      return true;
    }
    worker.countWork();
    return false;
  }

  @Override
  public <V> GlobalRows<V> globalRows(SourceSpec<?, V> source) {
    return worker.globalRows(source);
  }

  @Override
  public void countLate() {
    worker.countLate();
  }

  @Override
  public boolean isContinuous() {
    return worker.isContinuous();
  }

  @Override
  public Calls calls() {
    return worker.calls();
  }
}
