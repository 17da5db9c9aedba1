package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Change;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.StateMap;

/** Remembers a table's rows, to give each update together with the row that it replaces. */
public final class RowChanges<K, V> extends RowOperator {
  private final StateMap<V> rows;

  public RowChanges(
      OperatorContext context, Codec<K> keys, Input<V> input, Receiver<K, Change<V>> out) {
    super(context);
    Codec<V> values = requireNonNull(input.codec());
    rows = context.store().map(1, values);
    context.bind(
        input,
        (key, row, stamp) -> {
          Cell<V> cell = rows.cell(key);
          V before = cell.value();
          rows.set(cell, row == null ? null : values.copy(row));
          if (before != null || row != null) {
            out.accept(keys.decode(key.bytes()), new Change<>(before, row), stamp);
          }
        });
  }

  @Override
  StateMap<?> rows() {
    return rows;
  }
}
