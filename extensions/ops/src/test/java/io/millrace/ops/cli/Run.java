package io.millrace.ops.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.ops.OnBroker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What one run of the command line gave. */
record Run(int code, String out, String err) {
  /** With no terminal, and no environment. */
  static Run of(String... arguments) {
    return of(Map.of(), null, arguments);
  }

  static Run of(Map<String, String> environment, String typed, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Optional<Supplier<String>> keyboard = Optional.ofNullable(typed).map(line -> () -> line);
    int code =
        Main.run(
            new Terminal(new PrintWriter(out), new PrintWriter(err), environment, keyboard),
            arguments);
    return new Run(code, out.toString(), err.toString());
  }

  static Run on(OnBroker broker, String... arguments) {
    return typing(null, broker, arguments);
  }

  static Run typing(String typed, OnBroker broker, String... arguments) {
    return of(
        Map.of(
            "MILLRACE_APPLICATION_ID", broker.id, "MILLRACE_BOOTSTRAP_SERVERS", broker.bootstrap),
        typed,
        arguments);
  }

  /** Its output, with single spaces between columns. */
  String succeeded() {
    assertThat(code).as(err).isZero();
    return out.replaceAll(" +", " ");
  }

  /** Its output, which must be one JSON object in printable ASCII. */
  JsonNode json() {
    assertThat(out.strip()).matches("\\{[ -~]*}");
    return JsonMapper.shared().readTree(out);
  }

  /** Its one line of error. */
  String failed() {
    assertThat(code).as(out).isNotZero();
    List<String> lines = err.lines().filter(line -> !line.matches(" *\\d+ s  .*|")).toList();
    assertThat(lines).singleElement().asString().contains("millrace: ");
    return lines.get(0);
  }
}
