package io.millrace.internal.operator;

import io.millrace.joins.internal.LayoutCodec;
import io.millrace.process.ListState;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** List state: numbered items under the record key, and the range of numbers that is in use. */
final class ListsOfKeys<T> implements StateOfKeys {
  private record Range(long first, long end) {}

  private static final Range EMPTY = new Range(0, 0);
  private static final Codec<Range> RANGE =
      new LayoutCodec<>(
          "a list's range",
          true,
          (range, out) -> out.writeUnsigned(range.first()).writeUnsigned(range.end()),
          in -> new Range(in.readUnsigned(), in.readUnsigned()));

  private final StateItems<T> items;
  private final StateMap<Range> ranges;

  ListsOfKeys(StateItems<T> items, Store store, int map) {
    this.items = items;
    this.ranges = store.map(map, RANGE);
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
        removeBefore(scope.key(), Long.MAX_VALUE);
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
              next = items.get(itemKey(scope.key(), number++));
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
    return items.sweep(
        item ->
            removeBefore(
                Slots.ownerOf(item), new ByteReader(item.bytes()).skipBytes().readOrdered() + 1));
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
