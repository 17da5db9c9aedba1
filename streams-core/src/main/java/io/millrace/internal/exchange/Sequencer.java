package io.millrace.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.operator.Arrivals.Entrance;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.Operator;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Upserts;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.ConvertingCodec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.OutOfLine;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;
import io.millrace.status.MillraceException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives one task's instance of an operator its records and its deadlines in the order that they had
 * live. The task's worker owns it.
 *
 * <p>A backlog's partitions are read unevenly. A record that is read early may lie beyond a
 * deadline that a record of another partition would have put off. Neither firing the deadline nor
 * passing it is right then, so the record waits until the operator's clock, or its watermark, has
 * come as far. While the clock is close to the present, nothing waits for it, and nothing waits at
 * all if each key lies in one partition.
 *
 * <p>Events that look up a table's latest rows wait in the same way, until the table has had all
 * that was written before this task began to run.
 */
final class Sequencer {

  /** A clock that is at most this far behind counts as live. It covers the way through a commit. */
  private static final long LIVE_MILLIS = 1000;

  /** Above the maps of any operator. */
  private static final int FIRST_MAP = 240;

  private static final long NONE = Timers.NONE;

  private final OperatorHost host;
  private final Plan.PlannedOperator planned;
  private final WorkerContext worker;
  private final KeyPlacement placement;

  // Null in an operator that only passes write time on.
  private final @Nullable Holdback byClock;
  private final @Nullable Holdback byWatermark;

  /** For each input, a watermark that holds once the records that wait up to some time are out. */
  private final long[] deferred;

  private final long[] deferredUntil;

  private final long startMillis;
  private boolean awaitsTables;

  /** All input that was written before this has arrived. */
  private long arrived = Watermarks.UNKNOWN;

  /** And the operator has had all that was written before this. */
  private long clock = Watermarks.UNKNOWN;

  private long latestWritten = Watermarks.UNKNOWN;

  /** The write time of the record that the operator is taking, while it is. */
  private long current = Watermarks.UNKNOWN;

  Sequencer(OperatorHost host, Exchange exchange, Store store, WorkerContext worker) {
    this.host = host;
    this.planned = exchange.planned();
    this.worker = worker;
    this.placement = exchange.placement();
    int inputs = planned.inputs().size();
    boolean holds = planned.node().spec().usesClock();
    this.byClock = holds ? new Holdback(store, FIRST_MAP, inputs) : null;
    this.byWatermark = holds ? new Holdback(store, FIRST_MAP + Holdback.MAPS, inputs) : null;
    this.deferred = new long[inputs];
    this.deferredUntil = new long[inputs];
    Arrays.fill(deferredUntil, NONE);
    this.startMillis = worker.nowMillis();
    // Until a table has loaded for the first time, the join itself holds its events.
    this.awaitsTables =
        planned.inputs().stream()
            .map(input -> input.edge().input())
            .anyMatch(input -> input.awaitsLoad() && host.watermark(input) != Watermarks.UNKNOWN);
  }

  void offer(Entrance entrance, Key key, @Nullable Object value, Stamp stamp) {
    long written = worker.writeTimeOf(stamp);
    latestWritten = Math.max(latestWritten, written);
    placement.received(key, stamp);
    if (byClock != null
        && !entrance.input().awaitsLoad()
        && ((awaitsTables && !host.mustHoldNothing())
            || wouldOvertake(byClock, entrance, key, stamp)
            || (written > clock && !mayIgnoreClock() && host.operator().awaitsClock(written)))) {
      hold(byClock, written, entrance, key, value, stamp, written);
    } else {
      offerByWatermark(entrance, key, value, stamp, written);
    }
  }

  /** Lets go what has waited long enough, and moves the clock. Says whether it has finished. */
  boolean catchUp() {
    // What the watermark has already made due is in front of all that the clock lets go.
    if (byClock != null
        && !(releaseByWatermark()
            && byClock.release(
                () -> releasableBy(byClock),
                worker::shouldYield,
                held -> resume(held, held.until(), this::offerByWatermark))
            && releaseByWatermark())) {
      return false;
    }
    clock = awaitsTables ? clock : arrived;
    return true;
  }

  private boolean releaseByWatermark() {
    return requireNonNull(byWatermark)
        .release(
            host::watermark,
            worker::shouldYield,
            held -> resume(held, held.written(), this::enter));
  }

  /** Takes the lowest write time that its senders promise. Says whether that makes anything due. */
  boolean raiseClock(long lowest, long lowestOfTables) {
    boolean moved = lowest > arrived;
    arrived = Math.max(arrived, lowest);
    if (awaitsTables) {
      awaitsTables = lowestOfTables < Math.min(startMillis, worker.latestWriteTime());
      return !awaitsTables;
    }
    return moved
        && byClock != null
        && Math.min(byClock.earliest(), host.operator().nextDeadline()) <= arrived;
  }

  /** Whether something is due but for the clock, or records would soon have to wait for it. */
  boolean awaitsClock() {
    if (byClock == null) {
      return false;
    }
    long deadline = host.operator().nextDeadline();
    return awaitsTables
        || !byClock.isEmpty()
        || (deadline > arrived && deadline <= worker.latestWriteTime())
        || (latestWritten > arrived + LIVE_MILLIS / 4
            && (deadline != NONE || host.operator().awaitsClock(latestWritten)));
  }

  /** The part of a promised watermark that overtakes no record that waits for the clock. */
  long admit(int input, long watermark) {
    if (byClock == null || byClock.isEmpty()) {
      deferredUntil[input] = NONE;
      return watermark;
    }
    if (deferredUntil[input] == NONE) {
      deferred[input] = watermark;
      deferredUntil[input] = byClock.latest();
    }
    if (byClock.earliest() <= deferredUntil[input]) {
      return Watermarks.UNKNOWN;
    }
    deferredUntil[input] = NONE;
    return Math.min(watermark, deferred[input]);
  }

