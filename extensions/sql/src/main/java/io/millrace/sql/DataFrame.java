package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.connect.Sink;
import io.millrace.process.Change;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * A query's result, which changes as records come. Immutable.
 *
 * <pre>{@code
 * sql.readStream("orders", SqlTable.json("orders", schema))
 *     .filter(col("cents").gt(0))
 *     .groupBy("customer")
 *     .agg(sum("cents").as("total"))
 *     .writeTo("totals", OutputMode.UPDATE, Sink.kafka("customer-totals"));
 * }</pre>
 *
 * <p>Each step is checked at once, and means what it does in Spark.
 *
 * <p>Writing or converting it adds its operators to the topology, under a name that names their
 * state. That state is kept when a filter or a projection is edited; other changes are refused at
 * start-up. A query that cannot stream, or does not fit its mode, throws {@link SqlException}.
 */
public final class DataFrame {
  private final SqlSession session;
  private final RelNode plan;
  private final List<Attribute> attributes;
  private final @Nullable List<Integer> key;

  DataFrame(SqlSession session, RelNode plan) {
    this(session, plan, plan.getRowType().getFieldNames().stream().map(Attribute::named).toList());
  }

  DataFrame(SqlSession session, RelNode plan, List<Attribute> attributes) {
    this(session, plan, attributes, null);
  }

  private DataFrame(
      SqlSession session, RelNode plan, List<Attribute> attributes, @Nullable List<Integer> key) {
    this.attributes = attributes;
    this.session = session;
    this.plan = plan;
    this.key = key;
  }

  /** This frame's column, also after a join with a frame that has one of the same name. */
  public Column col(String name) {
    Scope scope = new Scope(session, "col", this);
    Column column = Functions.col(name);
    Attribute attribute = name.equals("*") ? null : scope.attributeOf(column);
    return attributes.contains(attribute) ? requireNonNull(attribute).column() : column;
  }

  /** The same rows, whose columns are also found as {@code alias.column}. */
  public DataFrame as(String alias) {
    return new DataFrame(
        session,
        plan,
        attributes.stream().map(each -> new Attribute(each.name(), new Object(), alias)).toList());
  }

  public DataFrame select(Column... columns) {
    return step("select").select(List.of(columns));
  }

  public DataFrame select(String... columns) {
    return step("select").select(named(columns));
  }

  /** Each text is a SQL expression, as for {@link Functions#expr}. */
  public DataFrame selectExpr(String... expressions) {
    return step("selectExpr").select(Stream.of(expressions).map(Functions::expr).toList());
  }

  /** Adds a column, or replaces the one with this name. */
  public DataFrame withColumn(String name, Column value) {
    return step("withColumn").withColumn(name, value);
  }

  public DataFrame withColumnRenamed(String name, String newName) {
    Column renamed = col(name);
    return step("withColumnRenamed")
        .select(
            Steps.all(this).stream()
                .map(each -> each.role.equals(renamed.role) ? each.as(newName) : each)
                .toList());
  }

  /** Names that the frame lacks are ignored. */
  public DataFrame drop(String... columns) {
    return step("drop")
        .select(
            Steps.all(this).stream()
                .filter(each -> Stream.of(columns).noneMatch(each.name::equalsIgnoreCase))
                .toList());
  }

  public DataFrame filter(Column condition) {
    return step("filter").filter(condition);
  }

  /** A SQL condition, in which each {@code ?} stands for the next value. */
  public DataFrame filter(String condition, @Nullable Object... values) {
    return filter(Functions.expr(condition, values));
  }

  public DataFrame where(Column condition) {
    return filter(condition);
  }

  public DataFrame where(String condition, @Nullable Object... values) {
    return filter(condition, values);
  }

  /**
   * Makes a column the event time of its table's source, which may be this far out of order, such
   * as {@code 10 seconds}. The column may be computed. All the source's records count, also those
   * that an earlier filter leaves out.
   */
  public DataFrame withWatermark(String column, String delay) {
    return withWatermark(column, Literals.duration(delay));
  }

  public DataFrame withWatermark(String column, Duration delay) {
    return EventTimes.withWatermark(session, this, column, delay);
  }

  /** One of the keys may be a {@link Functions#window}. */
  public GroupedFrame groupBy(Column... keys) {
    return new GroupedFrame(step("groupBy"), List.of(keys));
  }

  public GroupedFrame groupBy(String key, String... more) {
    return new GroupedFrame(step("groupBy"), named(Lists.asList(key, more).toArray(String[]::new)));
  }

  /** Aggregates all rows into one. */
  public DataFrame agg(Column first, Column... more) {
    return groupBy().agg(first, more);
  }

  public DataFrame join(DataFrame other, Column condition) {
    return join(other, condition, "inner");
  }

  /**
   * The type is {@code inner}, {@code left}, {@code right}, {@code full}, {@code semi} or {@code
   * anti}, or another of Spark's spellings. Rows are kept for good, unless the condition bounds the
   * difference of two event times or one side is static.
   */
  public DataFrame join(DataFrame other, Column condition, String type) {
    return step("join").join(other, condition, type);
  }

