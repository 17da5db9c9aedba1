package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.calcite.sql.type.SqlOperandMetadata;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.util.Util;

/** {@code TUMBLE}, {@code HOP} and {@code SESSION}, whose columns have the type of the time's. */
final class WindowFunction extends SqlWindowTableFunction {
  static final List<SqlOperator> ALL =
      Stream.of(SqlStdOperatorTable.TUMBLE, SqlStdOperatorTable.HOP, SqlStdOperatorTable.SESSION)
          .<SqlOperator>map(WindowFunction::new)
          .toList();

  private WindowFunction(SqlFunction standard) {
    super(
        standard.getName(), (SqlOperandMetadata) requireNonNull(standard.getOperandTypeChecker()));
  }

  @Override
  public SqlReturnTypeInference getRowTypeInference() {
    return binding -> {
      SqlCallBinding call = (SqlCallBinding) binding;
      RelDataType rows = call.getValidator().getValidatedNodeType(call.operand(0));
      SqlIdentifier time = ((SqlCall) call.operand(1)).operand(0);
      return WindowScan.rowType(
          rows, requireNonNull(rows.getField(Util.last(time.names), false, false)).getIndex());
    };
  }

  /** The same windows, as the engine has them. */
  static RelNode lower(TableFunctionScan scan, ZoneId zone) {
    RexCall call = (RexCall) scan.getCall();
    RelNode input = scan.getInput(0);
    List<RexNode> operands =
        call.getOperands().stream().filter(operand -> !operand.isA(SqlKind.DEFAULT)).toList();
    int time = columns(operands.get(0), input).get(0);
    boolean keyed = operands.get(1).isA(SqlKind.DESCRIPTOR);
    List<RexNode> lengths = operands.subList(keyed ? 2 : 1, operands.size());
    ZoneId local = LocalWindows.zoneOf(input.getRowType().getFieldList().get(time).getType(), zone);
    try {
      Windows windows =
          switch (call.getOperator().getName()) {
            case "TUMBLE" -> tumbling(lengths, local);
            case "HOP" -> LocalWindows.of(hopping(lengths), local);
            default -> Windows.session(length(lengths.get(0)));
          };
      return WindowScan.of(
          input, time, windows, keyed ? columns(operands.get(1), input) : List.of());
    } catch (IllegalArgumentException e) {
      throw Positions.refuse(scan, String.valueOf(e.getMessage()));
    }
  }

  /** Calcite takes {@code TUMBLE_END} to be the start and the size, whatever the clocks do. */
  static void checkEnd(SqlCall end, RelDataType time, ZoneId zone) {
    if (end.operand(1) instanceof SqlIntervalLiteral size
        && size.getValue() instanceof SqlIntervalLiteral.IntervalValue value
        && !value.getIntervalQualifier().isYearMonth()
        && !(Windows.tumbling(Duration.ofMillis(SqlParserUtil.intervalToMillis(value)))
                .inZone(LocalWindows.zoneOf(time, zone))
            instanceof Windows.Hopping)) {
      throw new SqlException(
          "TUMBLE_END cannot follow the clock changes of %s. Select window_end FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(time), size))"
              .formatted(zone));
    }
  }

  /** For {@code GROUP BY TUMBLE(time, size)}, whose key is the window's start. */
  static RelNode lowerGrouped(Project keys, ZoneId zone) {
    RexCall call =
        (RexCall)
            keys.getProjects().stream()
                .filter(key -> key.isA(List.of(SqlKind.TUMBLE, SqlKind.HOP, SqlKind.SESSION)))
                .findFirst()
                .orElse(null);
    if (call == null) {
      return keys;
    }
    if (!call.isA(SqlKind.TUMBLE)
        || call.getOperands().size() != 2
        || !(call.getOperands().get(0) instanceof RexInputRef time)) {
      throw Positions.refuse(
          keys,
          "Write these windows as FROM TABLE(HOP(TABLE t, DESCRIPTOR(time), ...)), or likewise with TUMBLE or SESSION");
    }
    Windows windows =
        tumbling(call.getOperands().subList(1, 2), LocalWindows.zoneOf(time.getType(), zone));
    RelNode scan = WindowScan.of(keys.getInput(), time.getIndex(), windows, List.of());
    RexNode start = RexInputRef.of(keys.getInput().getRowType().getFieldCount(), scan.getRowType());
    List<RexNode> columns =
        keys.getProjects().stream()
            .map(key -> key.equals(call) ? Types.REX.ensureType(call.getType(), start, false) : key)
            .toList();
    return keys.copy(keys.getTraitSet(), scan, columns, keys.getRowType());
  }

  private static Windows tumbling(List<RexNode> lengths, ZoneId zone) {
    RexNode size = lengths.get(0);
    if (lengths.size() == 1
        && size.getType().getSqlTypeName().isYearMonth()
        && size instanceof RexLiteral months
        && Objects.equals(months.getValueAs(Long.class), 1L)) {
      return Windows.monthly(zone);
    }
    if (lengths.size() == 1
        && length(size).equals(Duration.ofDays(1))
        && !zone.normalized().equals(ZoneOffset.UTC)) {
      return Windows.daily(zone);
    }
    return LocalWindows.of(
        Windows.tumbling(length(size))
            .withOffset(lengths.size() > 1 ? length(lengths.get(1)) : Duration.ZERO),
        zone);
  }

  private static Windows hopping(List<RexNode> lengths) {
    Duration slide = length(lengths.get(0));
    Duration size = length(lengths.get(1));
    Duration offset = lengths.size() > 2 ? length(lengths.get(2)) : Duration.ZERO;
    try {
      return Windows.hopping(size, slide).withOffset(offset);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "HOP takes the slide and then the size, both positive, and the size may be from 1 to 100,000 slides",
          e);
    }
  }

  private static Duration length(RexNode interval) {
    if (interval instanceof RexLiteral literal
        && !literal.isNull()
        && !literal.getTypeName().isYearMonth()) {
      return Duration.ofMillis(requireNonNull(literal.getValueAs(Long.class)));
    }
    throw new IllegalArgumentException(
        "A window's length must be a constant, such as INTERVAL '10' SECOND, in days or less. TUMBLE also takes INTERVAL '1' MONTH");
  }

  private static List<Integer> columns(RexNode descriptor, RelNode input) {
    return ((RexCall) descriptor)
        .getOperands().stream()
            .map(
                column ->
                    column instanceof RexInputRef ref
                        ? ref.getIndex()
                        : requireNonNull(
                                input
                                    .getRowType()
                                    .getField(
                                        requireNonNull(RexLiteral.stringValue(column)),
                                        false,
                                        false))
                            .getIndex())
            .toList();
  }
}
