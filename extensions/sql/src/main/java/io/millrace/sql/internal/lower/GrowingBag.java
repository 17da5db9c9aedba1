package io.millrace.sql.internal.lower;

import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.ProcessContext;
import io.millrace.process.ValueState;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.PackedRows;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.ValueFormat;
import java.util.ArrayList;
import java.util.List;

/**
 * A bag in which nothing ever changes. The rows that a key gets within one commit are stored as one
 * item of a list, since an item costs far more to cache, log and store than a row does.
 */
final class GrowingBag implements Bag {
  private static final int FULL_BYTES = 4096;
  private static final int FULL_ROWS = 256;

  /** Rows on their way to the list. They are changed in place, and are gone by each commit. */
  private final class Fresh {
    final List<Object[]> first = new ArrayList<>(PackedRows.FEW);
    final Packer packed = new Packer();
    int count;

    void add(Object[] row) {
      // The cache does not see these grow, so only a few stay objects.
      if (++count <= PackedRows.FEW) {
        first.add(row);
      }
      format.writeColumns(packed, row);
    }

    PackedRows toItem() {
      return new PackedRows(format, count, packed.toArray());
    }

    List<Object[]> rows() {
      return count == first.size() ? first : toItem().peek();
    }
  }

  private final ValueFormat format;
  private final KeyedState<ListState<PackedRows>> settled;
  private final KeyedState<ValueState<Fresh>> fresh;

  GrowingBag(String name, String meaning, ValueFormat format) {
    this.format = format;
    this.settled = KeyedState.list(name, PackedRows.codec(meaning, format));
    this.fresh =
        KeyedState.value(
            name + "-fresh",
            Packed.<Fresh>immutable(
                "SQL rows within a commit",
                (out, rows) -> out.putRaw(rows.packed.toArray()),
                in -> {
                  throw new IllegalStateException("a join's fresh rows were stored");
                }));
  }

  @Override
  public List<KeyedState<?>> states() {
    return List.of(settled, fresh);
  }

  @Override
  public void add(ProcessContext<?> context, Object[] row, long partners) {
    ValueState<Fresh> state = context.state(fresh);
    Fresh rows = state.get().orElseGet(Fresh::new);
    rows.add(row);
    // A large row goes straight to the list, or the cache would take all fresh rows to be as large.
    if (rows.packed.size() >= FULL_BYTES || rows.count == FULL_ROWS) {
      context.state(settled).add(rows.toItem());
      state.clear();
    } else if (rows.count == 1) {
      state.set(rows);
    }
  }

  @Override
  public void settle(ProcessContext<?> context) {
    ValueState<Fresh> state = context.state(fresh);
    Fresh rows = state.get().orElse(null);
    if (rows != null) {
      context.state(settled).add(rows.toItem());
      state.clear();
    }
  }

  @Override
  public boolean remove(ProcessContext<?> context, Object[] row) {
    throw new IllegalStateException("an appended row was retracted");
  }

  @Override
  public void visit(ProcessContext<?> context, Visitor visitor) {
    for (PackedRows some : context.state(settled)) {
      visit(some.peek(), visitor);
    }
    context.state(fresh).get().ifPresent(latest -> visit(latest.rows(), visitor));
  }

  private static void visit(List<Object[]> rows, Visitor visitor) {
    for (Object[] row : rows) {
      visitor.visit(row, 1, 0);
    }
  }
}
