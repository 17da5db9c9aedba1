package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.code.Reader;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Shields;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;

/** Traces a frame's column back to its table, since it is sources that have watermarks. */
final class EventTimes {
  private EventTimes() {}

  /** The column, if any, that is its table's event time. */
  static Optional<Column> columnOf(DataFrame frame) {
    return IntStream.range(0, frame.attributes().size())
        .filter(column -> Origin.of(frame.plan(), column).filter(Origin::hasWatermark).isPresent())
        .mapToObj(column -> frame.attributes().get(column).column())
        .findFirst();
  }

  static DataFrame withWatermark(SqlSession session, DataFrame frame, String name, Duration delay) {
    Scope scope = new Scope(session, "withWatermark", frame);
    int column = frame.attributes().indexOf(scope.attributeOf(Functions.col(name)));
    if (column < 0) {
      throw scope.refuse("'" + name + "' is nested. Make it a column first, with withColumn(...)");
    }
    Origin origin =
        Origin.of(frame.plan(), column)
            .orElseThrow(
                () ->
                    scope.refuse(
                        "A watermark must come before any join, union, explode or aggregate"));
    if (!SqlTypeUtil.isTimestamp(origin.value.getType())) {
      throw scope.refuse(
          "'" + name + "' is no timestamp. See timestamp_seconds(...) and cast(...)");
    }
    SqlTable table = origin.declared().table();
    if (origin.hasWatermark() && table.watermark != null && table.watermark.delay().equals(delay)) {
      return frame;
    }
    if (table.watermark != null) {
      throw scope.refuse("The table has another watermark already, and can have only one");
    }
    if (origin.value instanceof RexInputRef ref) {
      origin
          .declared()
          .redefine(same -> same.withWatermark(same.columns.get(ref.getIndex()).name(), delay));
      return frame;
    }
    if (RelOptUtil.InputFinder.bits(origin.value).asList().stream()
        .anyMatch(input -> table.columns.get(input).role() != SqlTable.Role.VALUE)) {
      throw scope.refuse("An event time can be computed only from the columns of the value");
    }
    RelNode timed = replacingScan(frame.plan(), scanWithTime(session, origin, delay));
    RelBuilder builder = session.relBuilder().push(timed);
    List<RexNode> columns = new ArrayList<>(builder.fields());
    columns.set(column, columns.remove(columns.size() - 1));
    return new DataFrame(
        session,
        builder.project(columns, frame.plan().getRowType().getFieldNames(), true).build(),
        frame.attributes());
  }

  /** The table with one more column, which the source computes. */
  private static RelNode scanWithTime(SqlSession session, Origin origin, Duration delay) {
    DeclaredTable table = origin.declared();
    FusedSteps stage =
        FusedSteps.of(table.fields(), List.of(), List.of(origin.value), session.zone());
    Reader reader = (key, value, about) -> requireNonNull(stage.apply(key, value, about))[0];
    // Its name is what the manifest knows it by.
    SqlTable.Column time =
        new SqlTable.Column(
            table.meaning(origin.value), origin.value.getType(), SqlTable.Role.VALUE, reader);
    return session.scan(
        table.with(
            table
                .table()
                .withComputedWatermark(time, RelOptUtil.InputFinder.bits(origin.value), delay)));
  }

  /** The plan over a scan with one more column, which is passed up as the last. */
  private static RelNode replacingScan(RelNode plan, RelNode scan) {
    if (plan instanceof TableScan) {
      return scan;
    }
    RelNode input = replacingScan(plan.getInput(0), scan);
    if (plan instanceof Project project) {
      List<RexNode> columns = new ArrayList<>(project.getProjects());
      columns.add(RexInputRef.of(input.getRowType().getFieldCount() - 1, input.getRowType()));
      return LogicalProject.create(
          input, project.getHints(), columns, (List<String>) null, Set.of());
    }
    return plan.copy(plan.getTraitSet(), List.of(input));
  }

  /** A column as an expression on one table's columns. */
  private record Origin(TableScan scan, RexNode value) {
    static Optional<Origin> of(RelNode plan, int column) {
      RexNode value = RexInputRef.of(column, plan.getRowType());
      RelNode node = plan;
      for (;
          node instanceof Filter || (node instanceof Project project && !project.containsOver());
          node = node.getInput(0)) {
        value =
            node instanceof Project project
                ? Plans.substitute(value, project.getProjects()::get)
                : value;
      }
      return node instanceof TableScan scan
          ? Optional.of(new Origin(scan, Shields.remove(value)))
          : Optional.empty();
    }

    DeclaredTable declared() {
      return scan.getTable().unwrapOrThrow(DeclaredTable.class);
    }

    boolean hasWatermark() {
      return value instanceof RexInputRef ref
          && declared().fields().get(ref.getIndex()).time() != null;
    }
  }
}
