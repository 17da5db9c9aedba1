package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.connect.Sink;
import io.millrace.process.Change;
import io.millrace.state.Codec;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * A query's result, which changes as records come. Immutable.
 *
 * <p>Writing or converting it adds its operators to the topology, under a name that names their
 * state. That state is kept when a filter or a projection is edited; other changes are refused at
 * start-up. A query that cannot stream, or does not fit its mode, throws {@link SqlException}.
 */
public final class DataFrame {
  private final SqlSession session;
  private final RelNode plan;
  private final @Nullable List<Integer> key;

  DataFrame(SqlSession session, RelNode plan) {
    this(session, plan, null);
  }

  private DataFrame(SqlSession session, RelNode plan, @Nullable List<Integer> key) {
    this.session = session;
    this.plan = plan;
    this.key = key;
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
        session, plan, Stream.of(columns).map(schema()::indexOf).distinct().toList());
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

  private ResultWriter writer() {
    return new ResultWriter(session, plan, schema(), key);
  }
}
