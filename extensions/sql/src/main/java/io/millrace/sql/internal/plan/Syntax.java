package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Parses a query, within limits that keep its planning quick and off the end of the stack. */
final class Syntax {
  private static final int MAX_LENGTH = 200_000;
  private static final int MAX_PARENTHESES = 50;
  private static final int MAX_DEPTH = 200;
  private static final Pattern QUOTED_OR_BRACKET =
      Pattern.compile(
          "'[^']*+'|\"[^\"]*+\"|`([^`\"]++)`|--[^\n]*+|(?s:/\\*.*?(?:\\*/|\\z))|[()\\[\\]]");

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
    SqlNode query = parse(text, SqlParser::parseStmt);
    if (!query.isA(SqlKind.QUERY)) {
      throw new SqlException(
          "Only a query can run here. Declare tables and views on the session, and write a result with writeTo(...)");
    }
    return query;
  }

  static SqlNode expression(String text) {
    return parse(text, SqlParser::parseExpression);
  }

  private interface Rule {
    SqlNode parse(SqlParser parser) throws SqlParseException;
  }

  private static SqlNode parse(String text, Rule rule) {
    try {
      SqlNode parsed = rule.parse(SqlParser.create(plain(text), CONFIG));
      checkDepth(parsed, 0);
      return requireNonNull(parsed.accept(new Spellings()));
    } catch (SqlParseException e) {
      if (e.getCause() instanceof StackOverflowError) {
        throw tooDeep();
      }
      throw new SqlException(Positions.describe(text, e.getPos()) + ": " + explain(text, e), e);
    }
  }

  /** Without a last semicolon, and with double quotes for backticks. No position moves. */
  private static String plain(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new SqlException(
          "A query may have at most 200,000 characters. Put long lists in a table");
    }
    StringBuilder plain = new StringBuilder(text.stripTrailing());
    Matcher token = QUOTED_OR_BRACKET.matcher(text);
    for (int open = 0; token.find(); ) {
      char first = text.charAt(token.start());
      open += first == '(' || first == '[' ? 1 : first == ')' || first == ']' ? -1 : 0;
      if (open > MAX_PARENTHESES) {
        throw tooDeep();
      }
      if (token.group(1) != null) {
        plain.setCharAt(token.start(), '"');
        plain.setCharAt(token.end() - 1, '"');
      }
    }
    if (plain.isEmpty()) {
      throw new SqlException("The query is empty");
    }
    return plain.charAt(plain.length() - 1) == ';'
        ? plain.substring(0, plain.length() - 1)
        : plain.toString();
  }

  private static void checkDepth(@Nullable SqlNode node, int depth) {
    if (depth > MAX_DEPTH) {
      throw tooDeep();
    }
    List<? extends @Nullable SqlNode> parts =
        node instanceof SqlCall call
            ? call.getOperandList()
            : node instanceof SqlNodeList list ? list : List.of();
    parts.forEach(part -> checkDepth(part, depth + 1));
  }

  static SqlException tooDeep() {
    return new SqlException(
        "A query may nest %d parentheses and %d operators. Use IN for a long chain of ORs"
            .formatted(MAX_PARENTHESES, MAX_DEPTH));
  }

  private static String explain(String text, SqlParseException e) {
    String problem =
        Util.first(e.getMessage(), "")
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
