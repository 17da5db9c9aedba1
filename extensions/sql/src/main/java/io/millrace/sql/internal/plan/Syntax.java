package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Parses a query, within limits that keep its planning quick and off the end of the stack. */
public final class Syntax {
  private static final int MAX_LENGTH = 200_000;
  static final int MAX_PARENTHESES = 50;
  private static final int MAX_DEPTH = 200;

  static final SqlConformance CONFORMANCE =
      new SqlDelegatingConformance(SqlConformanceEnum.LENIENT) {
        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
          return true;
        }
      };

  /** Babel's parser reserves the fewest words. */
  private static final SqlParser.Config CONFIG =
      SqlParser.config()
          .withParserFactory(SqlBabelParserImpl.FACTORY)
          .withConformance(CONFORMANCE)
          .withCaseSensitive(false)
          .withUnquotedCasing(Casing.UNCHANGED);

  private Syntax() {}

  static SqlNode query(String text) {
    SqlNode query = template(text);
    if (!query.isA(SqlKind.QUERY)) {
      throw new SqlException(
          "Only a query can run here. Declare tables and views on the session, and write a result with writeTo(...)");
    }
    return query;
  }

  /** The same for one expression, perhaps with its alias. */
  public static SqlNode selectItem(String text) {
    SqlNode query;
    try {
      query = template("SELECT " + text);
    } catch (SqlException e) {
      throw new SqlException(
          "In the expression '%s'%s"
              .formatted(
                  text, String.valueOf(e.getMessage()).replaceFirst("^Line \\d+, column \\d+", "")),
          e);
    }
    if (query instanceof SqlSelect select
        && select.getSelectList().size() == 1
        && select.getOperandList().stream()
                .filter(part -> part != null && !SqlNodeList.isEmptyList(part))
                .count()
            == 1) {
      return select.getSelectList().get(0);
    }
    throw new SqlException("'" + text + "' is more than one expression");
  }

  /** The text of each expression in the outer select list that has no name. */
  static List<String> unnamed(SqlNode query, String text) {
    if (query instanceof SqlSelect select) {
      return select.getSelectList().stream()
          .filter(item -> SqlValidatorUtil.alias(item) == null)
          .map(item -> Positions.slice(text, item.getParserPosition()))
          .toList();
    }
    return query instanceof SqlWith with
        ? unnamed(with.body, text)
        : query.isA(SqlKind.SET_QUERY) || query.isA(Set.of(SqlKind.ORDER_BY))
            ? unnamed(((SqlCall) query).operand(0), text)
            : List.of();
  }

  static SqlNode finished(SqlNode parsed, Predicate<String> isDeclared, Positions positions) {
    checkDepth(parsed, 0);
    PlanSizeLimit.check(parsed);
    Vocabulary.check(parsed, isDeclared, positions);
    return requireNonNull(parsed.accept(new Spellings(isDeclared)));
  }

  /** A query as it is written, to be filled in and then {@link #finished}. */
  public static SqlNode template(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new SqlException(
          "A query may have at most 200,000 characters. Put long lists in a table");
    }
    if (text.isBlank()) {
      throw new SqlException("The query is empty");
    }
    try {
      SqlNode parsed = SqlParser.create(Respelling.forParser(text), CONFIG).parseStmt();
      checkDepth(parsed, 0);
      return Respelling.undo(parsed);
    } catch (SqlParseException e) {
      if (e.getCause() instanceof StackOverflowError) {
        throw tooDeep();
      }
      throw new SqlException(Positions.describe(text, e.getPos()) + ": " + explain(text, e), e);
    }
  }

  /** Gives the number of nodes. The parser repeats the subject of a CASE for each of its WHENs. */
  private static int checkDepth(@Nullable SqlNode node, int depth) {
    int nodes = node == null ? 0 : 1;
    for (SqlNode part : parts(node)) {
      if (depth >= MAX_DEPTH) {
        throw tooDeep();
      }
      nodes += checkDepth(part, depth + 1);
      if (nodes > MAX_LENGTH) {
        throw new SqlException(
            "A query may have at most 200,000 parts, with the subject of each CASE written out for each WHEN. Use a subquery");
      }
    }
    return nodes;
  }

  /** Every call in a node, the outer before the inner. */
  static Stream<SqlCall> calls(SqlNode node) {
    return nodes(node).filter(SqlCall.class::isInstance).map(SqlCall.class::cast);
  }

  static Stream<SqlNode> nodes(@Nullable SqlNode node) {
    return Stream.concat(Stream.ofNullable(node), parts(node).stream().flatMap(Syntax::nodes));
  }

  static List<? extends @Nullable SqlNode> parts(@Nullable SqlNode node) {
    return node instanceof SqlCall call
        ? call.getOperandList()
        : node instanceof SqlNodeList list ? list : List.of();
  }

  static SqlException tooDeep() {
    return new SqlException(
        "A query may nest %d parentheses and %d operators. Use IN for a long chain of ORs"
            .formatted(MAX_PARENTHESES, MAX_DEPTH));
  }

  private static String explain(String text, SqlParseException e) {
    String problem =
        Respelling.undo(Util.first(e.getMessage(), ""))
            .lines()
            .findFirst()
            .orElse("")
            .replaceFirst(" at line \\d+, column \\d+\\.?", "");
    SqlAbstractParserImpl.Metadata words = SqlParser.create("", CONFIG).getMetadata();
    // The parser stops at the word, or at a comma or a keyword just before it.
    Matcher near = Pattern.compile("\\w+").matcher(Positions.excerpt(text, e.getPos()));
    return near.results()
        .limit(2)
        .map(MatchResult::group)
        .filter(word -> words.isReservedWord(word.toUpperCase(Locale.ROOT)))
        .reduce((first, second) -> second)
        .map(word -> "%s. If %s is a name, quote it: \"%s\"".formatted(problem, word, word))
        .orElse(problem);
  }
}
