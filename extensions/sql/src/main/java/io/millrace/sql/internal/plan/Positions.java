package io.millrace.sql.internal.plan;

import io.millrace.sql.SqlException;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where in its query each part of a plan came from. The place is a hint on the node,
 * since Calcite's rules carry hints over.
 */
public final class Positions {
  static final String HINT = "AT";
  private static final int EXCERPT = 40;

  private final Function<SqlParserPos, String> places;
  private final IdentityHashMap<RelNode, SqlParserPos> claimed = new IdentityHashMap<>();

  private Positions(Function<SqlParserPos, String> places) {
    this.places = places;
  }

  static Positions inText(String text) {
    return new Positions(at -> describe(text, at));
  }

  /** All of a data frame's step is one place. */
  static Positions inStep(String step) {
    return new Positions(at -> "In " + step);
  }

  String describe(SqlParserPos at) {
    return places.apply(at);
  }

  /** An error that points at the text of this node, or else of the nearest below it. */
  public static SqlException refuse(RelNode node, String problem) {
    return new SqlException(place(node, problem));
  }

  public static String place(RelNode node, String problem) {
    for (RelNode at = node; ; at = at.getInput(at.getInputs().size() - 1)) {
      if (at instanceof Hintable hinted && !hinted.getHints().isEmpty()) {
        return Collections.min(
                    hinted.getHints(), Comparator.comparing(hint -> hint.inheritPath.size()))
                .listOptions
                .get(0)
            + ": "
            + problem;
      }
      if (at.getInputs().isEmpty()) {
        return problem;
      }
    }
  }

  static String describe(String text, @Nullable SqlParserPos at) {
    return at == null || at.getLineNum() < 1
        ? "In the query"
        : "Line %d, column %d, at '%s'"
            .formatted(at.getLineNum(), at.getColumnNum(), excerpt(text, at));
  }

  static String excerpt(String text, @Nullable SqlParserPos at) {
    if (at == null || at.getLineNum() < 1) {
      return "";
    }
    String line = text.lines().skip(at.getLineNum() - 1L).findFirst().orElse("");
    String rest =
        line.substring(Math.max(0, Math.min(line.length(), at.getColumnNum() - 1))).strip();
    return rest.length() > EXCERPT ? rest.substring(0, EXCERPT) + "..." : rest;
  }

  /** The text of a node, on one line. */
  static String slice(String text, SqlParserPos at) {
    int start = SqlParserUtil.lineColToIndex(text, at.getLineNum(), at.getColumnNum());
    int end = SqlParserUtil.lineColToIndex(text, at.getEndLineNum(), at.getEndColumnNum()) + 1;
    return start < 0 || end > text.length() || start >= end
        ? "?"
        : text.substring(start, end).replaceAll("\\s+", " ");
  }

  /** Inner parts of a query claim their nodes first. */
  void claim(@Nullable RelNode node, SqlParserPos at) {
    if (node != null && at.getLineNum() > 0 && claimed.putIfAbsent(node, at) == null) {
      node.getInputs().forEach(input -> claim(input, at));
    }
  }

  RelNode mark(RelNode node) {
    RelNode copy = Plans.withInputs(node, this::mark);
    SqlParserPos at = claimed.get(node);
    return at != null && copy instanceof Hintable hinted && hinted.getHints().isEmpty()
        ? hinted.withHints(List.of(RelHint.builder(HINT).hintOption(describe(at)).build()))
        : copy;
  }

  /** For a step, to which all nodes belong that have no place yet. */
  RelNode markRest(RelNode plan) {
    claim(plan, new SqlParserPos(1, 1));
    return mark(plan);
  }
}
