package io.millrace.sql.internal.function;

import static io.millrace.sql.internal.function.Library.TEXT;
import static io.millrace.sql.internal.function.Library.TEXTS;
import static io.millrace.sql.internal.function.Library.TRUTH;
import static io.millrace.sql.internal.function.Library.WHOLE;

import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** {@code LIKE}, and the functions of regular expressions. The pattern is the second argument. */
final class PatternFunctions {
  private static final int ALL = Integer.MAX_VALUE;
  private static final Pattern REPLACEMENT_PART = Pattern.compile("(?s)\\\\.?|[^\\\\]+");

  /** It cannot change whether there is a match, and would be tried again from every character. */
  private static final Pattern ANY_START = Pattern.compile("^\\.\\*\\??+(?![*+?{])");

  private PatternFunctions() {}

  static void addTo(Library library) {
    library.replace("LIKE", call -> like(call, false));
    library.replace("ILIKE", call -> like(call, true));
    for (String name : List.of("RLIKE", "REGEXP_LIKE", "REGEXP_CONTAINS")) {
      library.replace(name, PatternFunctions::finding);
    }
    library.add("REGEXP_MATCHES", TRUTH, List.of(TEXT, TEXT), PatternFunctions::finding);
    library.add("REGEXP_MATCHES", TRUTH, List.of(TEXT, TEXT, TEXT), PatternFunctions::finding);
    for (List<RelDataType> parameters : List.of(List.of(TEXT, TEXT), List.of(TEXT, TEXT, WHOLE))) {
      library.add("REGEXP_EXTRACT", TEXT, parameters, call -> extracting(call, false));
      library.add("REGEXP_EXTRACT_ALL", TEXTS, parameters, call -> extracting(call, true));
    }
    library.replace("REGEXP_REPLACE", PatternFunctions::replacing);
    library.add("REGEXP_SPLIT_TO_ARRAY", TEXTS, List.of(TEXT, TEXT), PatternFunctions::splitting);
  }

  private static Body like(Call call, boolean anyCase) {
    call.require(!SqlTypeUtil.isBinary(call.type(0)));
    String escape = call.size() > 2 ? call.fixed(2, text -> text) : "";
    call.check(escape, () -> new Like("", escape, anyCase));
    Function<Object, Like> patterns = call.compiled(1, text -> new Like(text, escape, anyCase));
    return values -> patterns.apply(values[1]).matches((String) values[0]);
  }

  private static Body finding(Call call) {
    String options = call.size() > 2 ? call.fixed(2, text -> text) : "";
    Function<Object, Regex> patterns =
        regex(call, options, text -> ANY_START.matcher(text).replaceFirst(""));
    return values ->
        patterns.apply(values[1]).find((String) values[0], found -> found.findAny().isPresent());
  }

  /** Without a number it takes the first group, as Spark does, or the match if there is none. */
  private static Body extracting(Call call, boolean all) {
    Function<Object, Regex> patterns = regex(call, "");
    if (call.size() > 2
        && call.constant(1) instanceof String text
        && call.constant(2) instanceof Number number) {
      call.check(text, () -> group(patterns.apply(text).groups(), Call.whole(number)));
    }
    return values -> {
      Regex regex = patterns.apply(values[1]);
      int groups = regex.groups();
      int group = values.length > 2 ? group(groups, Call.whole(values[2])) : Math.min(groups, 1);
      return regex.find(
          (String) values[0],
          matches -> {
            Stream<String> found = matches.map(match -> textOf(match, group));
            return all ? TextFunctions.listOf(found) : found.findFirst().orElse("");
          });
    };
  }

  private static Body replacing(Call call) {
    String options = call.size() > 3 ? call.fixed(3, text -> text) : "";
    Function<Object, Regex> patterns = regex(call, options.replace("g", ""));
    Function<Object, List<Object>> replacements = call.compiled(2, PatternFunctions::replacement);
    if (call.constant(1) instanceof String text && call.constant(2) instanceof String with) {
      call.check(text, () -> fitting(replacements.apply(with), patterns.apply(text)));
    }
    int most = options.contains("g") ? ALL : 1;
    return values -> {
      String text = (String) values[0];
      Regex regex = patterns.apply(values[1]);
      List<Object> parts = fitting(replacements.apply(values[2]), regex);
      return regex.find(text, matches -> replaced(text, matches.limit(most).iterator(), parts));
    };
  }

  private static String replaced(String text, Iterator<MatchResult> matches, List<Object> parts) {
    StringBuilder result = new StringBuilder();
    int start = 0;
    while (matches.hasNext()) {
      MatchResult match = matches.next();
      result.append(text, start, match.start());
      for (Object part : parts) {
        result.append(part instanceof Integer group ? textOf(match, group) : part);
        TextFunctions.checkLength(result.length());
      }
      start = match.end();
    }
    return result.append(text, start, text.length()).toString();
  }

  /** Texts, and the numbers of groups. */
  private static List<Object> replacement(String text) {
    return REPLACEMENT_PART
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .<Object>map(
            part -> {
              if (!part.startsWith("\\")) {
                return part;
              }
              if (!part.substring(1).matches("[0-9\\\\]")) {
                throw new IllegalArgumentException(
                    "a backslash must come before a digit or another backslash");
              }
              return part.endsWith("\\") ? "\\" : Integer.valueOf(part.substring(1));
            })
        .toList();
  }

  private static List<Object> fitting(List<Object> replacement, Regex regex) {
    for (Object part : replacement) {
      if (part instanceof Integer number) {
        group(regex.groups(), number);
      }
    }
    return replacement;
  }

  private static Body splitting(Call call) {
    Function<Object, Regex> patterns = regex(call, "");
    return values -> {
      String text = (String) values[0];
      return patterns.apply(values[1]).find(text, matches -> between(text, matches));
    };
  }

  private static List<String> between(String text, Stream<MatchResult> matches) {
    int[] start = {0};
    List<String> parts =
        TextFunctions.listOf(
            matches
                // An empty match splits only between two characters.
                .filter(match -> match.end() > start[0] && match.start() < text.length())
                .map(
                    match -> {
                      String part = text.substring(start[0], match.start());
                      start[0] = match.end();
                      return part;
                    }));
    parts.add(text.substring(start[0]));
    return parts;
  }

  private static Function<Object, Regex> regex(Call call, String options) {
    return regex(call, options, text -> text);
  }

  private static Function<Object, Regex> regex(
      Call call, String options, UnaryOperator<String> rewrite) {
    call.require(!SqlTypeUtil.isBinary(call.type(0)));
    call.check(options, () -> Regex.of("", options));
    return call.compiled(1, text -> Regex.of(rewrite.apply(text), options));
  }

  private static int group(int groups, long number) {
    if (number < 0 || number > groups) {
      throw new IllegalArgumentException("it has no group " + number);
    }
    return (int) number;
  }

  private static String textOf(MatchResult match, int group) {
    return Objects.requireNonNullElse(match.group(group), "");
  }
}
