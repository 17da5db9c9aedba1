package io.millrace.internal.operator;

import io.millrace.joins.internal.LayoutCodec;
import io.millrace.process.ListState;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * List state: numbered items under the record key, and the range of numbers that is in use.
 *
 * <p>No item outside that range is read. So clearing a long list deletes only its range, and leaves
 * the items to the sweep, which can yield. An item with a deadline cannot be left, since that
 * deadline would take the item that has its number next.
 */
final class ListsOfKeys<T> implements StateOfKeys {
  private record Range(long first, long end) {
    boolean has(long number) {
      return number >= first && number < end;
    }
  }

  private static final int MAX_CLEARED_AT_ONCE = 1024;
  private static final Range EMPTY = new Range(0, 0);
  private static final Codec<Range> RANGE =
      new LayoutCodec<>(
          "a list's range",
          true,
          (range, out) -> out.writeUnsigned(range.first()).writeUnsigned(range.end()),
          in -> new Range(in.readUnsigned(), in.readUnsigned()));

  private final StateItems<T> items;
  private final StateMap<Range> ranges;

  private final TaskContext task;

  /** The numbers that cleared lists may still have items under. Null if items have deadlines. */
  private final @Nullable StateMap<Range> cleared;

  private boolean mayHaveCleared = true;

  ListsOfKeys(StateItems<T> items, OperatorContext context, int firstMap) {
    this.items = items;
    this.task = context;
    this.ranges = context.store().map(firstMap + StateItems.MAPS, RANGE);
    // It takes a number that deadlines would have.
    this.cleared = items.expires() ? null : context.store().map(firstMap + 1, RANGE);
  }

  @Override
  public ListState<T> handle(Scope scope) {
    return new ListState<>() {
      @Override
      public void add(T item) {
        Key key = scope.key();
        Range range = stored(key);
        items.put(itemKey(key, range.end()), item);
        ranges.put(key, new Range(range.first(), range.end() + 1));
      }

      @Override
      public long size() {
        Range range = live(scope.key());
        return range.end() - range.first();
      }

      @Override
      public T get(long index) {
        Range range = live(scope.key());
        Objects.checkIndex(index, range.end() - range.first());
        return items.require(itemKey(scope.key(), range.first() + index));
      }

      @Override
      public Optional<T> removeFirst() {
        Key key = scope.key();
        Range range = live(key);
        if (range.equals(EMPTY)) {
          return Optional.empty();
        }
        T first = items.require(itemKey(key, range.first()));
        removeBefore(key, range.first() + 1);
        return Optional.of(first);
      }

      @Override
      public void clear() {
        Key key = scope.key();
        Range range = stored(key);
        if (cleared == null || range.end() - range.first() <= MAX_CLEARED_AT_ONCE) {
          removeBefore(key, Long.MAX_VALUE);
          return;
        }
        Range earlier = Objects.requireNonNullElse(cleared.get(key), range);
        cleared.put(
            key,
            new Range(
                Math.min(earlier.first(), range.first()), Math.max(earlier.end(), range.end())));
        mayHaveCleared = true;
        ranges.delete(key);
      }

      @Override
      public Iterator<T> iterator() {
        Range range = live(scope.key());
        return new Iterator<>() {
          private long number = range.first();
          private @Nullable T next;

          @Override
          public boolean hasNext() {
            while (next == null && number < range.end()) {
              // The list may have been cleared meanwhile.
              next =
                  mayHaveCleared && !stored(scope.key()).has(number)
                      ? null
                      : items.get(itemKey(scope.key(), number));
              number++;
            }
            return next != null;
          }

          @Override
          public T next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            T item = Objects.requireNonNull(next);
            next = null;
            return item;
          }
        };
      }
    };
  }

  @Override
  public boolean sweep() {
    if (cleared != null) {
      return !mayHaveCleared || sweep(cleared);
    }
    return items.sweep(
        item ->
            removeBefore(
                Slots.ownerOf(item), new ByteReader(item.bytes()).skipBytes().readOrdered() + 1));
  }

  private boolean sweep(StateMap<Range> left) {
    for (StateCursor<Range> cursor = left.scan(Key.EMPTY, null); cursor.next(); ) {
      Key key = cursor.key();
      Range old = cursor.value();
      Range inUse = stored(key);
      for (long number = old.first(); number < old.end(); number++) {
        if (!inUse.has(number)) {
          items.remove(itemKey(key, number));
        }
        if (task.shouldYield()) {
          left.put(key, new Range(number + 1, old.end()));
          return false;
        }
      }
      left.delete(key);
    }
    mayHaveCleared = false;
    return true;
  }

  @Override
  public StateMap<?> byRecordKey() {
    return ranges;
  }

  private Range stored(Key key) {
    return Objects.requireNonNullElse(ranges.get(key), EMPTY);
  }

  /** Items expire in the order in which they were added. */
  private Range live(Key key) {
    Range range = stored(key);
    long first = range.first();
    while (items.expires() && first < range.end() && items.hasExpired(itemKey(key, first))) {
      first++;
    }
    return first == range.first() ? range : removeBefore(key, first);
  }

  private Range removeBefore(Key key, long number) {
    Range range = stored(key);
    long first = range.first();
    for (; first < Math.min(number, range.end()); first++) {
      items.remove(itemKey(key, first));
    }
    if (first == range.end()) {
      ranges.delete(key);
      return EMPTY;
    }
    Range rest = new Range(first, range.end());
    ranges.put(key, rest);
    return rest;
  }

  private static Key itemKey(Key key, long number) {
    return Slots.under(key).writeOrdered(number).toKey();
  }
}
