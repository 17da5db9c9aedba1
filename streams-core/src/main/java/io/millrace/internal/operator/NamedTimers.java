package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.joins.internal.LayoutCodec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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

  /** One of a key's timers, linked to the next by time, then by when they were set. */
  private static final class Link {
    final String name;
    long time;
    long eventTime;
    @Nullable Link next;

    Link(String name) {
      this.name = name;
    }
  }

  /** A key's place in the queue, and the head of its chain. */
  private static final class OfKey {
    long queuedAt = Timers.NONE;
    @Nullable Link first;

    @Nullable Link unlink(String name) {
      for (Link before = null, link = first; link != null; before = link, link = link.next) {
        if (link.name.equals(name)) {
          setAfter(before, link.next);
          return link;
        }
      }
      return null;
    }

    void link(Link added) {
      Link before = null;
      int others = 0;
      for (Link link = first; link != null; link = link.next, others++) {
        before = link.time <= added.time ? link : before;
      }
      if (others == MAX_PER_KEY) {
        throw new OperatorFailure.Refused(
            "a key may have "
                + MAX_PER_KEY
                + " timers on each clock. Keep the times in a state, and set a timer for the earliest");
      }
      added.next = before == null ? first : before.next;
      setAfter(before, added);
    }

    private void setAfter(@Nullable Link before, @Nullable Link link) {
      if (before == null) {
        first = link;
      } else {
        before.next = link;
      }
    }

    void write(ByteWriter out) {
      out.writeSigned(queuedAt);
      for (Link link = first; link != null; link = link.next) {
        out.writeString(link.name)
            .writeSigned(link.time - queuedAt)
            .writeSigned(link.time - link.eventTime);
      }
    }

    static OfKey read(ByteReader in) {
      OfKey all = new OfKey();
      all.queuedAt = in.readSigned();
      for (Link last = null; in.hasMore(); ) {
        Link link = new Link(in.readString());
        link.time = all.queuedAt + in.readSigned();
        link.eventTime = link.time - in.readSigned();
        all.setAfter(last, link);
        last = link;
      }
      return all;
    }
  }

  private final StateMap<OfKey> byKey;
  private final Timers queue;
  private final Consumer<List<Key>> prefetch;
  private final Action action;

  /**
   * Uses the map of this number and the next.
   *
   * @param prefetch gets the keys whose timers are about to fire
   */
  NamedTimers(Store store, int firstMap, Consumer<List<Key>> prefetch, Action action) {
    this.byKey =
        store.map(firstMap, new LayoutCodec<>("a key's timers", false, OfKey::write, OfKey::read));
    this.queue = store.timers(firstMap + 1);
    this.prefetch = prefetch;
    this.action = action;
  }

  StateMap<?> byRecordKey() {
    return byKey;
  }

  void set(Key key, Pending timer) {
    Cell<OfKey> cell = byKey.cell(key);
    OfKey all = Objects.requireNonNullElseGet(cell.value(), OfKey::new);
    Link link = all.unlink(timer.name());
    link = link == null ? new Link(timer.name()) : link;
    link.time = timer.time();
    link.eventTime = timer.eventTime();
    all.link(link);
    if (timer.time() < all.queuedAt) {
      requeue(key, all, timer.time());
    }
    byKey.set(cell, all);
  }

  void cancel(Key key, String name) {
    OfKey all = queue.earliest() == Timers.NONE ? null : byKey.get(key);
    if (all != null && all.unlink(name) != null) {
      save(key, all);
    }
  }

  /** No timer is before this. */
  long earliest() {
    return queue.earliest();
  }

  boolean hasBefore(Key key, long time) {
    OfKey all = queue.earliest() < time ? byKey.get(key) : null;
    return all != null && all.first != null && all.first.time < time;
  }

  /**
   * Fires one key's timers that lie before a time, and says whether there were any. If so, {@link
   * #save(Key)} must follow the key's record. That mostly sets the next timer, which can then keep
   * the key's place in the queue.
   */
  boolean fireBefore(Key key, long time) {
    boolean fired = false;
    while (hasBefore(key, time)) {
      action.fire(key, takeFirst(requireNonNull(byKey.get(key))));
      fired = true;
    }
    return fired;
  }

  void save(Key key) {
    OfKey all = byKey.get(key);
    if (all != null) {
      save(key, all);
    }
  }

  /** Fires all keys' timers up to a time, in their order, and says whether it got through them. */
  boolean fireUpTo(long time, TaskContext task) {
    while (queue.earliest() <= time) {
      List<Key> next = queue.lookAhead(time);
      if (!next.isEmpty()) {
        prefetch.accept(next);
      }
      fireOrRequeue(requireNonNull(queue.poll(time)));
      if (task.shouldYield()) {
        return false;
      }
    }
    return true;
  }

  private void fireOrRequeue(Timers.Timer due) {
    OfKey all = requireNonNull(byKey.get(due.key()));
    Link first = requireNonNull(all.first);
    boolean onTime = first.time == due.time();
    Link waiting = onTime ? first.next : first;
    all.queuedAt = Timers.NONE;
    if (waiting != null) {
      requeue(due.key(), all, waiting.time);
    }
    Pending taken = onTime ? takeFirst(all) : null;
    save(due.key(), all);
    if (taken != null) {
      action.fire(due.key(), taken);
    }
  }

  private static Pending takeFirst(OfKey all) {
    Link first = requireNonNull(all.first);
    all.first = first.next;
    return new Pending(first.name, first.time, first.eventTime);
  }

  private void save(Key key, OfKey all) {
    if (all.first == null) {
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