  /** By a column that both have, and that the result has once. */
  public DataFrame join(DataFrame other, String column) {
    return join(other, column, "inner");
  }

  public DataFrame join(DataFrame other, String column, String type) {
    return join(other, List.of(column), type);
  }

  public DataFrame join(DataFrame other, List<String> columns, String type) {
    return step("join").joinUsing(other, columns, type);
  }

  /** The rows of both, duplicates too. Columns are matched by position. */
  public DataFrame union(DataFrame other) {
    return step("union").union(other);
  }

  public DataFrame distinct() {
    return step("distinct").distinct();
  }

  /**
   * One row for each value of these columns. With a watermark it is the earliest, and can be
   * appended. Without, it is the least, so that it does not depend on the order of arrival.
   */
  public DataFrame dropDuplicates(String... columns) {
    return columns.length == 0 ? distinct() : step("dropDuplicates").firstOfEach(named(columns));
  }

  /** Nulls are the least of values. A stream needs a {@link #limit} after it. */
  public DataFrame orderBy(Column first, Column... more) {
    return step("orderBy").orderBy(Lists.asList(first, more));
  }

  public DataFrame orderBy(String first, String... more) {
    return step("orderBy").orderBy(named(Lists.asList(first, more).toArray(String[]::new)));
  }

  public DataFrame limit(int rows) {
    return step("limit").limit(rows);
  }

  /** Empty unless the query ends in {@code ORDER BY} or {@code LIMIT}. */
  public Optional<Sorting> sorting() {
    return Sorting.of(session, plan);
  }

  /** Starts an application with this as its query. To only add the query, use {@link #writeTo}. */
  public StreamWriter writeStream() {
    return new StreamWriter(session, this);
  }

  public Schema schema() {
    return new Schema(plan.getRowType(), Map.of());
  }

  /** Prints each column on a line of standard output. */
  public void printSchema() {
    schema()
        .columns()
        .forEach(
            column ->
                System.out.println(
                    column.name() + " " + column.type() + (column.nullable() ? "" : " NOT NULL")));
  }

  /**
   * The optimised plan, its stateful operators, and whether its rows change, for people to read.
   */
  public String explain() {
    return writer().explain();
  }

  /** Whether rows are updated or deleted, so that the append mode is refused. */
  public boolean isUpdating() {
    return writer().isUpdating();
  }

  /**
   * Chooses the columns that make the output's key. If several rows have one key at a time, an
   * updating result shows one of them.
   */
  public DataFrame keyedBy(String... columns) {
    return new DataFrame(
        session, plan, attributes, Stream.of(columns).map(schema()::indexOf).distinct().toList());
  }

  /** Writes {@link #toStream(String, OutputMode)} to a sink. */
  public void writeTo(String name, OutputMode mode, Sink<Row, Row> sink) {
    toStream(name, mode).to(sink);
  }

  /**
   * The rows in an output mode, with JSON as their codec. Outside append mode, a row replaces the
   * last one with its key, and a tombstone deletes that.
   *
   * <p>The key is that of {@link #keyedBy}, or else columns that are known to tell the rows apart,
   * as those of {@code GROUP BY} do. With {@code ORDER BY} it is the row's position. Failing all
   * that, it is null for rows that are only appended, and otherwise the whole row and which copy of
   * it this is.
   */
  public EventStream<Row, Row> toStream(String name, OutputMode mode) {
    return writer().stream(name, requireNonNull(mode, "mode"));
  }

  /** The rows in append mode, as records whose components have the columns' names. */
  public <T extends Record> EventStream<Row, T> toStream(String name, Class<T> type) {
    Function<Row, T> convert = writer().toRecord(type);
    return toStream(name, OutputMode.APPEND).mapValues(convert).withValueCodec(Codec.json(type));
  }

  /** The rows by their key, which for rows that are only appended needs {@link #keyedBy}. */
  public Table<Row, Row> toTable(String name) {
    return writer().table(name);
  }

  /** The same, as records whose components have the columns' names. */
  public <T extends Record> Table<Row, T> toTable(String name, Class<T> type) {
    Function<Row, T> convert = writer().toRecord(type);
    return toTable(name).mapValues(convert).withValueCodec(Codec.json(type));
  }

  /**
   * Each addition, retraction and replacement of a row, under no key. Windows give final rows only,
   * and an {@code ORDER BY} without a {@code LIMIT} is ignored.
   */
  public EventStream<Row, Change<Row>> toChanges(String name) {
    return writer().changes(name);
  }

  RelNode plan() {
    return plan;
  }

  RelNode planIn(SqlSession user) {
    if (!user.equals(session)) {
      throw new SqlException("That data frame belongs to another session. Make both with one");
    }
    return plan;
  }

  List<Attribute> attributes() {
    return attributes;
  }

  private Steps step(String method) {
    return new Steps(session, this, method);
  }

  private static List<Column> named(String... names) {
    return Stream.of(names).map(Functions::col).toList();
  }

  private ResultWriter writer() {
    return new ResultWriter(session, plan, schema(), key);
  }
}
