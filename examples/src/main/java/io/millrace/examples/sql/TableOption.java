package io.millrace.examples.sql;

import io.millrace.examples.cli.UsageException;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlException;
import io.millrace.status.MillraceException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The value of one {@code --table}.
 *
 * @param needsJson whether a column has a {@code PATH} or is a map
 * @param place a file, a folder, a glob, or {@code kafka:TOPIC}
 */
record TableOption(String name, Schema schema, boolean needsJson, String place) {
  private static final Pattern SYNTAX =
      Pattern.compile("\\s*([\\p{L}_][\\p{L}\\d_]*)\\s*\\((.*?)\\)\\s*=\\s*(.+)", Pattern.DOTALL);
  private static final Pattern JSON_ONLY = Pattern.compile("(?i)\\bPATH\\s*'|\\bMAP\\s*<");
  private static final String KAFKA = "kafka:";

  static TableOption parse(String text) {
    Matcher parts = SYNTAX.matcher(text);
    if (!parts.matches()) {
      throw new UsageException(
          "--table needs NAME(COLUMN TYPE, ...)=FILE, such as"
              + " 'flights(delay INT, origin VARCHAR)=flights.csv', not "
              + text
              + ".");
    }
    try {
      String columns = parts.group(2);
      return new TableOption(
          parts.group(1), Schema.parse(columns), JSON_ONLY.matcher(columns).find(), parts.group(3));
    } catch (SqlException e) {
      throw new MillraceException("in the columns of " + parts.group(1) + ": " + e.getMessage());
    }
  }

  /** A table may have any letters in its name, and a source only some. */
  String sourceName() {
    return name.replaceAll("\\W", "-") + Integer.toHexString(name.hashCode());
  }

  Optional<String> topic() {
    return place.startsWith(KAFKA)
        ? Optional.of(place.substring(KAFKA.length()))
        : Optional.empty();
  }

  /** What follows the dot, if the text starts with this table's name and one. */
  Optional<String> columnIn(String text) {
    return text.regionMatches(true, 0, name + ".", 0, name.length() + 1)
        ? Optional.of(text.substring(name.length() + 1))
        : Optional.empty();
  }
}
