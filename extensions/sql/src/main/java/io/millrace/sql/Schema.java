package io.millrace.sql;

import io.millrace.sql.internal.row.ColumnList;
import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.JsonRows;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table or a result. Their names are matched whatever their case.
 *
 * <pre>{@code
 * Schema.parse("id BIGINT NOT NULL, price DECIMAL(10, 2), city VARCHAR PATH '$.address.city'");
 * Schema.of(Order.class);
 * }</pre>
 */
public final class Schema {
  /** A column. Its type is spelled as {@link #parse} takes it. */
  public record ColumnSpec(String name, String type, boolean nullable) {}

  private final RelDataType rowType;
  private final Map<String, String> paths;
  private final JavaValues.Conversion[] toJava;
  private final JavaValues.Conversion[] toSql;
  private final Map<String, Integer> indexes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Schema(RelDataType rowType, Map<String, String> paths) {
    this.rowType = rowType;
    this.paths = paths;
    List<RelDataTypeField> fields = rowType.getFieldList();
    this.toJava =
        fields.stream()
            .map(field -> JavaValues.toJava(field.getType()))
            .toArray(JavaValues.Conversion[]::new);
    this.toSql =
        fields.stream()
            .map(field -> JavaValues.toSql(field.getType(), field.getName()))
            .toArray(JavaValues.Conversion[]::new);
    fields.forEach(field -> indexes.putIfAbsent(field.getName(), field.getIndex()));
  }

  /**
   * A list of names and types, each perhaps with {@code NOT NULL} and a JSON {@code PATH}. Beside
   * the usual types there are {@code TIMESTAMP_LTZ} for an instant, {@code ARRAY<T>}, {@code MAP<K,
   * V>} and {@code ROW(name T, ...)}.
   */
  public static Schema parse(String columns) {
    ColumnList.Parsed parsed = ColumnList.parse(columns);
    return new Schema(parsed.rowType(), parsed.paths());
  }

  /**
   * A column for each component of a record. Only primitives are {@code NOT NULL}, and a {@code
   * BigDecimal} is a {@code DECIMAL(38, 9)}.
   */
  public static Schema of(Class<? extends Record> record) {
    return new Schema(Types.rowOf(record), Map.of());
  }

  public List<ColumnSpec> columns() {
    return rowType.getFieldList().stream()
        .map(
            field ->
                new ColumnSpec(
                    field.getName(), Types.name(field.getType()), field.getType().isNullable()))
        .toList();
  }

  /** Counted from 0. */
  public int indexOf(String column) {
    Integer index = indexes.get(column);
    if (index == null) {
      throw new SqlException(
          "There is no column '" + column + "', only " + rowType.getFieldNames());
    }
    return index;
  }

  /**
   * Rows as JSON objects, with times in ISO 8601. A value that does not fit its column exactly is
   * bad.
   */
  public Codec<Row> json() {
    return json(jsonRows(ZoneOffset.UTC, column -> true));
  }

  /** The same for a query's own rows, where ROUND may have made 10.00 of a DECIMAL(3, 2). */
  Codec<Row> resultJson() {
    RelDataTypeFactory.Builder wide = Types.FACTORY.builder();
    for (RelDataTypeField field : rowType.getFieldList()) {
      RelDataType type = field.getType();
      wide.add(
          field.getName(),
          SqlTypeUtil.isDecimal(type)
              ? Types.nullable(
                  Types.FACTORY.createSqlType(
                      SqlTypeName.DECIMAL, Types.MAX_DIGITS, type.getScale()))
              : type);
    }
    return json(new JsonRows(wide.build(), paths, ZoneOffset.UTC, column -> true));
  }

  private Codec<Row> json(JsonRows all) {
    return codec("JSON rows " + this, row -> all.encode(row.held()), all::decode);
  }

  /** The list that {@link #parse} takes, without paths. */
  @Override
  public String toString() {
    return columns().stream()
        .map(
            column ->
                (column.name().matches("[\\p{L}\\p{N}_$]+")
                        ? column.name()
                        : '"' + column.name() + '"')
                    + " "
                    + column.type()
                    + (column.nullable() ? "" : " NOT NULL"))
        .collect(Collectors.joining(", "));
  }

  @Nullable String pathOf(String column) {
    return paths.get(column);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schema schema && columns().equals(schema.columns());
  }

  @Override
  public int hashCode() {
    return columns().hashCode();
  }

  /**
   * For keys: one text, {@code BIGINT} or {@code INT} as Kafka's serializers write it, and all else
   * as JSON.
   */
  Codec<Row> keyCodec() {
    List<ColumnSpec> columns = columns();
    if (columns.size() != 1
        || !Set.of("VARCHAR", "BIGINT", "INT").contains(columns.get(0).type())) {
      return hasOneSpelling() ? resultJson() : jsonAsStored();
    }
    KeyCodec plain = new KeyCodec(RelOptUtil.getFieldTypeList(rowType));
    int[] only = {0};
    return codec(
        plain.format(),
        row -> plain.encode(KeyCodec.keyOf(row.held(), only)),
        bytes -> new Object[] {KeyCodec.column(plain.decode(bytes), 0, 1)});
  }

  /** Equal values may differ in the sign of zero, or in the order of a map, at any depth. */
  private boolean hasOneSpelling() {
    return RelOptUtil.getFieldTypeList(rowType).stream()
        .allMatch(type -> SqlTypeUtil.isAtomic(type) && !SqlTypeUtil.isApproximateNumeric(type));
  }

  /** A row that has been in state must still have the key under which it was written. */
  private Codec<Row> jsonAsStored() {
    JsonRows all = jsonRows(ZoneOffset.UTC, column -> true);
    ValueFormat format = ValueFormat.of(rowType);
    return codec(json().format(), row -> all.encode(format.asStored(row.held())), all::decode);
  }

  RelDataType rowType() {
    return rowType;
  }

  JsonRows jsonRows(ZoneId zone, IntPredicate isWanted) {
    return new JsonRows(rowType, paths, zone, isWanted);
  }

  @Nullable Object toJava(int column, @Nullable Object held) {
    return toJava[column].apply(held);
  }

  /** Throws {@link CodecException} for a value that does not fit. */
  Object[] toSql(Object[] values) {
    if (values.length != toSql.length) {
      throw new CodecException(
          "a row has " + values.length + " values for " + toSql.length + " columns");
    }
    Object[] held = new Object[values.length];
    Arrays.setAll(held, i -> toSql[i].apply(values[i]));
    return held;
  }

  Codec<Row> codec(
      String format, Function<Row, byte[]> encoder, Function<byte[], Object[]> decoder) {
    return new RowCodec(this, format, encoder, decoder);
  }

  private record RowCodec(
      Schema schema,
      String format,
      Function<Row, byte[]> encoder,
      Function<byte[], Object[]> decoder)
      implements Codec<Row> {
    @Override
    public byte[] encode(Row row) {
      return encoder.apply(row);
    }

    @Override
    public Row decode(byte[] bytes) {
      return new Row(schema, decoder.apply(bytes));
    }

    @Override
    public boolean isImmutable() {
      return true;
    }
  }
}
