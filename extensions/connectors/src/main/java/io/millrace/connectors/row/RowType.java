package io.millrace.connectors.row;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Named, typed columns, and the Java value that holds a row of them. Every format and the database
 * connectors take one. Immutable.
 *
 * <pre>{@code
 * RowType<Flight> flights = RowType.of(Flight.class);
 * RowType<Object[]> rows =
 *     RowType.of(List.of(Column.nullable("origin", STRING), Column.required("delay", INT)));
 * }</pre>
 */
public final class RowType<T> {
  private final List<Column> columns;
  private final Set<String> unread;
  private final Function<@Nullable Object[], T> fromRow;
  private final Function<T, @Nullable Object[]> toRow;

  private RowType(
      List<Column> columns,
      Set<String> unread,
      Function<@Nullable Object[], T> fromRow,
      Function<T, @Nullable Object[]> toRow) {
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("A row needs at least one column");
    }
    this.columns = ColumnType.struct(columns).children();
    this.unread = unread;
    this.fromRow = fromRow;
    this.toRow = toRow;
  }

  /**
   * A column for each component of a record. A primitive is required. An {@code Optional} or
   * {@code @Nullable} component is optional, and any other is nullable. Enums and UUIDs are text.
   */
  public static <T extends Record> RowType<T> of(Class<T> type) {
    RecordMapping mapping = new RecordMapping(type, List.of());
    return new RowType<>(
        mapping.columns(), Set.of(), row -> type.cast(mapping.fromRow(row)), mapping::toRow);
  }

  /** Rows as arrays, with each value of its column's {@link ColumnType.Kind#javaType}, or null. */
  public static RowType<Object[]> of(List<Column> columns) {
    return new RowType<>(columns, Set.of(), row -> row, row -> row);
  }

  /** These columns, held in another Java type. */
  public <U> RowType<U> map(Function<T, U> read, Function<U, T> write) {
    return new RowType<>(columns, unread, fromRow.andThen(read), write.andThen(toRow));
  }

  /** Decodes only the named columns. A row keeps its width, with null in the others. */
  public RowType<T> only(Collection<String> names) {
    Set<String> others = new HashSet<>(columns.stream().map(Column::name).toList());
    if (!others.containsAll(names)) {
      throw new IllegalArgumentException(names + " are not all among the columns " + others);
    }
    others.removeAll(names);
    return new RowType<>(columns, others, fromRow, toRow);
  }

  public List<Column> columns() {
    return columns;
  }

  /** Whether {@link #only} has left this column to be decoded. */
  public boolean reads(int column) {
    return !unread.contains(columns.get(column).name());
  }

  /**
   * The value for a row, which may keep the array.
   *
   * @throws BadRowException if the record's constructor refuses it
   */
  public T fromRow(@Nullable Object[] row) {
    return fromRow.apply(row);
  }

  public @Nullable Object[] toRow(T value) {
    return toRow.apply(value);
  }
}
