package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.connect.Source;
import io.millrace.process.Metadata;
import io.millrace.sql.internal.code.Reader;
import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Says how records are read as rows, for {@link SqlSession#table}. Immutable: each option returns a
 * new table. Its rows are only ever appended, unless it has {@link #upsert}.
 *
 * <pre>{@code
 * SqlTable.json("orders", Schema.parse("customer VARCHAR, cents BIGINT, placed TIMESTAMP"))
 *     .withKey("id", String.class)
 *     .withWatermark("placed", Duration.ofSeconds(10))
 * }</pre>
 */
public final class SqlTable {
  /** What a column is made of, apart from those of the value. */
  enum Role {
    VALUE,
    KEY,
    /** A key that needs no conversion. */
    PLAIN_KEY,
    ORIGIN,
    TIMESTAMP,
    EVENT_TIME;

    boolean isKey() {
      return this == KEY || this == PLAIN_KEY;
    }
  }

  record Column(String name, RelDataType type, Role role, Reader reader) {}

  /** Where the records come from. */
  sealed interface Origin {
    record Json(Schema schema, Function<Codec<Row>, ? extends Source<?, Row>> source)
        implements Origin {}

    record Decoded(Function<IntPredicate, ? extends Source<?, ?>> source) implements Origin {}

    record Events(EventStream<?, ?> stream) implements Origin {}

    record Updates(Table<?, ?> table) implements Origin {}

    record Constant(List<Object[]> rows) implements Origin {}
  }

  /** The inputs are the columns that must be decoded to know the time. */
  record Watermark(int column, ImmutableBitSet inputs, Duration delay) {}

  final Origin origin;
  final List<Column> columns;
  final @Nullable Watermark watermark;

  /** Null if rows are appended; empty for the records' own key. */
  final @Nullable List<Integer> upsertKey;

  private SqlTable(
      Origin origin,
      List<Column> columns,
      @Nullable Watermark watermark,
      @Nullable List<Integer> upsertKey) {
    this.origin = origin;
    this.columns = columns;
    this.watermark = watermark;
    this.upsertKey = upsertKey;
  }

  /** A topic of JSON objects with text keys. Only the columns that queries use are decoded. */
  public static SqlTable json(String topic, Schema schema) {
    return json(schema, values -> Source.kafka(topic, Codec.string(), values));
  }

  /** The same from any source, which the function makes with the values' codec. */
  public static SqlTable json(
      Schema schema, Function<Codec<Row>, ? extends Source<?, Row>> source) {
    return from(
        new Origin.Json(schema, source),
        columnsOf(schema, column -> (key, row, about) -> ((Row) row).held()[column.getIndex()]));
  }

  /**
   * A column for each component if the values are records, and otherwise one called {@code value}.
   */
  public static <V> SqlTable of(Source<?, V> source, Class<V> type) {
    return from(new Origin.Decoded(isUsed -> source), columnsOf(type));
  }

  /** A source of arrays, which hold such values as {@link Row} has. */
  public static SqlTable of(Source<?, Object[]> source, Schema schema) {
    return of(schema, isUsed -> source);
  }

  /**
   * The same for a source that can skip columns. The predicate says which are used, by their
   * indexes. Ask it only once the application runs, when all queries are known.
   */
  public static SqlTable of(
      Schema schema, Function<IntPredicate, ? extends Source<?, Object[]>> source) {
    return from(
        new Origin.Decoded(source),
        columnsOf(
            schema,
            column -> {
              JavaValues.Conversion toSql = JavaValues.toSql(column.getType(), column.getName());
              return (key, row, about) -> toSql.apply(((Object[]) row)[column.getIndex()]);
            }));
  }

  /** A stream of the same topology. See {@link #withEventTime} for its time. */
  public static <V> SqlTable of(EventStream<?, V> stream, Class<V> type) {
    return from(new Origin.Events(stream), columnsOf(type));
  }

  /** A table of the same topology, whose updates and deletes queries follow. */
  public static <V> SqlTable of(Table<?, V> table, Class<V> type) {
    return from(new Origin.Updates(table), columnsOf(type));
  }

  /** Static rows, which each instance holds in memory. */
  public static SqlTable of(Schema schema, List<Object[]> rows) {
    return from(
        new Origin.Constant(rows.stream().map(row -> Row.of(schema, row).held()).toList()),
        columnsOf(schema, column -> (key, row, about) -> null));
  }

  /** The same, of records. */
  public static <V extends Record> SqlTable of(List<V> rows, Class<V> type) {
    var parts = Stream.of(type.getRecordComponents()).map(JavaValues::accessor).toList();
    return of(
        Schema.of(type),
        rows.stream().map(row -> parts.stream().map(part -> part.apply(row)).toArray()).toList());
  }

  /** Adds the records' key as a column. The type is the one that the source's key codec gives. */
  public SqlTable withKey(String column, Class<?> type) {
    RelDataType sqlType = Types.nullable(Types.of(type));
    JavaValues.Conversion toSql = JavaValues.toSql(sqlType, column);
    return with(
        new Column(
            column,
            sqlType,
            Set.of(String.class, Long.class, Integer.class).contains(type)
                ? Role.PLAIN_KEY
                : Role.KEY,
            (key, value, about) -> key == null ? null : toSql.apply(KeyCodec.column(key, 0, 1))));
  }

  public SqlTable withTopic(String column) {
    return withOrigin(column, String.class, Role.ORIGIN, Metadata.Origin::topic);
  }

  public SqlTable withPartition(String column) {
    return withOrigin(column, Integer.class, Role.ORIGIN, Metadata.Origin::partition);
  }

  public SqlTable withOffset(String column) {
    return withOrigin(column, Long.class, Role.ORIGIN, Metadata.Origin::offset);
  }

  /** Adds the Kafka timestamp, as a {@code TIMESTAMP_LTZ}. */
  public SqlTable withTimestamp(String column) {
    return withOrigin(
        column, Instant.class, Role.TIMESTAMP, origin -> origin.timestamp().toEpochMilli());
  }

  /**
   * Adds the event time that a stream or source has already, as a {@code TIMESTAMP_LTZ} with its
   * watermark.
   */
  public SqlTable withEventTime(String column) {
    Reader.OfMetadata reader =
        (key, value, about) -> requireNonNull(about).eventTime().toEpochMilli();
    return with(new Column(column, Types.of(Instant.class), Role.EVENT_TIME, reader));
  }

  /**
   * Takes event time from a column, in which a partition may be this far out of order. A {@code
   * TIMESTAMP} counts as UTC. A record without a time is a dead letter.
   */
  public SqlTable withWatermark(String column, Duration delay) {
    int index = schema().indexOf(column);
    if (!(origin instanceof Origin.Json || origin instanceof Origin.Decoded)) {
      throw new SqlException(
          "Only a table over a source can be given a watermark. For a stream that has event time, use withEventTime(...)");
    }
    Column time = columns.get(index);
    if (!SqlTypeUtil.isTimestamp(time.type())
        || (time.role() != Role.VALUE && time.role() != Role.TIMESTAMP)) {
      throw new SqlException(
          "A watermark needs a TIMESTAMP or TIMESTAMP_LTZ of the value, or the Kafka timestamp, and '"
              + column
              + "' is neither");
    }
    return new SqlTable(
        origin, columns, new Watermark(index, ImmutableBitSet.of(index), delay), upsertKey);
  }

  /**
   * Makes each record replace the row with its key. Without columns, or with that of {@link
   * #withKey}, this is the record's own key, and a null value deletes the row. With columns of the
   * value nothing can be deleted, since a null value has none.
   */
  public SqlTable upsert(String... keyColumns) {
    if (origin instanceof Origin.Constant || origin instanceof Origin.Updates) {
      throw new SqlException("Only a table over a source or a stream can be given upsert(...)");
    }
    List<Integer> key = Stream.of(keyColumns).map(schema()::indexOf).distinct().toList();
    return new SqlTable(
        origin,
        columns,
        watermark,
        key.size() == 1 && columns.get(key.get(0)).role().isKey() ? List.of() : key);
  }

  public Schema schema() {
    return new Schema(
        Types.row(
            columns.stream().map(Column::name).toList(),
            columns.stream().map(Column::type).toList()),
        Map.of());
  }

  SqlTable withComputedWatermark(Column time, ImmutableBitSet inputs, Duration delay) {
    SqlTable wider = with(time).withWatermark(time.name(), delay);
    return new SqlTable(
        origin, wider.columns, new Watermark(columns.size(), inputs, delay), upsertKey);
  }

  private SqlTable withOrigin(
      String column, Class<?> type, Role role, Function<Metadata.Origin, Object> part) {
    Reader.OfMetadata reader =
        (key, value, about) -> requireNonNull(about).origin().map(part).orElse(null);
    return with(new Column(column, Types.of(type), role, reader));
  }

  private SqlTable with(Column column) {
    if (origin instanceof Origin.Constant) {
      throw new SqlException(
          "Static rows have no key, time or place to make the column '" + column.name() + "' of");
    }
    SqlTable wider =
        new SqlTable(
            origin,
            Stream.concat(columns.stream(), Stream.of(column)).toList(),
            watermark,
            upsertKey);
    wider.schema();
    return wider;
  }

  private static SqlTable from(Origin origin, List<Column> columns) {
    return new SqlTable(origin, columns, null, null);
  }

  private static List<Column> columnsOf(Schema schema, Function<RelDataTypeField, Reader> reader) {
    return schema.rowType().getFieldList().stream()
        .map(field -> new Column(field.getName(), field.getType(), Role.VALUE, reader.apply(field)))
        .toList();
  }

  private static List<Column> columnsOf(Class<?> type) {
    if (!type.isRecord()) {
      JavaValues.Conversion toSql = JavaValues.toSql(Types.of(type), "value");
      return List.of(
          new Column(
              "value", Types.of(type), Role.VALUE, (key, value, about) -> toSql.apply(value)));
    }
    return columnsOf(
        Schema.of(type.asSubclass(Record.class)),
        column -> {
          Function<Object, @Nullable Object> part =
              JavaValues.accessor(type.getRecordComponents()[column.getIndex()]);
          JavaValues.Conversion toSql = JavaValues.toSql(column.getType(), column.getName());
          return (key, record, about) -> toSql.apply(part.apply(record));
        });
  }
}
