package io.millrace.ops.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.status.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a command has of its process. Results go to {@code out}; questions, progress and errors go
 * to {@code err}.
 *
 * @param keyboard reads a line, or null at the end of input; empty if nobody is there to type
 */
record Terminal(
    PrintWriter out,
    PrintWriter err,
    Map<String, String> environment,
    Optional<Supplier<@Nullable String>> keyboard) {
  static Terminal ofProcess() {
    return new Terminal(
        new PrintWriter(System.out, true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        System.getenv(),
        Optional.ofNullable(System.console()).map(console -> console::readLine));
  }

  /** Prints a line. Any of it may come from the cluster, so all of it is made printable. */
  void say(String line) {
    out.println(Printable.of(line));
  }

  void note(String line) {
    err.println(Printable.of(line));
  }

  void error(String message) {
    note("millrace: " + message.strip().replaceAll("\\s*\\R\\s*", " "));
  }

  /** Prints rows, after an empty line, in columns. A column of numbers is aligned to the right. */
  void table(List<String> headings, List<List<?>> rows) {
    List<StringBuilder> lines =
        Stream.generate(StringBuilder::new).limit(rows.size() + 1L).toList();
    for (int column = 0; column < headings.size(); column++) {
      List<String> cells = new ArrayList<>(List.of(headings.get(column)));
      boolean numbers = false;
      for (List<?> row : rows) {
        numbers |= row.get(column) instanceof Number;
        cells.add(Printable.of(String.valueOf(row.get(column))));
      }
      int width = cells.stream().mapToInt(String::length).max().orElseThrow();
      for (int line = 0; line < cells.size(); line++) {
        String cell = cells.get(line);
        String padding = " ".repeat(width - cell.length());
        lines.get(line).append(numbers ? padding + cell : cell + padding).append("  ");
      }
    }
    out.println();
    lines.forEach(line -> out.println(line.toString().stripTrailing()));
  }
}
