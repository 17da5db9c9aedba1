package io.millrace.sql;

import io.millrace.state.CodecException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a table or a result. Immutable.
 *
 * <p>Its values are strings, boxed numbers, {@code BigDecimal}, {@code byte[]}, {@code LocalDate},
 * {@code LocalTime}, {@code LocalDateTime} for a {@code TIMESTAMP}, {@code Instant} for a {@code
 * TIMESTAMP_LTZ}, lists and maps. A nested row is a map from its fields' names.
 */
public final class Row {
  private final Schema schema;
  private final Object[] held;

  Row(Schema schema, Object[] held) {
    this.schema = schema;
    this.held = held;
  }

  /** Throws {@link IllegalArgumentException} for a value that its column cannot hold exactly. */
  public static Row of(Schema schema, @Nullable Object... values) {
    try {
      return new Row(schema, schema.toSql(values));
    } catch (CodecException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  public Schema schema() {
    return schema;
  }

  /** Columns are counted from 0. */
  public @Nullable Object get(int column) {
    return schema.toJava(column, held[column]);
  }

  public @Nullable Object get(String column) {
    return get(schema.indexOf(column));
  }

  public List<@Nullable Object> values() {
    return IntStream.range(0, held.length).mapToObj(this::get).toList();
  }

  /** Rows are equal if their values are, whatever their columns are called. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row
        && Arrays.deepEquals(values().toArray(), row.values().toArray());
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(values().toArray());
  }

  @Override
  public String toString() {
    return Arrays.deepToString(values().toArray());
  }

  Object[] held() {
    return held;
  }
}
