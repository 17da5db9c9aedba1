package io.millrace.sql.internal.lower;

import io.millrace.process.Change;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Lowers functions with {@code OVER} that need all the rows of a partition. These lie in one value,
 * and each commit that changes it computes the partition again, so it is for small partitions.
 */
record Analytics(Lowering lowering) {
  Relation project(Project node, ImmutableBitSet needed) {
    List<RexNode> columns = Lowering.only(node.getProjects(), needed);
    int width = node.getInput().getRowType().getFieldCount();
    List<RexOver> overs = new ArrayList<>();
    RexShuttle toColumns =
        new RexShuttle() {
          @Override
          public RexNode visitOver(RexOver over) {
            if (!overs.contains(over)) {
              overs.add(over);
            }
            return new RexInputRef(width + overs.indexOf(over), over.getType());
          }
        };
    List<RexNode> results = toColumns.apply(columns);
    Relation rows = lowering.lower(node.getInput(), Plans.refs(columns));
    for (RexOver over : overs) {
      rows = withColumn(node, rows, over);
    }
    return rows.project(results);
  }

  private Relation withColumn(Project node, Relation input, RexOver over) {
    RexWindow window = over.getWindow();
    int width = input.columns().size();
    List<RexNode> stored =
        new ArrayList<>(IntStream.range(0, width).mapToObj(input::column).toList());
    Function<RexNode, Integer> store =
        value -> {
          if (!stored.contains(value)) {
            stored.add(value);
          }
          return stored.indexOf(value);
        };
    List<Integer> key = window.partitionKeys.stream().map(store).distinct().toList();
    List<RelFieldCollation> parts =
        window.orderKeys.stream()
            .map(
                part ->
                    new RelFieldCollation(
                        store.apply(part.left), part.getDirection(), Rankings.nullsOf(part)))
            .toList();
    List<RexNode> operands = new ArrayList<>(over.getOperands());
    if (over.isA(List.of(SqlKind.LAG, SqlKind.LEAD))) {
      for (int i = 0; i < operands.size(); i += 2) {
        operands.set(i, Lowering.cast(operands.get(i), over.getType()));
      }
    }
    List<Integer> arguments = operands.stream().map(store).toList();
    RowFeed rows = input.project(stored).select().keyBy(key);
    Order order = new Order(parts, rows.types());
    Analytic function = new Analytic(node, over, arguments, order);

    String meaning = Codecs.shorten(input.meaning(over));
    List<Field> fields = new ArrayList<>(rows.fields());
    fields.add(new Field(function.type, meaning, null, null));
    String why =
        Positions.place(
            node,
            "A later row may change what OVER gives for the others. For a Top-N, bound the rank");
    ValueFormat format = ValueFormat.ofRow(fields.stream().map(Field::type).toList());
    var changes =
        rows.changes()
            .aggregate(lowering.query.name("over"), partition(rows, order, meaning))
            .mapValues(function::apply)
            .withValueCodec(Codecs.lists(RowFeed.changing(rows.stream(), fields, why), meaning))
            .changes(lowering.query.name("rows"))
            .flatMapValues(change -> difference(change, format));
    RowFeed results = RowFeed.changing(changes, fields, why).selected(rows.selection());
    List<RexNode> columns =
        new ArrayList<>(IntStream.range(0, width).mapToObj(i -> Relation.ref(results, i)).toList());
    RexNode result = Relation.ref(results, stored.size());
    columns.add(
        Lowering.cast(
            over.isA(SqlKind.SUM0)
                ? Types.REX.makeCall(
                    SqlStdOperatorTable.COALESCE,
                    result,
                    Types.REX.makeZeroLiteral(result.getType()))
                : result,
            over.getType()));
    return new Relation(lowering.query, results, List.of(), columns);
  }

  /** A partition's rows in order, each with its number of copies. */
  private static Aggregator<Change<Object[]>, TreeMap<Object[], Long>, TreeMap<Object[], Long>>
      partition(RowFeed rows, Order order, String meaning) {
    ValueFormat format = ValueFormat.ofRow(rows.types());
    Codec<TreeMap<Object[], Long>> codec =
        new Packed<>(
            "SQL partition of " + Codecs.describe(rows) + " for " + meaning,
            (out, all) -> {
              out.putLong(all.size());
              all.forEach((row, copies) -> format.writeColumns(out.putLong(copies), row));
            },
            in -> {
              TreeMap<Object[], Long> all = new TreeMap<>(order);
              for (long left = in.getLong(); left > 0; left--) {
                long copies = in.getLong();
                all.put(format.readColumns(in), copies);
              }
              return all;
            },
            TreeMap::new);
    return Aggregator.of(
        codec,
        () -> new TreeMap<>(order),
        (all, change) -> {
          count(all, change.after(), 1);
          count(all, change.before(), -1);
          Analytic.requireRoom(all.size());
          return all;
        });
  }

  private static List<Change<Object[]>> difference(
      Change<List<Object[]>> change, ValueFormat format) {
    Map<Object[], Long> surplus = new TreeMap<>(format);
    Objects.requireNonNullElse(change.after(), List.<Object[]>of())
        .forEach(row -> count(surplus, row, 1));
    Objects.requireNonNullElse(change.before(), List.<Object[]>of())
        .forEach(row -> count(surplus, row, -1));
    List<Object[]> gone = new ArrayList<>();
    List<Object[]> come = new ArrayList<>();
    surplus.forEach(
        (row, copies) ->
            (copies < 0 ? gone : come).addAll(Collections.nCopies((int) Math.abs(copies), row)));
    return Expansions.paired(gone, come);
  }

  private static void count(Map<Object[], Long> rows, Object @Nullable [] row, long by) {
    if (row != null) {
      rows.merge(row, by, (before, more) -> before + more == 0 ? null : before + more);
    }
  }
}
