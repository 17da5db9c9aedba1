package io.millrace.sql.internal.code;

import io.millrace.sql.internal.row.Types;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Functions that count characters. Calcite's count UTF-16 units, and so cut an emoji in two. */
public final class Texts {
  private Texts() {}

  /** Null for a call that needs no rewriting. */
  static @Nullable RexNode rewrite(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (operands.isEmpty() || !SqlTypeUtil.isCharacter(operands.get(0).getType())) {
      return null;
    }
    if (call.getOperator().equals(SqlLibraryOperators.ILIKE)) {
      // Calcite's ignores only the case of ASCII letters.
      return Types.REX.makeCall(
          call.getType(),
          SqlStdOperatorTable.LIKE,
          operands.stream()
              .map(text -> Types.REX.makeCall(SqlStdOperatorTable.LOWER, text))
              .toList());
    }
    JavaFunction.Body body =
        switch (call.getOperator().getName()) {
          case "CHAR_LENGTH", "CHARACTER_LENGTH", "LENGTH", "LEN" ->
              values -> length((String) values[0]);
          case "SUBSTRING" -> Texts::substring;
          case "OVERLAY" -> Texts::overlay;
          case "LEFT" -> values -> left((String) values[0], count(values[1]));
          case "RIGHT" -> values -> right((String) values[0], count(values[1]));
          case "POSITION" ->
              operands.size() > 2
                  ? null
                  : values -> position((String) values[0], (String) values[1]);
          default -> null;
        };
    return body == null ? null : Strictness.strict(call, body);
  }

  /** The text, cut or filled up to the length. */
  public static String pad(String text, int length, String filler, boolean atStart) {
    int missing = length - length(text);
    if (missing <= 0) {
      return between(text, 0, length);
    }
    String filling = between(filler.repeat(missing / length(filler) + 1), 0, missing);
    return atStart ? filling + text : text + filling;
  }

  /** A negative start counts from the end. */
  private static String substring(Object[] values) {
    String text = (String) values[0];
    long start = count(values[1]);
    long from = start < 0 ? length(text) + start : start - 1;
    if (values.length > 2 && count(values[2]) < 0) {
      throw new IllegalArgumentException("a negative length");
    }
    return between(text, from, values.length > 2 ? from + count(values[2]) : Long.MAX_VALUE);
  }

  private static String overlay(Object[] values) {
    String text = (String) values[0];
    String part = (String) values[1];
    long from = count(values[2]) - 1;
    long to = from + (values.length > 3 ? count(values[3]) : length(part));
    return between(text, 0, from) + part + between(text, to, Long.MAX_VALUE);
  }

  /** A negative count says how many to leave out. */
  static String left(String text, long count) {
    return between(text, 0, count < 0 ? length(text) + count : count);
  }

  private static String right(String text, long count) {
    return between(text, count < 0 ? -count : length(text) - count, Long.MAX_VALUE);
  }

  private static int position(String part, String text) {
    int index = text.indexOf(part);
    return index < 0 ? 0 : text.codePointCount(0, index) + 1;
  }

  private static String between(String text, long from, long to) {
    int length = length(text);
    int first = (int) Math.max(0, Math.min(from, length));
    int end = (int) Math.max(first, Math.min(to, length));
    return length == text.length()
        ? text.substring(first, end)
        : text.substring(text.offsetByCodePoints(0, first), text.offsetByCodePoints(0, end));
  }

  private static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** Clamped far beyond any text's length, so that sums of counts cannot overflow. */
  private static long count(Object number) {
    return Math.max(
        Long.MIN_VALUE / 4, Math.min(((Number) number).longValue(), Long.MAX_VALUE / 4));
  }
}
