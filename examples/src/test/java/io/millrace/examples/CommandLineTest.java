package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  @Test
  void helpListsTheExamples() throws Exception {
    Command help = Command.run("--help");

    assertThat(help.exitCode()).isZero();
    assertThat(help.out()).contains("run demo", "run wordcount FILE", "run orders --bootstrap");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nothing                                               | There is no example nothing.
          demo extra                                            | Unexpected argument extra.
          chaos --minutes 0                                     | needs a number from 0.1 to 60
          chaos --seed x                                        | --seed needs a whole number
          wordcount                                             | FILE is missing.
          wordcount absent.txt                                  | There is no file absent.txt.
          wordcount .                                           | is a folder
          wordcount pom.xml --bootstrap                         | --bootstrap needs a value.
          wordcount pom.xml --bootstrap no-port                 | must be host:port
          orders --broker x                                     | Unknown option --broker.
          orders --bootstrap --app-id a                         | --bootstrap needs a value.
          orders --bootstrap=x --state-dir d                    | --app-id is missing.
          orders --bootstrap x --bootstrap y                    | --bootstrap is given more than once.
          orders --config absent.properties                     | There is no file absent.properties.
          """)
  void aMistakeIsNamedAndExitsWith2(String line, String message) throws Exception {
    Command command = Command.run(line.split(" "));

    assertThat(command.exitCode()).isEqualTo(2);
    assertThat(command.err()).contains(message, "examples/run");
    assertThat(command.out()).isEmpty();
  }
}
