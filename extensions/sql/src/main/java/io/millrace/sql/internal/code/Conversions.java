package io.millrace.sql.internal.code;

import io.millrace.sql.internal.row.JsonValues;
import io.millrace.sql.internal.row.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The casts in which Calcite loses something, or refuses what a table's column would take. */
final class Conversions {
  private static final DateTimeFormatter TIMESTAMP = withMillis("uuuu-MM-dd HH:mm:ss");

  private static final DateTimeFormatter TIME = withMillis("HH:mm:ss");

  /** What Java's parser takes beyond SQL's numbers: a suffix as in 1d, and hexadecimal. */
  private static final Pattern JAVA_LITERAL = Pattern.compile("(?i)x|[\\d.][df]");

  private static final int DATE_LENGTH = "2000-01-01".length();

  private Conversions() {}

  /** Null for a call that needs no rewriting. */
  static @Nullable RexNode rewrite(RexCall call) {
    boolean tries = call.isA(SqlKind.SAFE_CAST);
    if (!(tries || call.isA(SqlKind.CAST)) || call.getOperands().size() != 1) {
      return null;
    }
    RelDataType from = call.getOperands().get(0).getType();
    RelDataType to = call.getType();
    if (SqlTypeUtil.isNumeric(to) && SqlTypeUtil.isBoolean(from)) {
      return byWayOf(
          call, Types.nullable(SqlTypeName.INTEGER), values -> (Boolean) values[0] ? 1 : 0);
    }
    if (SqlTypeUtil.isIntType(to) && SqlTypeUtil.isApproximateNumeric(from)) {
      // Calcite makes zero of NaN. An infinity fails as it should.
      return byWayOf(
          call,
          Types.nullable(SqlTypeName.DOUBLE),
          values -> {
            double number = ((Number) values[0]).doubleValue();
            return Double.isNaN(number) ? Double.POSITIVE_INFINITY : number;
          });
    }
    if (SqlTypeUtil.isApproximateNumeric(to) && SqlTypeUtil.isCharacter(from)) {
      return byWayOf(
          call,
          Types.nullable(SqlTypeName.VARCHAR),
          values -> withoutJavaSyntax((String) values[0], tries));
    }
    if (to.getSqlTypeName() == SqlTypeName.TIMESTAMP && SqlTypeUtil.isCharacter(from)) {
      return byWayOf(
          call,
          Types.nullable(SqlTypeName.TIMESTAMP),
          values -> timestamp((String) values[0], ZoneOffset.UTC, tries));
    }
    if (to.getSqlTypeName() == SqlTypeName.DATE && SqlTypeUtil.isCharacter(from)) {
      return byWayOf(
          call,
          Types.nullable(SqlTypeName.VARCHAR),
          values -> withoutTime(((String) values[0]).strip()));
    }
    if (SqlTypeUtil.isCharacter(to)
        && to.getPrecision() > 0
        && SqlTypeUtil.isCharacter(from)
        && from.getPrecision() < 0
        && to.getSqlTypeName() == SqlTypeName.VARCHAR) {
      return Strictness.strict(call, values -> Texts.left((String) values[0], to.getPrecision()));
    }
    JavaFunction.Body text = SqlTypeUtil.isCharacter(to) ? textOf(from) : null;
    return text == null ? null : byWayOf(call, Types.nullable(SqlTypeName.VARCHAR), text);
  }

  /** Calcite drops the zero of 0.5 and a time's milliseconds, and writes TRUE. */
  private static JavaFunction.@Nullable Body textOf(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case DECIMAL ->
          values ->
              ((BigDecimal) values[0])
                  .setScale(type.getScale(), RoundingMode.HALF_UP)
                  .toPlainString();
      case BOOLEAN -> values -> values[0].toString();
      case TIME -> values -> TIME.format(Instant.ofEpochMilli((Integer) values[0]));
      case TIMESTAMP -> values -> TIMESTAMP.format(Instant.ofEpochMilli((Long) values[0]));
      default -> null;
    };
  }

  private static String withoutTime(String text) {
    return text.length() > DATE_LENGTH && timestamp(text, ZoneOffset.UTC, true) != null
        ? text.substring(0, DATE_LENGTH)
        : text;
  }

  /** If it only tries, text that is no time gives null. */
  static @Nullable Long timestamp(String text, ZoneId zone, boolean tries) {
    try {
      return JsonValues.timestamp(text.strip(), zone);
    } catch (DateTimeException | IllegalArgumentException e) {
      if (tries) {
        return null;
      }
      throw e;
    }
  }

  /** The same cast, of what the body makes of its operand. */
  private static RexNode byWayOf(RexCall cast, RelDataType type, JavaFunction.Body body) {
    RexNode between = Strictness.calling(type, cast.getOperands(), Strictness.nullIfAnyIs(body));
    return cast.clone(cast.getType(), List.of(between));
  }

  /** If it only tries, text that is no number gives null. */
  private static @Nullable String withoutJavaSyntax(String text, boolean tries) {
    if (!JAVA_LITERAL.matcher(text).find()) {
      return text;
    } else if (tries) {
      return null;
    }
    throw new NumberFormatException("not a number");
  }

  private static DateTimeFormatter withMillis(String pattern) {
    return new DateTimeFormatterBuilder()
        .appendPattern(pattern)
        .appendFraction(ChronoField.MILLI_OF_SECOND, 0, 3, true)
        .toFormatter(Locale.ROOT)
        .withZone(ZoneOffset.UTC);
  }
}
