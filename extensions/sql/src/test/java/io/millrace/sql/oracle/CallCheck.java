package io.millrace.sql.oracle;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call from a file under {@code resources/functions}. The top of {@code calls.txt} explains the
 * parts.
 */
record CallCheck(
    String sql, String duckDbSql, String fails, String only, @Nullable String refusal) {
  private static final Pattern LINE =
      Pattern.compile("(.+?)(?: => (.+?))?(?: FAILS (.+?))?(?: ONLY (.+?))?(?: REFUSED (.+))?");
  private static final Pattern CHOICE = Pattern.compile("\\$[A-Z]+");

  static List<CallCheck> in(String file) {
    Map<String, List<String>> choices = new HashMap<>();
    List<CallCheck> checks = new ArrayList<>();
    for (String line : lines(file).toList()) {
      String[] definition = line.split(" = ", 2);
      if (definition.length == 2 && CHOICE.matcher(definition[0]).matches()) {
        choices.put(definition[0], List.of(definition[1].split(", ")));
      } else {
        expanded(line, choices).map(CallCheck::parse).forEach(checks::add);
      }
    }
    return checks;
  }

  static Stream<String> lines(String file) {
    return Query.text("/functions/" + file + ".txt")
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"));
  }

  /** The arguments' names, such as {@code text1}. */
  List<String> columns() {
    return Argument.USE.matcher(sql).results().map(MatchResult::group).distinct().toList();
  }

  private static Stream<String> expanded(String line, Map<String, List<String>> choices) {
    Matcher choice = CHOICE.matcher(line);
    if (!choice.find()) {
      return Stream.of(line);
    }
    String name = choice.group();
    return requireNonNull(choices.get(name), name).stream()
        .map(
            value ->
                line.replaceAll(Pattern.quote(name) + "(?![A-Z])", Matcher.quoteReplacement(value)))
        .flatMap(filled -> expanded(filled, choices));
  }

  private static CallCheck parse(String line) {
    Matcher parts = LINE.matcher(line);
    assertThat(parts.matches()).isTrue();
    return new CallCheck(
        parts.group(1),
        Objects.requireNonNullElse(parts.group(2), parts.group(1)),
        Objects.requireNonNullElse(parts.group(3), "FALSE"),
        Objects.requireNonNullElse(parts.group(4), "TRUE"),
        parts.group(5));
  }
}
