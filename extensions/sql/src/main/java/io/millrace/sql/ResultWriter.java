package io.millrace.sql;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.process.Change;
import io.millrace.process.KeyValue;
import io.millrace.sql.internal.lower.Results;
import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Adds a plan to its session's topology, and turns its arrays into {@link Row}s. */
record ResultWriter(SqlSession session, RelNode plan, Schema schema, @Nullable List<Integer> key) {
  EventStream<Row, Row> stream(String name, OutputMode mode) {
    Results.Output output = session.add(name, plan, schema, results -> results.in(mode, key));
    return mode == OutputMode.COMPLETE && !output.isComplete()
        ? latest(name, output).toStream(mode)
        : rows(output);
  }

  Table<Row, Row> table(String name) {
    return latest(
        name,
        session.add(
            name,
            plan,
            schema,
            results -> {
              Results.Output output = results.in(OutputMode.UPDATE, key);
              if (!output.updates() && output.keyType().getFieldCount() == 0) {
                throw new SqlException(
                    "The rows of this query have no key to make a table by. Choose one with keyedBy(...)");
              }
              return output;
            }));
  }

  @SuppressWarnings("NullAway") // A stream may have null keys.
  EventStream<Row, Change<Row>> changes(String name) {
    return session
        .add(name, plan, schema, Results::changes)
        .map(
            (unused, change) ->
                KeyValue.of(null, new Change<>(row(change.before()), row(change.after()))));
  }

  boolean isUpdating() {
    return !session.pretend(session.optimize(plan), schema).updates().isEmpty();
  }

  String explain() {
    RelNode optimized = session.optimize(plan);
    Results results = session.pretend(optimized, schema);
    String updates = results.updates();
    return RelOptUtil.toString(optimized).replace("Logical", "")
        + "State: "
        + (results.names().isEmpty() ? "none" : String.join(", ", results.names()))
        + "\nRows: "
        + (updates.isEmpty() ? "appended" : "updated. " + updates)
        + "\n";
  }

  <T> Function<Row, T> toRecord(Class<T> type) {
    JavaValues.Conversion toJava = JavaValues.toJava(schema.rowType(), type, session.zone());
    return row -> type.cast(toJava.apply(row.held()));
  }

  /** Not {@code toTable}, which would order the updates by the partitions that set them off. */
  private Table<Row, Row> latest(String name, Results.Output output) {
    Schema keys = keysOf(output);
    ValueFormat format = ValueFormat.of(schema.rowType());
    Codec<Object[]> arrays =
        Packed.immutable(
            "SQL result " + schema.columns().stream().map(Schema.ColumnSpec::type).toList(),
            (out, row) -> format.write(out, row.length == 0 ? null : row),
            in -> Objects.requireNonNullElse((Object[]) format.read(in), new Object[0]));
    return output
        .rows()
        .keyByWithKey((k, row) -> new Row(keys, k), keys.keyCodec())
        .withValueCodec(arrays)
        .updateStateByKey(
            name + "-result",
            arrays,
            (rows, unused) -> Optional.of(Util.last(rows)).filter(row -> row.length > 0))
        .mapValues(row -> new Row(schema, row))
        .withValueCodec(schema.resultJson());
  }

  @SuppressWarnings("NullAway") // A stream may have null keys, and tombstones.
  private EventStream<Row, Row> rows(Results.Output output) {
    Schema keys = keysOf(output);
    return output
        .rows()
        .map(
            (k, row) ->
                KeyValue.of(
                    k == null ? null : new Row(keys, k),
                    row.length == 0 ? null : new Row(schema, row)))
        .withKeyCodec(keys.keyCodec())
        .withValueCodec(schema.resultJson());
  }

  private @Nullable Row row(Object @Nullable [] held) {
    return held == null ? null : new Row(schema, held);
  }

  private static Schema keysOf(Results.Output output) {
    return new Schema(output.keyType(), Map.of());
  }
}
