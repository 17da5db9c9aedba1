package io.millrace.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.cli.Clients;
import io.millrace.testkit.EmbeddedKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every run uses the same broker, so each also shows that the runs before it left no trace. */
class WordCountTest {
  private static EmbeddedKafka kafka;
  @TempDir Path folder;

  @BeforeAll
  static void startBroker() {
    kafka = EmbeddedKafka.start();
  }

  @AfterAll
  static void stopBroker() throws Exception {
    try (var broker = kafka;
        var admin = Clients.admin(broker.bootstrapServers())) {
      assertThat(admin.listTopics().names().get()).as("topics left behind").isEmpty();
    }
  }

  @Test
  void splitsOnAnyWhitespaceAndIgnoresAByteOrderMark() throws Exception {
    Command command =
        count(
            "\uFEFFto be\r\n\r\nor\tnot\u00A0to\u3000be\u2028naïve 😀\u0085To to".getBytes(UTF_8));

    assertThat(command)
        .isEqualTo(new Command(0, "to\t3\nbe\t2\nTo\t1\nnaïve\t1\nnot\t1\nor\t1\n😀\t1\n", ""));
  }

  @Test
  void anEmptyFileHasNoWords() throws Exception {
    assertThat(count(new byte[0])).isEqualTo(new Command(0, "", ""));
  }

  @Test
  void countsALineFarLargerThanARecordWithTheLongestAllowedWord() throws Exception {
    var random = new Random(7);
    List<String> words =
        Stream.concat(
                Stream.generate(() -> "w😀" + random.nextInt(5_000)).limit(400_000),
                Stream.of("語".repeat(250_000), "to"))
            .toList();

    Command command = count(String.join(" ", words).getBytes(UTF_8));

    assertThat(command.err()).isEmpty();
    assertThat(
            command
                .out()
                .lines()
                .map(line -> line.split("\t"))
                .collect(Collectors.toMap(row -> row[0], row -> Long.valueOf(row[1]))))
        .isEqualTo(
            words.stream().collect(Collectors.groupingBy(word -> word, Collectors.counting())));
  }

  @Test
  void refusesAWordThatNoRecordCanHold() throws Exception {
    Command command = count(("short " + "x".repeat(250_001)).getBytes(UTF_8));

    assertThat(command.exitCode()).isEqualTo(1);
    assertThat(command.err()).contains("word 2 of", "limit of 250,000 characters");
  }

  @Test
  void refusesAnotherEncodingRatherThanMiscount() throws Exception {
    Command command = count("café cafè".getBytes(ISO_8859_1));

    assertThat(command.exitCode()).isEqualTo(1);
    assertThat(command.err()).contains("is not UTF-8 text");
  }

  private Command count(byte[] text) throws Exception {
    Path file = Files.write(folder.resolve("some text.txt"), text);
    return Command.run("wordcount", file.toString(), "--bootstrap", kafka.bootstrapServers());
  }
}
