package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.joins.internal.Packed;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A processor's timers on one clock. A key's timers are stored together, and the key stands in a
 * queue once, no later than the first of them. Putting a timeout off, which most records do, so
 * leaves the queue alone: a key that comes up too early goes back in.
 */
final class NamedTimers {
  /** They are logged together, so this bounds what one change costs. */
  static final int MAX_PER_KEY = 1000;

  /** A timer that is set, and the event time of what it emits. */
  record Pending(String name, long time, long eventTime) {}

  /** Gets the timers that are due. */
  @FunctionalInterface
  interface Action {
    void fire(Key key, Pending timer);
  }

  /** A key's place in the queue, and its timers by time, then by when they were set. */
  private static final class OfKey {
    final List<Pending> timers = new ArrayList<>(1);
    long queuedAt = Timers.NONE;

    void write(ByteWriter out) {
      out.writeSigned(queuedAt);
      for (Pending timer : timers) {
        out.writeString(timer.name())
            .writeSigned(timer.time() - queuedAt)
            .writeSigned(timer.time() - timer.eventTime());
      }
    }

    static OfKey read(ByteReader in) {
      OfKey all = new OfKey();
      all.queuedAt = in.readSigned();
      while (in.hasMore()) {
        String name = in.readString();
        long time = all.queuedAt + in.readSigned();
        all.timers.add(new Pending(name, time, time - in.readSigned()));
      }
      return all;
    }
  }

  private final StateMap<OfKey> byKey;
  private final Timers queue;
  private final Action action;

  /** Uses the map of this number and the next. */
  NamedTimers(Store store, int firstMap, Action action) {
    this.byKey =
        store.map(firstMap, new Packed<>("a key's timers", false, OfKey::write, OfKey::read));
    this.queue = store.timers(firstMap + 1);
    this.action = action;
  }

  StateMap<?> byRecordKey() {
    return byKey;
  }

  void set(Key key, Pending timer) {
    Cell<OfKey> cell = byKey.cell(key);
    OfKey all = Objects.requireNonNullElseGet(cell.value(), OfKey::new);
    all.timers.removeIf(other -> other.name().equals(timer.name()));
    if (all.timers.size() == MAX_PER_KEY) {
      throw new OperatorFailure.Refused(
          "a key may have "
              + MAX_PER_KEY
              + " timers on each clock. Keep the times in a state, and set a timer for the earliest");
    }
    int at = all.timers.size();
    while (at > 0 && all.timers.get(at - 1).time() > timer.time()) {
      at--;
    }
    all.timers.add(at, timer);
    if (timer.time() < all.queuedAt) {
      requeue(key, all, timer.time());
    }
    byKey.set(cell, all);
  }

  void cancel(Key key, String name) {
    OfKey all = queue.earliest() == Timers.NONE ? null : byKey.get(key);
    if (all != null && all.timers.removeIf(timer -> timer.name().equals(name))) {
      save(key, all);
    }
  }

  /** Fires one key's timers that lie before a time. */
  void fireBefore(Key key, long time) {
    for (OfKey all; (all = byKey.get(key)) != null && all.timers.get(0).time() < time; ) {
      fireFirst(key, all);
    }
  }

  /** Fires all keys' timers up to a time, in their order, and says whether it got through them. */
  boolean fireUpTo(long time, TaskContext task) {
    for (Timers.Timer due; (due = queue.poll(time)) != null; ) {
      OfKey all = requireNonNull(byKey.get(due.key()));
      boolean onTime = all.timers.get(0).time() == due.time();
      int next = onTime ? 1 : 0;
      all.queuedAt = Timers.NONE;
      if (next < all.timers.size()) {
        requeue(due.key(), all, all.timers.get(next).time());
      }
      if (onTime) {
        fireFirst(due.key(), all);
      } else {
        save(due.key(), all);
      }
      if (task.shouldYield()) {
        return false;
      }
    }
    return true;
  }

  private void fireFirst(Key key, OfKey all) {
    Pending timer = all.timers.remove(0);
    save(key, all);
    action.fire(key, timer);
  }

  private void save(Key key, OfKey all) {
    if (all.timers.isEmpty()) {
      requeue(key, all, Timers.NONE);
      byKey.delete(key);
    } else {
      byKey.put(key, all);
    }
  }

  private void requeue(Key key, OfKey all, long time) {
    if (all.queuedAt != Timers.NONE) {
      queue.remove(all.queuedAt, key);
    }
    all.queuedAt = time;
    if (time != Timers.NONE) {
      queue.add(time, key);
    }
  }
}
