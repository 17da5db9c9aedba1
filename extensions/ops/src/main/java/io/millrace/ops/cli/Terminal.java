package io.millrace.ops.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.status.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a command has of its process. A command gives each result twice: it {@link #say}s it for
 * people, and {@link #put}s it for programs. One of the two goes to {@code out}. Questions,
 * progress and errors go to {@code err}. The command's thread owns it, but any may {@link #note}.
 */
final class Terminal {
  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;
  private final Optional<Supplier<@Nullable String>> keyboard;
  private final Map<String, Object> fields = new LinkedHashMap<>();

  /** With JSON, what has been said. It is shown only before a question, which refers to it. */
  private final List<String> unsaid = new ArrayList<>();

  private boolean json;

  /** The keyboard reads a line, or null at the end of input. It is empty if nobody can type. */
  Terminal(
      PrintWriter out,
      PrintWriter err,
      Map<String, String> environment,
      Optional<Supplier<@Nullable String>> keyboard) {
    this.out = out;
    this.err = err;
    this.environment = environment;
    this.keyboard = keyboard;
  }

  static Terminal ofProcess() {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    // What the application's code prints is no part of a result.
    System.setOut(System.err);
    return new Terminal(
        out,
        new PrintWriter(System.err, true, UTF_8),
        System.getenv(),
        Optional.ofNullable(System.console()).map(console -> console::readLine));
  }

  PrintWriter out() {
    return out;
  }

  PrintWriter err() {
    return err;
  }

  Map<String, String> environment() {
    return environment;
  }

  void useJson() {
    json = true;
  }

  /** Prints a line. Any of it may come from the cluster, so all of it is made printable. */
  void say(String line) {
    if (json) {
      unsaid.add(line);
    } else {
      out.println(Printable.of(line));
    }
  }

  /** Sets a field of the JSON result, to text, a number, or a list, map or record of those. */
  void put(String field, Object value) {
    fields.put(field, value);
  }

  void note(String line) {
    err.println(Printable.of(line));
  }

  boolean canAsk() {
    return keyboard.isPresent();
  }

  /** The answer, or null at the end of input. */
  @Nullable String ask(String question) {
    unsaid.forEach(this::note);
    unsaid.clear();
    out.flush();
    err.printf("%n%s", question).flush();
    return keyboard.orElseThrow().get();
  }

  /**
   * Says and puts a table. Its columns are named as JSON fields are: {@code secondsBehind} has the
   * heading {@code SECONDS BEHIND}. A cell that is a list has commas between its items.
   */
  void table(String field, List<String> columns, List<List<?>> rows) {
    put(field, rows.stream().map(row -> byName(columns, row)).toList());
    if (!rows.isEmpty()) {
      say("");
      aligned(columns, rows).forEach(line -> say(line.toString().stripTrailing()));
    }
  }

  /** Ends the output, after a failure too. */
  void finish() {
    if (json) {
      // In ASCII, or a record's change of direction or 8-bit control code would be written raw.
      JsonMapper mapper = JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
      out.println(mapper.writeValueAsString(fields).replace("\u007f", "\\u007F"));
    }
    out.flush();
  }

  private static Map<String, Object> byName(List<String> columns, List<?> row) {
    Map<String, Object> cells = new LinkedHashMap<>();
    for (int column = 0; column < columns.size(); column++) {
      cells.put(columns.get(column), row.get(column));
    }
    return cells;
  }

  /** A column of numbers is aligned to the right. */
  private static List<StringBuilder> aligned(List<String> columns, List<List<?>> rows) {
    List<StringBuilder> lines =
        Stream.generate(StringBuilder::new).limit(rows.size() + 1L).toList();
    for (int column = 0; column < columns.size(); column++) {
      String heading = columns.get(column).replaceAll("(?=[A-Z])", " ").toUpperCase(Locale.ROOT);
      List<String> cells = new ArrayList<>(List.of(heading));
      boolean numbers = false;
      for (List<?> row : rows) {
        numbers |= row.get(column) instanceof Number;
        cells.add(Printable.of(text(row.get(column))));
      }
      int width = cells.stream().mapToInt(String::length).max().orElseThrow();
      for (int line = 0; line < cells.size(); line++) {
        String cell = cells.get(line);
        String padding = " ".repeat(width - cell.length());
        lines.get(line).append(numbers ? padding + cell : cell + padding).append("  ");
      }
    }
    return lines;
  }

  private static String text(@Nullable Object cell) {
    return cell instanceof List<?> items
        ? String.join(", ", items.stream().map(String::valueOf).toList())
        : cell == null ? "" : cell.toString();
  }
}
