package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import org.jspecify.annotations.Nullable;

/**
 * Joins two tables on their key. Changes are given once for each commit, so a row that both sides
 * change together is never seen half changed. The task's worker owns it.
 */
public final class KeyJoin<L, R> {
  /** Takes a changed row's sides, which belong to the join, or null for a delete. */
  @FunctionalInterface
  public interface Output<L, R> {
    void accept(Key key, @Nullable Both<L, R> row, long time);
  }

  private final JoinKind kind;
  private final StateMap<Both<L, R>> rows;

  public KeyJoin(Store store, JoinKind kind, Codec<L> lefts, Codec<R> rights) {
    this.kind = kind;
    this.rows = store.map(1, Both.codec(lefts, rights));
  }

  public StateMap<?> rows() {
    return rows;
  }

  public void setLeft(Key key, @Nullable L left, long time) {
    Cell<Both<L, R>> cell = rows.cell(key);
    Both<L, R> before = cell.value();
    set(cell, left, before == null ? null : before.right(), time);
  }

  public void setRight(Key key, @Nullable R right, long time) {
    Cell<Both<L, R>> cell = rows.cell(key);
    Both<L, R> before = cell.value();
    set(cell, before == null ? null : before.left(), right, time);
  }

  /** Gives the rows that have changed since the last seal. A row never given is never deleted. */
  public void flush(Output<L, R> out) {
    for (Cell<Both<L, R>> cell : rows.changed()) {
      boolean hasRow = hasRow(cell.value());
      if (hasRow || (cell.scratch & 1) != 0) {
        out.accept(cell, hasRow ? cell.value() : null, cell.scratch >> 1);
      }
    }
  }

  // The scratch holds the latest time of the changes, above a bit for "had a row before them".
  private void set(Cell<Both<L, R>> cell, @Nullable L left, @Nullable R right, long time) {
    cell.scratch =
        cell.isChanged()
            ? Math.max(cell.scratch, time << 1 | (cell.scratch & 1))
            : time << 1 | (hasRow(cell.value()) ? 1 : 0);
    rows.set(cell, left == null && right == null ? null : new Both<>(left, right));
  }

  private boolean hasRow(@Nullable Both<L, R> sides) {
    return sides != null && kind.hasRow(sides.left() != null, sides.right() != null);
  }
}
