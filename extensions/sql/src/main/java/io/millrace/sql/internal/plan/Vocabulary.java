package io.millrace.sql.internal.plan;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.function.Library;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Every function and operator that a query may call. Calcite parses many more, which are refused
 * because nothing vouches for their results. {@code docs/sql-functions.md} gives the meaning of
 * each, and a test holds this list to that page and to the calls that are checked.
 */
public final class Vocabulary {
  public static final Set<String> NAMES =
      Set.of(
          """
          +, -, *, /, %, ||, =, <>, <, <=, >, >=, AND, OR, NOT, IS NULL, IS TRUE, IS FALSE, IS UNKNOWN,
          IS DISTINCT FROM, BETWEEN, IN, EXISTS, SOME, ALL, CASE, CAST, TRY_CAST, ::,
          COALESCE, NULLIF, IFNULL, NVL, NVL2, IF, GREATEST, LEAST,

          ABS, SIGN, FLOOR, CEIL, ROUND, TRUNC, TRUNCATE, MOD, DIV, POWER, POW, SQRT, CBRT, EXP, LN, LOG,
          LOG2, LOG10, SIN, COS, TAN, ASIN, ACOS, ATAN, ATAN2, SINH, COSH, TANH, DEGREES, RADIANS, PI,
          IS_NAN, RAND, RANDOM,

          LENGTH, LEN, CHAR_LENGTH, CHARACTER_LENGTH, OCTET_LENGTH, UPPER, LOWER, INITCAP, SUBSTRING,
          SUBSTR, LEFT, RIGHT, POSITION, STRPOS, INSTR, OVERLAY, TRIM, LTRIM, RTRIM, LPAD, RPAD, REPEAT,
          REPLACE, REVERSE, TRANSLATE, CONCAT, CONCAT_WS, SPLIT, STRING_SPLIT, SPLIT_PART, CONTAINS,
          STARTS_WITH, STARTSWITH, ENDS_WITH, ENDSWITH, ASCII, CHR, MD5, SHA1, SHA256, TO_HEX,

          LIKE, ILIKE, RLIKE, REGEXP_MATCHES, REGEXP_LIKE, REGEXP_CONTAINS, REGEXP_EXTRACT,
          REGEXP_EXTRACT_ALL, REGEXP_REPLACE, REGEXP_SPLIT_TO_ARRAY,

          INTERVAL, EXTRACT, DATE_PART, YEAR, QUARTER, MONTH, WEEK, DAY, DAYOFMONTH, DAYOFYEAR, DAYOFWEEK,
          ISODOW, HOUR, MINUTE, SECOND, DAYNAME, MONTHNAME, DATE, DATE_TRUNC, TIMESTAMP_TRUNC, LAST_DAY,
          TIMESTAMPADD, DATE_ADD, DATE_SUB, ADD_MONTHS, TIMESTAMPDIFF, DATE_DIFF, EPOCH, EPOCH_MS,
          UNIX_SECONDS, UNIX_MILLIS, UNIX_MICROS, UNIX_DATE, TIMESTAMP_SECONDS, TIMESTAMP_MILLIS,
          TIMESTAMP_MICROS, DATE_FROM_UNIX_DATE, TO_TIMESTAMP, TO_DATE, TO_CHAR, DATE_FORMAT, STRFTIME,
          STRPTIME, FORMAT_DATE, FORMAT_TIMESTAMP, CURRENT_TIMESTAMP, LOCALTIMESTAMP, CURRENT_DATE,
          CURRENT_TIME, LOCALTIME,

          JSON_VALUE, JSON_QUERY, JSON_EXISTS,

          ARRAY, MAP, ROW, [], CARDINALITY, ARRAY_LENGTH, ARRAY_SIZE, ARRAY_CONTAINS, ARRAY_POSITION,
          ARRAY_MIN, ARRAY_MAX, ARRAY_DISTINCT, SORT_ARRAY, ARRAY_CONCAT, ARRAY_JOIN, ARRAY_TO_STRING,
          ARRAYS_ZIP, MAP_KEYS, MAP_VALUES, MAP_CONTAINS_KEY,

          COUNT, COUNT_IF, COUNTIF, APPROX_COUNT_DISTINCT, SUM, AVG, MEAN, MIN, MAX, ANY_VALUE, ARG_MIN,
          ARG_MAX, MIN_BY, MAX_BY, BOOL_AND, BOOL_OR, EVERY, VARIANCE, VAR_SAMP, VAR_POP, STDDEV,
          STDDEV_SAMP, STDDEV_POP, COVAR_SAMP, COVAR_POP, CORR, MEDIAN, PERCENTILE_CONT, PERCENTILE_DISC,
          QUANTILE_CONT, QUANTILE_DISC, STRING_AGG, LISTAGG, ARRAY_AGG, GROUPING,

          ROW_NUMBER, RANK, DENSE_RANK, LAG, LEAD, FIRST_VALUE, LAST_VALUE,
          TUMBLE, HOP, SESSION, DESCRIPTOR, TUMBLE_START, TUMBLE_END, UNNEST
          """
              .strip()
              .split(",\\s+"));

