package io.millrace.joins.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import org.jspecify.annotations.Nullable;

/**
 * The last stage of a foreign-key join, by left key: joins each answer with the current left row.
 * It must learn of a left row before that row's subscription is sent.
 *
 * <p>An answer for another foreign key than the row's has been overtaken, and is dropped. One for
 * the same key is never older than the one before it, so it needs no further check. The task's
 * worker owns it.
 */
public final class Resolver<L, R> {
  /** Takes a result's sides, of which the left belongs to the join, or null for a delete. */
  @FunctionalInterface
  public interface Output<L, R> {
    void accept(Key key, @Nullable Both<L, R> row, long time);
  }

  /**
   * A left row that has a foreign key, or a result.
   *
   * @param given whether the join's last word on it was a row, so that losing it takes a delete
   */
  private record Row<L>(@Nullable Key foreignKey, L value, boolean given) {}

  private final JoinKind kind;
  private final StateMap<Row<L>> rows;
  private final Output<L, R> out;

  public Resolver(Store store, JoinKind kind, Codec<L> lefts, Output<L, R> out) {
    this.kind = kind;
    this.out = out;
    this.rows =
        store.map(
            1,
            new LayoutCodec<>(
                "a left row of " + lefts.format(),
                false,
                (row, bytes) -> {
                  LayoutCodec.writeKey(bytes, row.foreignKey());
                  bytes.writeBytes(lefts.encode(row.value())).writeByte(row.given() ? 1 : 0);
                },
                in ->
                    new Row<>(
                        LayoutCodec.readKey(in),
                        lefts.decode(in.readBytes()),
                        in.readBelow(2) == 1)));
  }

  public StateMap<?> rows() {
    return rows;
  }

  public void update(Key key, Reference<L> left, long time) {
    Cell<Row<L>> cell = rows.cell(key);
    Row<L> before = cell.value();
    boolean given = before != null && before.given();
    L value = left.value();
    if (value != null && left.key() != null) {
      rows.set(cell, new Row<>(left.key(), value, given));
    } else if (value != null && kind.givesUnmatchedLeft()) {
      rows.set(cell, new Row<>(null, value, true));
      out.accept(key, new Both<>(value, null), time);
    } else {
      rows.set(cell, null);
      if (given) {
        out.accept(key, null, time);
      }
    }
  }

  public void answer(Key key, Reference<R> right, long time) {
    Row<L> row = rows.get(key);
    if (row == null || !requireNonNull(right.key()).equals(row.foreignKey())) {
      return;
    }
    boolean hasRow = kind.hasRow(true, right.value() != null);
    if (hasRow != row.given()) {
      rows.put(key, new Row<>(row.foreignKey(), row.value(), hasRow));
    }
    if (hasRow || row.given()) {
      out.accept(key, hasRow ? new Both<>(row.value(), right.value()) : null, time);
    }
  }
}
