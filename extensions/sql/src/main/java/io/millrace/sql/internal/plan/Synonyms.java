package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Other dialects' functions that are another way to write something that Calcite has. */
final class Synonyms {
  /** A name, its number of arguments, and what it stands for. */
  private static final Map<String, String> BY_NAME_AND_ARITY =
      """
      COUNT 0 COUNT(*)
      COUNT_IF 1 COUNTIF($1)
      MEAN 1 AVG($1)
      CORR 2 COVAR_POP($1, $2) / NULLIF(SQRT(COVAR_POP($1, $1 + 0 * $2) * COVAR_POP($2, $2 + 0 * $1)), 0)
      MAX_BY 2 ARG_MAX($1, $2)
      MIN_BY 2 ARG_MIN($1, $2)
      MEDIAN 1 PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY $1)
      QUANTILE_CONT 2 PERCENTILE_CONT($2) WITHIN GROUP (ORDER BY $1)
      QUANTILE_DISC 2 PERCENTILE_DISC($2) WITHIN GROUP (ORDER BY $1)
      APPROX_COUNT_DISTINCT 1 COUNT(DISTINCT $1)
      DATE 1 CAST($1 AS DATE)
      DAY 1 EXTRACT(DAY FROM $1)
      DAYNAME 1 DATE_FORMAT($1, 'EEEE')
      MONTHNAME 1 DATE_FORMAT($1, 'MMMM')
      DAYOFWEEK 1 MOD(EXTRACT(ISODOW FROM $1), 7)
      ISODOW 1 EXTRACT(ISODOW FROM $1)
      LPAD 2 LPAD($1, $2, ' ')
      RPAD 2 RPAD($1, $2, ' ')
      TO_DATE 1 CAST($1 AS DATE)
      STRING_SPLIT 2 SPLIT($1, $2)
      ARRAY_LENGTH 1 CARDINALITY($1)
      SUBSTR 2 SUBSTRING($1, $2)
      SUBSTR 3 SUBSTRING($1, $2, $3)
      TRUNC 1 TRUNCATE($1)
      LOG 1 LOG10($1)
      """
          .lines()
          .map(line -> line.split(" ", 3))
          .collect(Collectors.toMap(words -> words[0] + " " + words[1], words -> words[2]));

  private Synonyms() {}

  /** What a call stands for, or null. */
  static @Nullable SqlNode of(String name, List<SqlNode> arguments, SqlParserPos at) {
    String template = BY_NAME_AND_ARITY.get(name + " " + arguments.size());
    if (template == null) {
      return null;
    }
    SqlShuttle filling =
        new SqlShuttle() {
          @Override
          public SqlNode visit(SqlIdentifier place) {
            return place.isStar()
                ? place
                : arguments.get(Integer.parseInt(place.getSimple().substring(1)) - 1);
          }
        };
    return requireNonNull(Syntax.selectItem(template).accept(filling)).clone(at);
  }
}
