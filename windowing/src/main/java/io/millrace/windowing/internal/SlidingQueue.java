package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One key's queue of accumulators, whose total takes a constant number of merges on average, and no
 * subtraction. The task's worker owns it. Its items are numbered, and lie elsewhere.
 *
 * <p>Items before {@code frontEnd} have been replaced by their total with all later ones up to
 * there, and {@code back} is the total of the rest, so the first item and {@code back} make the
 * whole. When the front runs out, all items become the front, from the last to the first.
 */
final class SlidingQueue<A> {
  /** Where the items lie. */
  interface Items<A> {
    Span<A> get(long number);

    /** Null removes it. */
    void set(long number, @Nullable Span<A> item);

    static <A> Items<A> of(StateMap<Span<A>> map, Key key) {
      return new Items<>() {
        @Override
        public Span<A> get(long number) {
          return requireNonNull(map.get(NumberedKeys.of(key, number)));
        }

        @Override
        public void set(long number, @Nullable Span<A> item) {
          if (item == null) {
            map.delete(NumberedKeys.of(key, number));
          } else {
            map.put(NumberedKeys.of(key, number), item);
          }
        }
      };
    }
  }

  private final WindowSetup<?, A> setup;
  private long first;

  /** The front has been built down to this item. */
  private long built;

  private long frontEnd;
  private long end;
  private @Nullable Span<A> back;

  SlidingQueue(WindowSetup<?, A> setup) {
    this.setup = setup;
  }

  static <A> SlidingQueue<A> read(ByteReader in, WindowSetup<?, A> setup) {
    SlidingQueue<A> queue = new SlidingQueue<>(setup);
    queue.first = in.readUnsigned();
    queue.built = in.readUnsigned();
    queue.frontEnd = in.readUnsigned();
    queue.end = in.readUnsigned();
    queue.back = Span.readNullable(in, setup.codec());
    return queue;
  }

  void write(ByteWriter out) {
    out.writeUnsigned(first).writeUnsigned(built).writeUnsigned(frontEnd).writeUnsigned(end);
    Span.writeNullable(out, back, setup.codec());
  }

  boolean isEmpty() {
    return first == end;
  }

  /** Adds an item, which is kept and never changed. */
  void add(Items<A> items, Span<A> item) {
    items.set(end++, item);
    if (!setup.recipe().keepsValues()) {
      back = absorb(back, item);
    }
  }

  /** Removes the items with lower numbers. */
  void removeBefore(Items<A> items, long number) {
    while (first < number) {
      items.set(first++, null);
    }
  }

  /**
   * Removes the items that start earlier, and says whether it finished before it had to yield. They
   * must have been added in the order of starts.
   */
  boolean removeStartingBefore(Items<A> items, long start, BooleanSupplier shouldYield) {
    for (long from = first; !isEmpty() && items.get(first).start() < start; ) {
      if (first > from && shouldYield.getAsBoolean()) {
        return false;
      }
      items.set(first++, null);
    }
    return true;
  }

  /** The total of a queue that is not empty, only lent. Null if it yielded: then ask again. */
  @Nullable Span<A> total(Items<A> items, BooleanSupplier shouldYield) {
    if (setup.recipe().keepsValues()) {
      // Totals of lists of values, one for each item, would take quadratic room.
      Span<A> total = null;
      for (long number = first; number < end; number++) {
        total = absorb(total, items.get(number));
      }
      return total;
    }
    if (first >= frontEnd) {
      frontEnd = end;
      built = end - 1;
      back = null;
    }
    while (built > first) {
      items.set(built - 1, merged(items.get(built - 1), items.get(built)));
      built--;
      if (shouldYield.getAsBoolean()) {
        return null;
      }
    }
    return back == null ? items.get(first) : merged(items.get(first), back);
  }

  private Span<A> merged(Span<A> earlier, Span<A> later) {
    return absorb(absorb(null, earlier), later);
  }

  private Span<A> absorb(@Nullable Span<A> earlier, Span<A> later) {
    A total = setup.absorb(earlier == null ? null : earlier.value(), later.value());
    return (earlier == null ? later : earlier).covering(later.start(), later.end(), total);
  }
}
