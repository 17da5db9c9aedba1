package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.joins.internal.LayoutCodec;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Image;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;
import java.util.Collection;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A durable due time for each of some slots: what times to live are made of.
 *
 * <p>A deadline is mostly put off, again and again. That changes one cached entry, and leaves its
 * place in the queue where it is; it is queued anew when that place comes up.
 */
final class Deadlines {
  /** What {@link #dueOf} and {@link #earliest} give when there is none. */
  static final long NONE = Timers.NONE;

  /** Takes a deadline that has been reached, and removed. */
  @FunctionalInterface
  interface Action {
    void reached(Key slot, long due, long eventTime);
  }

  record Deadline(long due, long queuedAt, long eventTime) {}

  private static final Codec<Deadline> DEADLINE =
      new LayoutCodec<>(
          "a deadline",
          true,
          (deadline, out) ->
              out.writeSigned(deadline.due())
                  .writeSigned(deadline.due() - deadline.queuedAt())
                  .writeSigned(deadline.due() - deadline.eventTime()),
          in -> {
            long due = in.readSigned();
            return new Deadline(due, due - in.readSigned(), due - in.readSigned());
          });

  private final StateMap<Deadline> bySlot;
  private final Timers queue;

  /**
   * Takes the map numbers {@code id} and the next.
   *
   * @param ownerOf gives a slot's record key
   */
  Deadlines(Store store, int id, UnaryOperator<Key> ownerOf) {
    bySlot = store.map(id, DEADLINE, Slots.placement(ownerOf));
    queue = store.timers(id + 1, ownerOf);
  }

  /** Sets or moves a deadline, and notes with it the event time of its cause. */
  void set(Key slot, long due, long eventTime) {
    Cell<Deadline> cell = bySlot.cell(slot);
    Deadline before = cell.value();
    if (before != null && before.queuedAt() <= due) {
      bySlot.set(cell, new Deadline(due, before.queuedAt(), eventTime));
      return;
    }
    if (before != null) {
      queue.remove(before.queuedAt(), slot);
    }
    bySlot.set(cell, new Deadline(due, due, eventTime));
    queue.add(due, slot);
  }

  /**
   * The same for a write, which may come after one that was made later. That one's deadline stands,
   * unless it lies beyond the latest that a write can have, as when a time to live has been cut.
   */
  void renew(Key slot, long due, long latest, long eventTime) {
    long before = dueOf(slot);
    set(slot, before <= latest ? Math.max(before, due) : due, eventTime);
  }

  @Nullable Deadline of(Key slot) {
    return bySlot.get(slot);
  }

  void cancel(Key slot) {
    Deadline before = bySlot.get(slot);
    if (before != null) {
      bySlot.delete(slot);
      queue.remove(before.queuedAt(), slot);
    }
  }

  long dueOf(Key slot) {
    Deadline deadline = bySlot.get(slot);
    return deadline == null ? NONE : deadline.due();
  }

  /** The same from committed state, in which the deadlines took this map number. */
  static long dueOf(Image image, int id, Key slot) {
    byte[] stored = image.get(id, slot);
    return stored == null ? NONE : DEADLINE.decode(stored).due();
  }

  void prefetch(Collection<Key> slots) {
    bySlot.prefetch(slots);
  }

  void takeIfDue(Key slot, long time, Action action) {
    Deadline deadline = bySlot.get(slot);
    if (deadline != null && deadline.due() <= time) {
      cancel(slot);
      action.reached(slot, deadline.due(), deadline.eventTime());
    }
  }

  /** No deadline is before this. */
  long earliest() {
    return queue.earliest();
  }

  /** Takes the head of the queue, which must not be empty. It may turn out to have been put off. */
  void takeEarliest(Action action) {
    Key slot = requireNonNull(queue.poll(NONE)).key();
    Deadline deadline = requireNonNull(bySlot.get(slot));
    if (deadline.queuedAt() < deadline.due()) {
      bySlot.put(slot, new Deadline(deadline.due(), deadline.due(), deadline.eventTime()));
      queue.add(deadline.due(), slot);
    } else {
      bySlot.delete(slot);
      action.reached(slot, deadline.due(), deadline.eventTime());
    }
  }

  /**
   * Takes all that are due at a time, in order. Says whether it finished before having to yield.
   */
  boolean takeUpTo(long time, TaskContext task, Action action) {
    while (earliest() <= time) {
      takeEarliest(action);
      if (task.shouldYield()) {
        return earliest() > time;
      }
    }
    return true;
  }
}
