package io.millrace.internal.operator;

import io.millrace.state.internal.Entries;
import io.millrace.state.internal.Key;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A list that is too large for the heap, and is read from a store each time. Reading it in order
 * costs one step for each item, and a jump up to {@link #MARK_STRIDE}. The task's worker owns it.
 */
final class StoredValues<T> extends AbstractList<T> {
  private static final int MARK_STRIDE = 256;

  private final Function<Key, Entries<byte[]>> scanFrom;
  private final Function<Entries<byte[]>, @Nullable T> read;
  private final BooleanSupplier isValid;

  /** The key of each item whose index is a multiple of the stride. */
  private final List<Key> marks = new ArrayList<>();

  private Entries<byte[]> cursor;

  /** The index of the item that the cursor gives next. */
  private int position;

  private int size;

  /**
   * Makes the list, by reading it once.
   *
   * @param scanFrom gives the list's entries from a key on
   * @param read gives an entry's item, or null to leave it out
   * @param isValid whether the store is still as it was
   */
  StoredValues(
      Key first,
      Function<Key, Entries<byte[]>> scanFrom,
      Function<Entries<byte[]>, @Nullable T> read,
      BooleanSupplier isValid) {
    this.scanFrom = scanFrom;
    this.read = read;
    this.isValid = isValid;
    for (cursor = scanFrom.apply(first); cursor.next(); ) {
      if (read.apply(cursor) != null && size++ % MARK_STRIDE == 0) {
        marks.add(cursor.key());
      }
    }
    position = size;
  }

  @Override
  public T get(int index) {
    Objects.checkIndex(index, size);
    if (!isValid.getAsBoolean()) {
      throw refusal("kept beyond its call");
    }
    if (index < position || index - position > MARK_STRIDE) {
      cursor = scanFrom.apply(marks.get(index / MARK_STRIDE));
      position = index - index % MARK_STRIDE;
    }
    while (cursor.next()) {
      T item = read.apply(cursor);
      if (item != null && position++ == index) {
        return item;
      }
    }
    throw new IllegalStateException("a batch changed while it was read");
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public T set(int index, T item) {
    throw refusal("changed");
  }

  @Override
  public void add(int index, T item) {
    throw refusal("changed");
  }

  @Override
  public T remove(int index) {
    throw refusal("changed");
  }

  private static RuntimeException refusal(String use) {
    return new OperatorFailure.Refused(
        "a batch's values take over an eighth of the heap, so their list is read from disk, and cannot be %s. Copy what you need of it, shorten the interval, or raise -Xmx"
            .formatted(use));
  }
}