  /** The watermark that holds for the key of a record that the operator is taking. */
  long watermarkAt(Stamp stamp) {
    if (placement.isOneToAKey()) {
      return stamp.watermark();
    }
    // A record that has been taken along is ahead of one that still waits, and that may be older.
    return Math.min(
        Math.min(stamp.watermark(), host.watermark()), requireNonNull(byWatermark).earliest());
  }

  boolean holdsRecords() {
    return byClock != null && !byClock.isEmpty();
  }

  long clock() {
    return clock;
  }

  /** That of the record that the operator is taking, or else an estimate for this event time. */
  long writeTime(long time) {
    return current != Watermarks.UNKNOWN ? current : Math.max(clock, worker.writeTimeNear(time));
  }

  /**
   * The write time up to which records need wait no longer. Each record that goes can change it.
   */
  private long releasableBy(Holdback waiting) {
    if (waiting.isEmpty() || (awaitsTables && !host.mustHoldNothing())) {
      return Watermarks.UNKNOWN;
    }
    Operator operator = host.operator();
    boolean waits =
        !mayIgnoreClock()
            && (operator.awaitsClock(waiting.earliest()) || operator.awaitsClock(waiting.latest()));
    return waits ? arrived : Watermarks.TIME_LIMIT;
  }

  private boolean mayIgnoreClock() {
    return placement.isOneToAKey()
        || arrived >= worker.latestWriteTime() - LIVE_MILLIS
        || host.mustHoldNothing();
  }

  private void offerByWatermark(
      Entrance entrance, Key key, @Nullable Object value, Stamp stamp, long written) {
    if (byWatermark != null
        && (wouldOvertake(byWatermark, entrance, key, stamp)
            || (!placement.isOneToAKey()
                && !host.mustHoldNothing()
                && host.operator().awaitsWatermark(key, stamp.watermark())))) {
      // It can wait for those in front of it until the watermark would pass its own time.
      long inFront = byWatermark.untilOf(laneOf(byWatermark, entrance, key, stamp));
      hold(
          byWatermark,
          Math.max(stamp.watermark(), Math.min(inFront, stamp.time())),
          entrance,
          key,
          value,
          stamp,
          written);
    } else {
      enter(entrance, key, value, stamp, written);
    }
  }

  private void enter(
      Entrance entrance, Key key, @Nullable Object value, Stamp stamp, long written) {
    current = Math.max(written, clock);
    worker.noteWriteTime(current);
    try {
      OutOfLine.call(entrance.port(), key, value, stamp);
    } catch (Throwable e) {
      throw OperatorFailure.in(
          OperatorFailure.Work.onInput(planned.node().label(), key, stamp), stamp, e);
    }
    current = Watermarks.UNKNOWN;
  }

  private boolean wouldOvertake(Holdback waiting, Entrance entrance, Key key, Stamp stamp) {
    return !waiting.isEmpty() && waiting.has(laneOf(waiting, entrance, key, stamp));
  }

  /**
   * A source's records have an order within each partition, and an operator's results among them
   * all.
   */
  private Key laneOf(Holdback waiting, Entrance entrance, Key key, Stamp stamp) {
    boolean fromSources = planned.inputs().get(host.numberOf(entrance)).operators().isEmpty();
    boolean inWriteOrder = waiting.equals(byWatermark) && host.operator().keepsOrderOfKeys();
    return Holdback.lane(
        key, Upserts.partitionOf(fromSources && !inWriteOrder ? stamp.partition() : null));
  }

  private void hold(
      Holdback waiting,
      long until,
      Entrance entrance,
      Key key,
      @Nullable Object value,
      Stamp stamp,
      long written) {
    int number = host.numberOf(entrance);
    boolean partial = entrance.equals(host.entrance(number, true));
    Input<?> input = entrance.input();
    byte[] bytes =
        partial
            ? Payload.encode(input, true, value)
            : Payload.encode(planned.inputs().get(number), value, stamp);
    ExchangeEntry entry =
        new ExchangeEntry(number, partial, key.bytes(), bytes, stamp.withoutContent());
    waiting.add(
        laneOf(waiting, entrance, key, stamp),
        new Holdback.Held(entry, written, formatOf(input, partial), until));
  }

  @FunctionalInterface
  private interface Next {
    void take(Entrance entrance, Key key, @Nullable Object value, Stamp stamp, long written);
  }

  private void resume(Holdback.Held held, long written, Next next) {
    ExchangeEntry entry = held.entry();
    Input<?> input = planned.inputs().get(entry.input()).edge().input();
    Codec<?> codec = Payload.codec(input, entry.partial());
    if (held.format() != formatOf(input, entry.partial())
        && (codec == null || !ConvertingCodec.isIn(codec))) {
      throw new MillraceException(
          planned.node().label()
              + " holds records that wait for a timer, and that were written with another codec. Give the new codec convertedFrom(...), or run the earlier version until time has moved on");
    }
    if (!worker
        .deadLetters()
        .takeIfBlamed(planned.node().label(), entry.stamp().origin(), entry.key(), entry.value())) {
      worker.countWork();
      next.take(
          requireNonNull(host.entrance(entry.input(), entry.partial())),
          Key.of(entry.key()),
          Payload.decode(input, entry),
          entry.stamp(),
          written);
    }
  }

  private static int formatOf(Input<?> input, boolean partial) {
    Codec<?> codec = Payload.codec(input, partial);
    return codec == null ? 0 : codec.withoutConversion().format().hashCode();
  }
}
