package io.millrace.sql.internal.function;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.CodecException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * One call in a query, for which a {@link Body} is to be made.
 *
 * @param constants gives an argument's value if it depends on no row, and otherwise null
 */
public record Call(RexCall node, ZoneId zone, Function<RexNode, @Nullable Object> constants) {
  int size() {
    return node.getOperands().size();
  }

  RelDataType result() {
    return node.getType();
  }

  RelDataType type(int argument) {
    return node.getOperands().get(argument).getType();
  }

  @Nullable Object constant(int argument) {
    return constants.apply(node.getOperands().get(argument));
  }

  /** A keyword among the arguments, such as {@code LEADING} or {@code HOUR}, or else null. */
  @Nullable Enum<?> keyword(int argument) {
    return node.getOperands().get(argument) instanceof RexLiteral literal
            && literal.getValue() instanceof Enum<?> keyword
        ? keyword
        : null;
  }

  /**
   * Compiles an argument such as a pattern. If it is constant that is tried now, so that a bad one
   * is refused before any row fails on it. Only the last is remembered, which is enough for those.
   */
  <P> Function<Object, P> compiled(int argument, Function<String, P> compile) {
    if (constant(argument) instanceof String text) {
      check(text, () -> compile.apply(text));
    }
    AtomicReference<Map.Entry<Object, P>> last = new AtomicReference<>();
    return text -> {
      Map.Entry<Object, P> known = last.get();
      if (known == null || !known.getKey().equals(text)) {
        known = Map.entry(text, compile.apply((String) text));
        last.set(known);
      }
      return known.getValue();
    };
  }

  /** The same for an argument that must be a keyword or a constant text. */
  <P> P fixed(int argument, Function<String, P> compile) {
    Enum<?> keyword = keyword(argument);
    if (!((keyword == null ? constant(argument) : keyword.name()) instanceof String text)) {
      throw refuse("needs a constant as its argument " + (argument + 1));
    }
    return check(text, () -> compile.apply(text));
  }

  /** Refuses the query if what is done with a constant fails. */
  <P> P check(Object constant, Supplier<P> use) {
    try {
      return use.get();
    } catch (IllegalArgumentException
        | ArithmeticException
        | DateTimeException
        | CodecException e) {
      throw refuse(
          "cannot take '%s': %s"
              .formatted(constant, String.valueOf(e.getMessage()).lines().findFirst().orElse("")));
    }
  }

  /** Refuses a form of the call that Calcite takes, and that has no documented meaning. */
  void require(boolean isDocumented) {
    if (!isDocumented) {
      throw refuse(
          node.getOperands().stream()
              .map(operand -> Types.name(operand.getType()))
              .collect(
                  Collectors.joining(
                      ", ", "is not supported for (", "). See docs/sql-functions.md")));
    }
  }

  SqlException refuse(String problem) {
    return new SqlException(Library.publicName(node.getOperator().getName()) + " " + problem);
  }

  /** A whole number, clamped far beyond any length so that sums of them cannot overflow. */
  static long count(Object number) {
    return Math.max(Long.MIN_VALUE / 4, Math.min(whole(number), Long.MAX_VALUE / 4));
  }

  static long whole(Object number) {
    return number instanceof BigDecimal decimal
        ? decimal.longValueExact()
        : ((Number) number).longValue();
  }
}
