package io.millrace.windowing.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The complete output mode: keeps every row, and emits them all at each flush that follows a
 * change. A flush cannot yield, so it leaves the rest of a large table to {@link #advance}. The
 * task's worker owns it.
 */
public final class CompleteRows<T> {
  private final StateMap<T> rows;
  private final Bookmark place;
  private final BiConsumer<Key, T> out;

  /** Walks over the rows still to finish: a second is owed if rows changed during the first. */
  private final StoredLong walksOwed;

  private boolean changed;

  /** Makes it. Rows are only lent to {@code out}. */
  public CompleteRows(Store store, Codec<T> codec, Placement placement, BiConsumer<Key, T> out) {
    this.rows = store.map(20, codec, placement);
    this.place = new Bookmark(store, 21, Placement.UNFINISHED);
    this.walksOwed = store.number("walks-owed", 0);
    this.out = out;
  }

  /** Keeps the row, or for null, deletes it. */
  public void set(Key key, @Nullable T row) {
    changed = true;
    if (row == null) {
      rows.delete(key);
    } else {
      rows.put(key, row);
    }
  }

  public boolean hasUnsent() {
    return changed || walksOwed.get() > 0;
  }

  public void flush() {
    if (changed) {
      changed = false;
      walksOwed.set(Math.min(2, walksOwed.get() + 1));
      int[] rowsLeft = {Changes.MAX_ROWS_PER_FLUSH};
      advance(() -> --rowsLeft[0] <= 0);
    }
  }

  /** Emits what flushes have left, and says whether it has finished. */
  public boolean advance(BooleanSupplier shouldYield) {
    while (walksOwed.get() > 0) {
      if (!place.walk(List.of(rows), shouldYield, (key, row) -> out.accept(key, row.get(0)))) {
        return false;
      }
      walksOwed.set(walksOwed.get() - 1);
    }
    return true;
  }
}
