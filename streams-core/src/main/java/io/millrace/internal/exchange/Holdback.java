package io.millrace.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.joins.internal.LayoutCodec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Records that wait in an operator's store until some time has been reached, and come out in the
 * order of those times. The task's worker owns it.
 *
 * <p>A <em>lane</em> is the records of one key that must keep their order. One that waits for less
 * than those in front of it takes them along, so no record ever waits longer than it asked to.
 */
final class Holdback {

  /** How many map numbers it takes. */
  static final int MAPS = 3;

  /**
   * A record, as it would go through an exchange.
   *
   * @param format the hash of its codec's format
   */
  record Held(ExchangeEntry entry, long written, int format, long until) {}

  /** The last record of a lane. */
  private record Tail(long until, long number) {}

  private final StateMap<Held> bySlot;
  private final Timers queue;
  private final StateMap<Tail> tails;
  private long latest = Long.MIN_VALUE;

  Holdback(Store store, int firstMap, int inputs) {
    this.bySlot =
        store.map(
            firstMap,
            new LayoutCodec<>(
                "a waiting record",
                true,
                (held, out) ->
                    held.entry()
                        .write(
                            out.writeSigned(held.written())
                                .writeSigned(held.format())
                                .writeSigned(held.written() - held.until())),
                in -> {
                  long written = in.readSigned();
                  int format = (int) in.readSigned();
                  long until = written - in.readSigned();
                  return new Held(ExchangeEntry.read(in, inputs), written, format, until);
                }),
            Placement.KEY_FIRST);
    this.queue =
        store.timers(firstMap + 1, slot -> Key.of(new ByteReader(slot.bytes()).readBytes()));
    this.tails =
        store.map(
            firstMap + 2,
            new LayoutCodec<>(
                "the last waiting record",
                true,
                (tail, out) -> out.writeSigned(tail.until()).writeUnsigned(tail.number()),
                in -> new Tail(in.readSigned(), in.readUnsigned())),
            Placement.KEY_FIRST);
    if (!isEmpty()) {
      for (StateCursor<Tail> cursor = tails.scan(Key.EMPTY, null); cursor.next(); ) {
        latest = Math.max(latest, cursor.value().until());
      }
    }
  }

  /** The lane of a key's records that came one way. */
  static Key lane(Key key, long way) {
    return new ByteWriter().writeBytes(key.bytes()).writeSigned(way).toKey();
  }

  boolean isEmpty() {
    return earliest() == Timers.NONE;
  }

  /** The time that the first record waits for. */
  long earliest() {
    return queue.earliest();
  }

  /** No record waits for a later time than this. */
  long latest() {
    return latest;
  }

  /** The time that a lane's last record waits for, or the least of all if it has none. */
  long untilOf(Key lane) {
    Tail tail = tails.get(lane);
    return tail == null ? Long.MIN_VALUE : tail.until();
  }

  boolean has(Key lane) {
    return tails.get(lane) != null;
  }

  void add(Key lane, Held held) {
    Tail before = tails.get(lane);
    long number = before == null ? 0 : before.number() + 1;
    if (before != null && before.until() > held.until()) {
      takeAlong(lane, before.number(), held.until());
    }
    tails.put(lane, new Tail(held.until(), number));
    put(slotOf(lane, number), held);
    latest = Math.max(latest, held.until());
  }

  /** Gives out the records that wait for this time or an earlier one. Says whether it finished. */
  boolean release(LongSupplier time, BooleanSupplier shouldYield, Consumer<Held> taker) {
    for (Timers.Timer due; (due = queue.poll(time.getAsLong())) != null; ) {
      Key slot = due.key();
      Held held = requireNonNull(bySlot.get(slot));
      bySlot.delete(slot);
      Key lane = Key.of(Arrays.copyOf(slot.bytes(), slot.bytes().length - Long.BYTES));
      if (slotOf(lane, requireNonNull(tails.get(lane)).number()).equals(slot)) {
        tails.delete(lane);
      }
      taker.accept(held);
      if (shouldYield.getAsBoolean()) {
        return earliest() > time.getAsLong();
      }
    }
    return true;
  }

  private void takeAlong(Key lane, long last, long until) {
    for (long number = last; number >= 0; number--) {
      Key slot = slotOf(lane, number);
      Held held = bySlot.get(slot);
      if (held == null || held.until() <= until) {
        return;
      }
      queue.remove(held.until(), slot);
      put(slot, new Held(held.entry(), held.written(), held.format(), until));
    }
  }

  private void put(Key slot, Held held) {
    bySlot.put(slot, held);
    queue.add(held.until(), slot);
  }

  private static Key slotOf(Key lane, long number) {
    return new ByteWriter().writeRaw(lane.bytes()).writeOrdered(number).toKey();
  }
}
