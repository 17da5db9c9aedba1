package io.millrace.sql.oracle;

import static java.util.Objects.requireNonNull;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A kind of argument from {@code functions/arguments.txt}, with its edge values as SQL. */
record Argument(String name, String type, List<String> literals) {
  /** A kind's name and a digit, such as {@code text1}. */
  static final Pattern USE = Pattern.compile("\\b([a-z]+)[1-3]\\b");

  /** Literals of these need no cast, and Calcite gives them other types than columns have. */
  private static final Set<String> BARE =
      Set.of("INTEGER", "VARCHAR", "BOOLEAN", "DATE", "TIME", "TIMESTAMP");

  static Map<String, Argument> all() {
    return CallCheck.lines("arguments")
        .map(line -> List.of((line + " | NULL").split(" \\| ")))
        .map(parts -> new Argument(parts.get(0), parts.get(1), parts.subList(2, parts.size())))
        .collect(Collectors.toMap(Argument::name, argument -> argument));
  }

  static Argument of(String column, Map<String, Argument> all) {
    return requireNonNull(all.get(column.substring(0, column.length() - 1)), column);
  }

  /** Each value, as an expression. */
  List<Compiled> values() {
    return IntStream.range(0, literals.size())
        .mapToObj(value -> Compiled.constant(typed(value), ZoneOffset.UTC))
        .toList();
  }

  String typed(int value) {
    String literal = literals.get(value);
    // No literal is an empty array, so it is the matches of what does not match.
    return "CAST(%s AS %s)"
        .formatted(literal.equals("[]") ? "REGEXP_EXTRACT_ALL('', 'x')" : literal, type);
  }

  String asWritten(int value) {
    String literal = literals.get(value);
    return BARE.contains(type) && !literal.equals("NULL") && !literal.startsWith("-")
        ? literal
        : typed(value);
  }

  String duckDbTable() {
    return IntStream.range(0, literals.size())
        .mapToObj(value -> "(%d, %s)".formatted(value, typed(value)))
        .collect(
            Collectors.joining(", ", "CREATE TABLE " + name + "_values (id, value) AS VALUES ", ""))
        .replaceAll("CAST\\(('[^']*') AS VARBINARY\\)", "encode($1)")
        .replace("WITH LOCAL TIME", "WITH TIME");
  }
}
