package io.millrace.sql.internal.plan;

import com.google.common.collect.ImmutableList;
import io.millrace.sql.SqlException;
import io.millrace.sql.internal.function.Library;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.jspecify.annotations.Nullable;

/**
 * Changes the words that other dialects take and Calcite's parser does not. Each keeps its length,
 * so that no position moves.
 */
final class Respelling {
  /** A letter that stands for the first of a name which the parser would take for a keyword. */
  private static final String DISGUISES = "\u16a0\u16a1\u16a2\u16a3";

  private static final String INITIALS = "dDtT";
  private static final Pattern DISGUISED =
      Pattern.compile("[" + DISGUISES + "](?i:ate|ime|imestamp)");
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "'[^']*+'|\"[^\"]*+\"|--[^\n]*+|(?s:/\\*.*?(?:\\*/|\\z))|[()\\[\\]]|//",
              "\\bINTERVAL\\s*+(?<length>'\\d++ ++[a-z]++')",
              "(?<backticks>`[^`\"]++`)",
              "\\bBY\\s++(?<all>ALL)(?=\\s*+(?:$|[);]|--|(?:ORDER|HAVING|LIMIT|QUALIFY|UNION)\\b))",
              "\\b(?<difference>DATE_?DIFF)(?=\\s*+\\(\\s*+')",
              // As types and in literals, these words are left alone.
              "::\\s*+\\w++|\\bAS\\s++\\w++(?=\\s*+(?:\\)|ARRAY\\b))",
              "\\b(?<name>DATE|TIME|TIMESTAMP)\\b(?!\\s*+(?:['(]|(?:WITH|WITHOUT|ZONE)\\b))"),
          Pattern.CASE_INSENSITIVE);

  private Respelling() {}

  static String forParser(String text) {
    StringBuilder plain = new StringBuilder(text.stripTrailing());
    Matcher token = TOKEN.matcher(text);
    for (int open = 0; token.find(); ) {
      char first = text.charAt(token.start());
      open += first == '(' || first == '[' ? 1 : first == ')' || first == ']' ? -1 : 0;
      if (open > Syntax.MAX_PARENTHESES) {
        throw Syntax.tooDeep();
      } else if (token.group().equals("//")) {
        throw new SqlException("// would begin a comment. For a whole quotient, write DIV(a, b)");
      } else if (token.group("backticks") != null) {
        plain.setCharAt(token.start(), '"');
        plain.setCharAt(token.end() - 1, '"');
      } else if (token.group("length") != null) {
        plain.setCharAt(token.start("length"), ' ');
        plain.setCharAt(token.end() - 1, ' ');
      } else if (token.group("all") != null) {
        // Spellings knows this name.
        plain.replace(token.start("all"), token.end(), "\"*\"");
      } else if (token.group("difference") != null) {
        // The parser has rules of its own for these, with the unit as a keyword.
        plain.replace(
            token.start(),
            token.end(),
            (Library.DATE_DIFF + " ").substring(0, token.group().length()));
      } else if (token.group("name") != null) {
        plain.setCharAt(token.start(), DISGUISES.charAt(INITIALS.indexOf(first)));
      }
    }
    return plain.toString().replaceFirst(";$", "");
  }

  /** Gives the disguised names back. */
  static String undo(String text) {
    return DISGUISED
        .matcher(text)
        .replaceAll(
            name ->
                INITIALS.charAt(DISGUISES.indexOf(name.group().charAt(0)))
                    + name.group().substring(1));
  }

  static SqlNode undo(SqlNode parsed) {
    parsed.accept(
        new SqlBasicVisitor<@Nullable Void>() {
          @Override
          public @Nullable Void visit(SqlCall call) {
            // An operator's own way of visiting leaves out aliases.
            call.getOperandList().stream()
                .filter(Objects::nonNull)
                .forEach(part -> part.accept(this));
            return null;
          }

          @Override
          public @Nullable Void visit(SqlIdentifier name) {
            name.names =
                name.names.stream().map(Respelling::undo).collect(ImmutableList.toImmutableList());
            return null;
          }
        });
    return parsed;
  }
}
