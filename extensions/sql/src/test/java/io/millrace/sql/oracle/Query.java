package io.millrace.sql.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One block of a file under {@code resources/oracle}: a comment with a title and marks, the query,
 * and after {@code -- DuckDB:} its other spelling, if it needs one.
 *
 * @param appends marked {@code [append]}: the append mode must take it
 * @param empty marked {@code [empty]}: it has no rows. Every other query must have some
 * @param zone marked {@code [zone ID]}, or else UTC
 */
record Query(
    String title, String sql, String duckDbSql, boolean appends, boolean empty, ZoneId zone) {
  private static final Pattern ZONE = Pattern.compile("\\[zone (\\S+)]");

  static Stream<Query> in(String file) {
    return Stream.of(resource(file).strip().split("\n\n")).map(Query::parse);
  }

  static String resource(String file) {
    return text("/oracle/" + file + ".sql");
  }

  static String text(String file) {
    try (InputStream in = Query.class.getResourceAsStream(file)) {
      return new String(requireNonNull(in, file).readAllBytes(), UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Query parse(String block) {
    String heading = block.substring("-- ".length(), block.indexOf('\n'));
    String[] spellings = block.substring(block.indexOf('\n') + 1).split("\n-- DuckDB:\n", 2);
    Matcher zone = ZONE.matcher(heading);
    return new Query(
        heading.replaceAll(" \\[.*", ""),
        spellings[0],
        spellings[spellings.length - 1],
        heading.contains("[append]"),
        heading.contains("[empty]"),
        ZoneId.of(zone.find() ? zone.group(1) : "UTC"));
  }

  boolean mentions(String name) {
    return Pattern.compile("(?i)\\b" + name + "\\b").matcher(sql).find();
  }
}
