package io.millrace.sql.internal.plan;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlBasicAggFunction;
import org.apache.calcite.sql.fun.SqlLibrary;
import org.apache.calcite.sql.fun.SqlLibraryOperatorTableFactory;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.util.Optionality;
import org.jspecify.annotations.Nullable;

/**
 * The functions that a query may call. A name is looked for among the session's own, then the
 * standard's, then other dialects' in turn, so that overloads of two dialects never mix.
 */
final class Operators implements SqlOperatorTable {
  /** They mean nothing here, and would hide columns of their names. */
  private static final Set<String> HIDDEN =
      Set.of(
          "USER",
          "CURRENT_USER",
          "SESSION_USER",
          "SYSTEM_USER",
          "CURRENT_ROLE",
          "CURRENT_PATH",
          "CURRENT_CATALOG",
          "CURRENT_SCHEMA");

  private static final List<SqlLibrary> DIALECTS =
      List.of(SqlLibrary.POSTGRESQL, SqlLibrary.SPARK, SqlLibrary.BIG_QUERY);

  /** Calcite's has the type of its values, so the median of 1 and 2 would be whole. */
  static final SqlOperator PERCENTILE_CONT =
      SqlBasicAggFunction.create(
              SqlKind.PERCENTILE_CONT,
              call ->
                  Types.nullable(
                      Types.FACTORY
                          .getTypeSystem()
                          .deriveAvgAggType(Types.FACTORY, call.getCollationType())),
              OperandTypes.UNIT_INTERVAL_NUMERIC_LITERAL)
          .withFunctionType(SqlFunctionCategory.SYSTEM)
          .withGroupOrder(Optionality.MANDATORY)
          .withPercentile(true);

  private final List<SqlOperator> own = new ArrayList<>(WindowFunction.ALL);

  Operators(ZoneId zone) {
    own.addAll(new Library(zone).functions());
    own.add(PERCENTILE_CONT);
  }

  void add(SqlFunction function) {
    if (own.stream().anyMatch(other -> other.getName().equalsIgnoreCase(function.getName()))) {
      throw new SqlException(
          "There is a function called '" + function.getName() + "' already. Choose another name");
    }
    own.add(function);
  }

  @Override
  public void lookupOperatorOverloads(
      SqlIdentifier name,
      @Nullable SqlFunctionCategory category,
      SqlSyntax syntax,
      List<SqlOperator> found,
      SqlNameMatcher matcher) {
    if (!name.isSimple() || HIDDEN.contains(name.getSimple().toUpperCase(Locale.ROOT))) {
      return;
    }
    int before = found.size();
    own.stream()
        .filter(
            operator ->
                operator.getSyntax() == syntax
                    && operator.getName().equalsIgnoreCase(name.getSimple()))
        .forEach(found::add);
    if (found.size() == before) {
      SqlStdOperatorTable.instance()
          .lookupOperatorOverloads(name, category, syntax, found, matcher);
    }
    for (int i = 0; found.size() == before && i < DIALECTS.size(); i++) {
      SqlLibraryOperatorTableFactory.INSTANCE
          .getOperatorTable(DIALECTS.get(i))
          .lookupOperatorOverloads(name, category, syntax, found, matcher);
    }
  }

  @Override
  public List<SqlOperator> getOperatorList() {
    return List.copyOf(own);
  }

  static boolean isAggregate(String name) {
    List<SqlOperator> found = new ArrayList<>();
    new Operators(ZoneOffset.UTC)
        .lookupOperatorOverloads(
            new SqlIdentifier(name, SqlParserPos.ZERO),
            null,
            SqlSyntax.FUNCTION,
            found,
            SqlNameMatchers.withCaseSensitive(false));
    return found.stream().anyMatch(SqlOperator::isAggregator);
  }
}
