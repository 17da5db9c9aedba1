package io.millrace.sql;

import io.millrace.sql.internal.lower.Order;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.row.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;

/**
 * A query taken apart at its {@code ORDER BY}, for a program that gathers all its rows and can sort
 * them itself, which has no limit of size. From {@link DataFrame#sorting}.
 */
public final class Sorting {
  /** The engine keeps the first rows up to date at a cost that grows with their number. */
  private static final int MAX_KEPT_BY_ENGINE = 1_000;

  private final DataFrame rows;
  private final Comparator<Row> order;
  private final long offset;
  private final long limit;

  private Sorting(DataFrame rows, Comparator<Row> order, long offset, long limit) {
    this.rows = rows;
    this.order = order;
    this.offset = offset;
    this.limit = limit;
  }

  static Optional<Sorting> of(SqlSession session, RelNode plan) {
    List<RexNode> columns = new ArrayList<>(Types.REX.identityProjects(plan.getRowType()));
    RelNode node = plan;
    for (; node instanceof Project project && !project.containsOver(); node = node.getInput(0)) {
      columns.replaceAll(column -> Plans.substitute(column, project.getProjects()::get));
    }
    if (!(node instanceof Sort sort)) {
      return Optional.empty();
    }
    List<RelFieldCollation> parts = new ArrayList<>();
    for (RelFieldCollation part : sort.getCollation().getFieldCollations()) {
      RexNode key = RexInputRef.of(part.getFieldIndex(), sort.getRowType());
      if (!columns.contains(key)) {
        columns.add(key);
      }
      parts.add(part.withFieldIndex(columns.indexOf(key)));
    }
    long offset = sort.offset == null ? 0 : RexLiteral.numberValue(sort.offset).longValue();
    long limit =
        sort.fetch == null ? Long.MAX_VALUE : RexLiteral.numberValue(sort.fetch).longValue();
    boolean inEngine = limit <= MAX_KEPT_BY_ENGINE - offset;
    RelNode rows =
        session
            .relBuilder()
            .push(inEngine ? sort : sort.getInput())
            .project(columns, plan.getRowType().getFieldNames(), true)
            .build();
    Order order = new Order(parts, RelOptUtil.getFieldTypeList(rows.getRowType()));
    return Optional.of(
        new Sorting(
            new DataFrame(session, rows),
            Comparator.comparing(Row::held, order),
            inEngine ? 0 : offset,
            limit));
  }

  /** The rows to gather. After the query's own columns come any others that it is sorted by. */
  public DataFrame rows() {
    return rows;
  }

  /** The query's result, given those rows. */
  public Stream<Row> apply(Stream<Row> gathered) {
    return gathered.sorted(order).skip(offset).limit(limit);
  }
}
