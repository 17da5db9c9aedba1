package io.millrace.sql.internal.plan;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.function.Library;
import io.millrace.sql.internal.row.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlBasicFunction;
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
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.util.Optionality;
import org.jspecify.annotations.Nullable;

/**
 * Finds the functions of the {@link Vocabulary}. A name is looked for among the session's own, the
 * {@link Library}'s, the standard's and then other dialects', so that overloads of two never mix.
 */
final class Operators implements SqlOperatorTable {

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

  /** Calcite's casts a double to a decimal, which loses its small digits. */
  static final SqlOperator MOD =
      ((SqlBasicFunction) SqlStdOperatorTable.MOD)
          .withOperandTypeChecker(OperandTypes.NUMERIC_NUMERIC)
          .withReturnTypeInference(
              call ->
                  call.collectOperandTypes().stream().anyMatch(SqlTypeUtil::isApproximateNumeric)
                      ? Types.nullable(SqlTypeName.DOUBLE)
                      : ReturnTypes.NULLABLE_MOD.inferReturnType(call));

  private static final List<SqlOperator> ADDED =
      Stream.of(
              WindowFunction.ALL,
              Library.added(),
              List.of(PERCENTILE_CONT, MOD, SqlLibraryOperators.TRY_CAST))
          .<SqlOperator>flatMap(List::stream)
          .toList();

  private final Map<String, SqlOperator> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  void add(SqlFunction function) {
    if (declared.putIfAbsent(function.getName(), function) != null) {
      throw new SqlException(
          "There is a function called '" + function.getName() + "' already. Choose another name");
    }
  }

  boolean isDeclared(String name) {
    return declared.containsKey(name);
  }

  @Override
  public void lookupOperatorOverloads(
      SqlIdentifier name,
      @Nullable SqlFunctionCategory category,
      SqlSyntax syntax,
      List<SqlOperator> found,
      SqlNameMatcher matcher) {
    if (!name.isSimple()) {
      return;
    }
    int before = found.size();
    (isDeclared(name.getSimple()) ? declared.values() : ADDED)
        .stream()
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
    return Stream.concat(declared.values().stream(), ADDED.stream()).toList();
  }

  static boolean isAggregate(String name) {
    List<SqlOperator> found = new ArrayList<>();
    new Operators()
        .lookupOperatorOverloads(
            new SqlIdentifier(name, SqlParserPos.ZERO),
            null,
            SqlSyntax.FUNCTION,
            found,
            SqlNameMatchers.withCaseSensitive(false));
    return found.stream().anyMatch(SqlOperator::isAggregator);
  }
}
