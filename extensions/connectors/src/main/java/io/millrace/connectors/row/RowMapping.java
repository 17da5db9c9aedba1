package io.millrace.connectors.row;

import io.millrace.state.Codec;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Named, typed columns, and the Java value that holds a row of them. Every format and the database
 * connectors take one. Immutable.
 *
 * <pre>{@code
 * RowMapping<Flight> flights = RowMapping.of(Flight.class);
 * RowMapping<Object[]> rows =
 *     RowMapping.of(List.of(ColumnSpec.nullable("origin", STRING), ColumnSpec.required("delay", INT)));
 * }</pre>
 */
public final class RowMapping<T> {
  private final List<ColumnSpec> columns;
  private final IntPredicate isRead;
  private final Function<@Nullable Object[], T> fromRow;
  private final Function<T, @Nullable Object[]> toRow;
  private final @Nullable Codec<T> codec;

  private RowMapping(
      List<ColumnSpec> columns,
      IntPredicate isRead,
      Function<@Nullable Object[], T> fromRow,
      Function<T, @Nullable Object[]> toRow,
      @Nullable Codec<T> codec) {
    this.codec = codec;
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("A row needs at least one column");
    }
    this.columns = ColumnType.struct(columns).children();
    this.isRead = isRead;
    this.fromRow = fromRow;
    this.toRow = toRow;
  }

  /**
   * A column for each component of a record. A primitive is required. An {@code Optional} or
   * {@code @Nullable} component is optional, and any other is nullable. Enums and UUIDs are text.
   */
  public static <T extends Record> RowMapping<T> of(Class<T> type) {
    RecordMapping mapping = new RecordMapping(type, List.of());
    return new RowMapping<>(
        mapping.columns(),
        column -> true,
        row -> type.cast(mapping.fromRow(row)),
        mapping::toRow,
        Codec.json(type));
  }

  /** Rows as arrays, with each value of its column's {@link ColumnType.Kind#javaType}, or null. */
  public static RowMapping<Object[]> of(List<ColumnSpec> columns) {
    return new RowMapping<>(columns, column -> true, row -> row, row -> row, null);
  }

  /** One column, such as a key, of a class that a column holds: {@code String}, {@code Long}. */
  public static <T> RowMapping<T> of(String column, Class<T> type) {
    ColumnType held =
        RecordMapping.plain(type)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "No column holds a " + type.getName() + ". Put it in a record."));
    return of(List.of(ColumnSpec.required(column, held)))
        .map(row -> type.cast(row[0]), value -> new Object[] {value});
  }

  public RowMapping<T> withCodec(Codec<T> other) {
    return new RowMapping<>(columns, isRead, fromRow, toRow, other);
  }

  /** These columns, held in another Java type. */
  public <U> RowMapping<U> map(Function<T, U> read, Function<U, T> write) {
    return new RowMapping<>(columns, isRead, fromRow.andThen(read), write.andThen(toRow), null);
  }

  /** Decodes only the named columns. A row keeps its width, with null in the others. */
  public RowMapping<T> only(Collection<String> names) {
    Set<String> others = new HashSet<>(columns.stream().map(ColumnSpec::name).toList());
    if (!others.containsAll(names)) {
      throw new IllegalArgumentException(names + " are not all among the columns " + others);
    }
    others.removeAll(names);
    return only(column -> !others.contains(columns.get(column).name()));
  }

  /** The same by index. The predicate is asked only when a file is opened. */
  public RowMapping<T> only(IntPredicate isRead) {
    return new RowMapping<>(columns, isRead, fromRow, toRow, codec);
  }

  public List<ColumnSpec> columns() {
    return columns;
  }

  /** Whether {@link #only} has left this column to be decoded. */
  public boolean reads(int column) {
    return isRead.test(column);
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

  /** The codec that a stream of these rows starts with: JSON for a record, else a binary one. */
  public Codec<T> codec() {
    return codec != null ? codec : new RowCodec<>(this);
  }
}