  private static final Set<String> CLOCKS =
      Set.of("CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "LOCALTIME");

  /** The parts of a query that Calcite's parser gives as calls, though they compute nothing. */
  private static final Set<SqlKind> CLAUSES =
      EnumSet.of(
          SqlKind.SELECT,
          SqlKind.AS,
          SqlKind.DOT,
          SqlKind.JOIN,
          SqlKind.LATERAL,
          SqlKind.SNAPSHOT,
          SqlKind.WITH,
          SqlKind.WITH_ITEM,
          SqlKind.VALUES,
          SqlKind.UNION,
          SqlKind.INTERSECT,
          SqlKind.EXCEPT,
          SqlKind.ORDER_BY,
          SqlKind.DESCENDING,
          SqlKind.NULLS_FIRST,
          SqlKind.NULLS_LAST,
          SqlKind.ROLLUP,
          SqlKind.CUBE,
          SqlKind.GROUPING_SETS,
          SqlKind.GROUP_BY_DISTINCT,
          SqlKind.FILTER,
          SqlKind.WITHIN_GROUP,
          SqlKind.OVER,
          SqlKind.WINDOW,
          SqlKind.PRECEDING,
          SqlKind.FOLLOWING,
          SqlKind.RESPECT_NULLS,
          SqlKind.COLLECTION_TABLE,
          SqlKind.EXPLICIT_TABLE,
          SqlKind.SET_SEMANTICS_TABLE,
          SqlKind.ARGUMENT_ASSIGNMENT,
          SqlKind.DEFAULT,
          SqlKind.SCALAR_QUERY,
          SqlKind.TABLE_REF,
          SqlKind.LITERAL_CHAIN,
          SqlKind.PIVOT,
          SqlKind.UNPIVOT);

  private static final Set<SqlTypeName> TYPES =
      EnumSet.of(
          SqlTypeName.BOOLEAN,
          SqlTypeName.TINYINT,
          SqlTypeName.SMALLINT,
          SqlTypeName.INTEGER,
          SqlTypeName.BIGINT,
          SqlTypeName.REAL,
          SqlTypeName.FLOAT,
          SqlTypeName.DOUBLE,
          SqlTypeName.DECIMAL,
          SqlTypeName.VARCHAR,
          SqlTypeName.VARBINARY,
          SqlTypeName.DATE,
          SqlTypeName.TIME,
          SqlTypeName.TIMESTAMP,
          SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE);

  private Vocabulary() {}

  /** The names that a text calls, as they are listed. */
  public static Set<String> calledIn(String query) {
    return Syntax.nodes(Syntax.template(query))
        .map(
            node ->
                node instanceof SqlCall call && !call.isA(CLAUSES)
                    ? nameOf(call)
                    : node instanceof SqlIdentifier name && needsNoParentheses(name)
                        ? name.getSimple()
                        : null)
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  static boolean needsNoParentheses(SqlIdentifier name) {
    return name.isSimple() && CLOCKS.contains(name.getSimple().toUpperCase(Locale.ROOT));
  }

  /**
   * Refuses a query that calls what is neither listed nor declared, or casts to an unknown type.
   */
  static void check(SqlNode query, Predicate<String> isDeclared, Positions positions) {
    for (SqlCall call : Syntax.calls(query).toList()) {
      String name = nameOf(call);
      String problem =
          call.isA(CLAUSES) || NAMES.contains(name) || isDeclared.test(name)
              ? call.getOperandList().stream()
                  .map(Vocabulary::problemOfType)
                  .collect(Collectors.joining())
              : name
                  + " is not supported. docs/sql-functions.md lists all functions and operators, and SqlSession.function declares others";
      if (!problem.isEmpty()) {
        throw new SqlException(positions.describe(call.getParserPosition()) + ": " + problem);
      }
    }
  }

  /** An operator's negation and its variants go by its own name. */
  private static String nameOf(SqlCall call) {
    String name = Library.publicName(call.getOperator().getName().toUpperCase(Locale.ROOT));
    return switch (call.getKind()) {
      case ITEM -> name.equals("ITEM") ? "[]" : name;
      case SOME, ALL ->
          call.getKind()
              + (call.getOperandList().get(1).isA(SqlKind.QUERY) ? "" : " without a subquery");
      case BETWEEN -> "BETWEEN";
      case NOT_EQUALS -> "<>";
      case POSIX_REGEX_CASE_SENSITIVE, POSIX_REGEX_CASE_INSENSITIVE -> "~";
      case ARRAY_QUERY_CONSTRUCTOR, MAP_QUERY_CONSTRUCTOR -> name + " of a subquery";
      case TRANSLATE -> name + " with USING";
      case CONTAINS -> name + " of periods";
      default -> name.replace("NOT ", "").replace("$", "");
    };
  }

  private static String problemOfType(@Nullable SqlNode node) {
    if (!(node instanceof SqlDataTypeSpec spec
        && spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec basic)) {
      return "";
    }
    SqlTypeName type = SqlTypeName.get(basic.getTypeName().getSimple());
    if (type == null || !TYPES.contains(type)) {
      return "The type " + basic.getTypeName() + " is not supported. The types are in docs/sql.md";
    }
    boolean cuts =
        basic.getPrecision() >= 0
            && (type == SqlTypeName.VARBINARY
                || (SqlTypeName.DATETIME_TYPES.contains(type) && basic.getPrecision() < 3));
    return cuts
        ? "A cast to " + type + " cannot cut a value short. For a time, use DATE_TRUNC"
        : "";
  }
}
