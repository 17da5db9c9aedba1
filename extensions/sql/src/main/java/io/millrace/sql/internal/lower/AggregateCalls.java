package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.row.Types;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Writes SQL's aggregate functions in terms of the few that {@link Folds} has. */
final class AggregateCalls {
  /**
   * A fold of an expression, and how the function's result comes of it.
   *
   * @param argument null for {@code COUNT(*)}
   * @param settings what else the result depends on, such as a percentile's fraction
   */
  record Plain(
      SqlKind kind,
      @Nullable RexNode argument,
      boolean distinct,
      RelDataType type,
      UnaryOperator<RexNode> finish,
      Gathered.@Nullable Finish gathered,
      String settings) {}

  private AggregateCalls() {}

  /** The columns are those of the aggregate's input. */
  static Plain plain(Aggregate node, AggregateCall call, List<RexNode> columns) {
    List<RexNode> arguments = call.getArgList().stream().map(columns::get).toList();
    List<RexNode> conditions =
        new ArrayList<>(call.hasFilter() ? List.of(columns.get(call.filterArg)) : List.of());
    RexNode argument = arguments.isEmpty() ? null : arguments.get(0);
    RelDataType type = call.getType();
    SqlKind kind = call.getAggregation().getKind();
    UnaryOperator<RexNode> finish = result -> result;
    Gathered.Finish gathered = null;
    List<RelFieldCollation> order = call.getCollation().getFieldCollations();
    switch (kind) {
      case COUNT -> {
        if (arguments.size() > 1) {
          arguments.forEach(
              each -> conditions.add(Types.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, each)));
          argument = Types.REX.makeCall(SqlStdOperatorTable.ROW, arguments);
        }
      }
      case COUNTIF -> {
        conditions.add(requireNonNull(argument));
        kind = SqlKind.COUNT;
      }
      case SUM, SUM0, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> {
        if (!SqlTypeUtil.isNumeric(requireNonNull(argument).getType())) {
          throw Positions.refuse(node, kind + " takes only numbers. CAST its argument");
        }
        if (kind == SqlKind.SUM0) {
          kind = SqlKind.SUM;
          finish =
              sum ->
                  Types.REX.makeCall(
                      SqlStdOperatorTable.COALESCE, sum, Types.REX.makeZeroLiteral(call.getType()));
        }
        type =
            kind == SqlKind.SUM
                ? Types.FACTORY.getTypeSystem().deriveSumType(Types.FACTORY, argument.getType())
                : type;
      }
      case MIN, MAX, SINGLE_VALUE, ANY_VALUE -> {
        kind = kind == SqlKind.ANY_VALUE ? SqlKind.MIN : kind;
        type = requireNonNull(argument).getType();
      }
      case ARG_MIN, ARG_MAX -> {
        conditions.add(Types.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, arguments.get(1)));
        argument = Types.REX.makeCall(SqlStdOperatorTable.ROW, arguments.get(1), arguments.get(0));
        kind = kind == SqlKind.ARG_MIN ? SqlKind.MIN : SqlKind.MAX;
        type = argument.getType();
        finish = pair -> Types.REX.makeFieldAccess(pair, 1);
      }
      case COVAR_POP, COVAR_SAMP -> {
        arguments.forEach(
            each -> conditions.add(Types.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, each)));
        argument = Types.REX.makeCall(SqlStdOperatorTable.ROW, arguments);
        type = Types.of(Double.class);
      }
      case PERCENTILE_CONT, PERCENTILE_DISC -> {
        argument = columns.get(order.get(0).getFieldIndex());
        boolean continuous = kind == SqlKind.PERCENTILE_CONT;
        if (continuous && !SqlTypeUtil.isNumeric(argument.getType())) {
          throw Positions.refuse(node, "PERCENTILE_CONT takes only numbers. Use PERCENTILE_DISC");
        }
        type =
            continuous
                ? Types.FACTORY.getTypeSystem().deriveAvgAggType(Types.FACTORY, argument.getType())
                : argument.getType();
        argument = Lowering.cast(argument, type);
        gathered =
            Gathered.percentile(
                constant(node, call, 0, BigDecimal.class),
                order.get(0).direction.isDescending(),
                continuous,
                type);
      }
      case LISTAGG, STRING_AGG, ARRAY_AGG -> {
        boolean text = kind != SqlKind.ARRAY_AGG;
        RexNode item =
            text
                ? Lowering.cast(requireNonNull(argument), Types.of(String.class))
                : requireNonNull(argument);
        if (text) {
          conditions.add(Types.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, item));
        }
        // The constant is part of the form in which items are stored.
        List<RexNode> parts =
            Stream.concat(
                    order.stream().map(part -> columns.get(part.getFieldIndex())),
                    Stream.of(Types.REX.makeLiteral(true), item))
                .toList();
        argument = Types.REX.makeCall(SqlStdOperatorTable.ROW, parts);
        type =
            text
                ? Types.of(String.class)
                : Types.FACTORY.createArrayType(Types.nullable(item.getType()), -1);
        gathered =
            Gathered.listing(
                new Order(
                    IntStream.range(0, order.size())
                        .mapToObj(i -> order.get(i).withFieldIndex(i))
                        .toList(),
                    RexUtil.types(parts)),
                !text ? null : arguments.size() > 1 ? constant(node, call, 1, String.class) : ",");
      }
      case LITERAL_AGG -> {
        kind = SqlKind.COUNT;
        type = Types.FACTORY.createSqlType(SqlTypeName.BIGINT);
        finish = unused -> call.rexList.get(0);
      }
      default ->
          throw Positions.refuse(
              node,
              call.getAggregation().getName()
                  + " is not supported. There are COUNT, SUM, AVG, MIN, MAX, ARG_MIN, ARG_MAX, ANY_VALUE, BOOL_AND, BOOL_OR, LISTAGG, ARRAY_AGG, and the percentiles, variances, covariances and deviations");
    }
    if (!conditions.isEmpty()) {
      argument =
          onlyIf(
              RexUtil.composeConjunction(Types.REX, conditions),
              argument == null ? Types.REX.makeLiteral(true) : argument);
    }
    boolean distinct = call.isDistinct() && kind != SqlKind.MIN && kind != SqlKind.MAX;
    return new Plain(
        kind,
        argument,
        distinct,
        kind == SqlKind.COUNT ? type : Types.nullable(type),
        finish,
        gathered,
        gathered == null ? "" : settings(node, call));
  }

  private static String settings(Aggregate node, AggregateCall call) {
    List<? extends RexNode> columns =
        node.getInput() instanceof Project project
            ? project.getProjects()
            : Types.REX.identityProjects(node.getInput().getRowType());
    return " with "
        + call.getArgList().stream().map(columns::get).filter(RexUtil::isConstant).toList()
        + call.getCollation().getFieldCollations().stream()
            .map(part -> part.direction + " " + part.nullDirection)
            .toList();
  }

  static RexNode onlyIf(RexNode condition, RexNode value) {
    RexNode holds = Types.REX.makeCall(SqlStdOperatorTable.IS_TRUE, condition);
    return Types.REX.makeCall(
        Types.nullable(value.getType()),
        SqlStdOperatorTable.CASE,
        List.of(holds, value, Relation.absent(value.getType())));
  }

  private static <T> T constant(Aggregate node, AggregateCall call, int argument, Class<T> type) {
    if (node.getInput() instanceof Project project
        && RexUtil.removeCast(project.getProjects().get(call.getArgList().get(argument)))
            instanceof RexLiteral literal
        && !literal.isNull()) {
      return requireNonNull(literal.getValueAs(type));
    }
    throw Positions.refuse(
        node,
        call.getAggregation().getName() + " needs a constant as its argument " + (argument + 1));
  }
}
