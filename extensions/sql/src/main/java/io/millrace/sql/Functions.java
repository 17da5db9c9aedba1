package io.millrace.sql;

import io.millrace.sql.Column.Role;
import io.millrace.windowing.Windows;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Column} begins. The names and meanings are Spark's. Any other function of SQL is
 * at hand through {@link #call_function} and {@link #expr}.
 *
 * <pre>{@code
 * orders.groupBy(window(col("placed"), "1 minute"), col("region")).agg(sum("cents").as("revenue"))
 * }</pre>
 */
public final class Functions {
  private static final Pattern NAME_PART = Pattern.compile("`((?:[^`]|``)++)`|[^.]+");

  private Functions() {}

  /**
   * A column by its name. A dot leads into a nested row or follows a frame's alias, and {@code *}
   * is all columns. Put a name that holds a dot in backticks.
   */
  public static Column col(String name) {
    List<String> names =
        NAME_PART
            .matcher(name)
            .results()
            .map(part -> part.group(1) == null ? part.group() : part.group(1).replace("``", "`"))
            .toList();
    if (names.isEmpty()) {
      throw new SqlException("'" + name + "' is no column's name");
    }
    return new Column(Util.last(names), new Role.Path(names), scope -> scope.column(names));
  }

  /** A value. A column is returned as it is. */
  public static Column lit(@Nullable Object value) {
    return value instanceof Column column ? column : Literals.of(value);
  }

  /**
   * A SQL expression, perhaps with {@code AS name}. Each {@code ?} in it stands for the next of the
   * values or columns, which is the safe way to bring in what a user has typed.
   */
  public static Column expr(String sql, @Nullable Object... values) {
    return Scope.parsed(sql, Stream.of(values).map(Functions::lit).toList());
  }

  /** Any function by its name: a built-in one, or one that the session has declared. */
  public static Column call_function(String name, Column... arguments) {
    return new Column(
        Stream.of(arguments)
            .map(Column::toString)
            .collect(Collectors.joining(", ", name + "(", ")")),
        new Role.Plain(),
        scope ->
            new SqlUnresolvedFunction(
                    new SqlIdentifier(name, SqlParserPos.ZERO),
                    null,
                    null,
                    null,
                    null,
                    SqlFunctionCategory.USER_DEFINED_FUNCTION)
                .createCall(
                    SqlParserPos.ZERO,
                    Stream.of(arguments).map(column -> column.node.apply(scope)).toList()));
  }

  public static Column not(Column condition) {
    return Column.of("(NOT ?)", "NOT ?", condition);
  }

  /** The value where the condition holds. Go on with {@code when} and {@code otherwise}. */
  public static Column when(Column condition, @Nullable Object value) {
    return Column.cases(List.of(condition, lit(value)));
  }

  public static Column coalesce(Column... values) {
    return call_function("coalesce", values);
  }

  public static Column asc(String column) {
    return col(column).asc();
  }

  public static Column desc(String column) {
    return col(column).desc();
  }

  /** Null if any part is. */
  public static Column concat(Column first, Column... more) {
    return Stream.of(more)
        .reduce(
            first.cast("string"),
            (a, b) -> Column.of("concat(?, ?)", "? || ?", a, b.cast("string")));
  }

  /** The pieces between the matches of a Java regular expression. */
  public static Column split(Column text, String regex) {
    return Column.of("split(?, ?)", "REGEXP_SPLIT_TO_ARRAY(?, ?)", text, regex);
  }

  /** A row for each element of a list. It stands alone in {@code select} or {@code withColumn}. */
  public static Column explode(Column list) {
    return new Column("col", new Role.Explode(list), misplaced("explode", "select or withColumn"));
  }

  /** The unit is {@code year}, {@code month}, {@code week}, {@code day}, {@code hour} and so on. */
  public static Column date_trunc(String unit, Column time) {
    return call_function("date_trunc", lit(unit), time);
  }

  /** With a pattern of {@code DateTimeFormatter}. */
  public static Column date_format(Column time, String pattern) {
    return call_function("date_format", time, lit(pattern));
  }

  public static Column to_date(Column time) {
    return time.cast("date").as("to_date(" + time + ")");
  }

  /** The instant so many seconds after 1970. */
  public static Column timestamp_seconds(Column seconds) {
    return Column.of("timestamp_seconds(?)", "TO_TIMESTAMP(?)", seconds);
  }

  public static Column timestamp_millis(Column millis) {
    return Column.of("timestamp_millis(?)", "TO_TIMESTAMP(? * 0.001)", millis);
  }

  public static Column round(Column number, int places) {
    return call_function("round", number, lit(places));
  }

  public static Column upper(Column value) {
    return Column.of("upper(?)", "UPPER(?)", value);
  }

  public static Column lower(Column value) {
    return Column.of("lower(?)", "LOWER(?)", value);
  }

  public static Column length(Column value) {
    return Column.of("length(?)", "LENGTH(?)", value);
  }

  public static Column abs(Column value) {
    return Column.of("abs(?)", "ABS(?)", value);
  }

  public static Column floor(Column value) {
    return Column.of("floor(?)", "FLOOR(?)", value);
  }

  public static Column ceil(Column value) {
    return Column.of("ceil(?)", "CEIL(?)", value);
  }

  public static Column sqrt(Column value) {
    return Column.of("sqrt(?)", "SQRT(?)", value);
  }

  public static Column trim(Column text) {
    return Column.of("trim(?)", "TRIM(?)", text);
  }

  public static Column year(Column time) {
    return Column.of("year(?)", "EXTRACT(YEAR FROM ?)", time);
  }

  public static Column month(Column time) {
    return Column.of("month(?)", "EXTRACT(MONTH FROM ?)", time);
  }

  public static Column dayofmonth(Column time) {
    return Column.of("dayofmonth(?)", "EXTRACT(DAY FROM ?)", time);
  }

  public static Column hour(Column time) {
    return Column.of("hour(?)", "EXTRACT(HOUR FROM ?)", time);
  }

  public static Column minute(Column time) {
    return Column.of("minute(?)", "EXTRACT(MINUTE FROM ?)", time);
  }

  /** The values that are not null, or with {@code "*"} the rows. */
  public static Column count(Column value) {
    return value.role.equals(new Role.Path(List.of("*")))
        ? Column.of("count(1)", "COUNT(*)")
        : call_function("count", value);
  }

  public static Column count(String column) {
    return count(col(column));
  }

  public static Column countDistinct(Column value) {
    return Column.of("count(DISTINCT ?)", "COUNT(DISTINCT ?)", value);
  }

  public static Column countDistinct(String column) {
    return countDistinct(col(column));
  }

  public static Column sum(Column value) {
    return call_function("sum", value);
  }

  public static Column sum(String column) {
    return sum(col(column));
  }

  public static Column avg(Column value) {
    return call_function("avg", value);
  }

  public static Column avg(String column) {
    return avg(col(column));
  }

  public static Column min(Column value) {
    return call_function("min", value);
  }

  public static Column min(String column) {
    return min(col(column));
  }

  public static Column max(Column value) {
    return call_function("max", value);
  }

  public static Column max(String column) {
    return max(col(column));
  }

  /** Of a sample. */
  public static Column stddev(Column value) {
    return call_function("stddev", value);
  }

  /** The value in the row where the other column is greatest. */
  public static Column max_by(Column value, Column order) {
    return Column.of("max_by(?, ?)", "ARG_MAX(?, ?)", value, order);
  }

  public static Column min_by(Column value, Column order) {
    return Column.of("min_by(?, ?)", "ARG_MIN(?, ?)", value, order);
  }

  /** Tumbling windows of a length such as {@code 10 minutes}. */
  public static Column window(Column time, String length) {
    return window(time, Windows.tumbling(Literals.duration(length)));
  }

  public static Column window(Column time, String length, String slide) {
    return window(time, length, slide, "0 seconds");
  }

  public static Column window(Column time, String length, String slide, String offset) {
    return window(
        time,
        Windows.hopping(Literals.duration(length), Literals.duration(slide))
            .withOffset(Literals.duration(offset)));
  }

  /** The sessions of each group of the other keys. */
  public static Column session_window(Column time, String gap) {
    return window(time, Windows.session(Literals.duration(gap)));
  }

  /**
   * Windows as a key of {@code groupBy}. The result has the columns {@code window_start} and {@code
   * window_end}, which are also found as {@code window.start} and {@code window.end}, and together
   * under the one name "window". That may be the time of further windows. Tumbling and hopping
   * windows follow the session's zone, and those of whole weeks start on Monday.
   */
  public static Column window(Column time, Windows windows) {
    return new Column("window", new Role.Window(time, windows), misplaced("window", "groupBy"));
  }

  private static Function<Scope, SqlNode> misplaced(String function, String place) {
    return scope -> {
      throw scope.refuse(function + "(...) can only be a whole argument of " + place);
    };
  }
}
