package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connectors.format.Format;
import io.millrace.examples.flights.FlightsArchive;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightsTest {
  @TempDir Path folder;

  private static List<Path> files(Path root, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  @Test
  void theEtlKeepsLateFlightsShowsBadRowsAndRefusesASecondRun() throws Exception {
    Path from = Files.createDirectory(folder.resolve("in"));
    Files.writeString(
        from.resolve("a\t.Csv"),
        """
        Flights

        Origin;Destination;Date;Delay;Distance
        HNL;SFO;2001-01-01T01:10;95;2399
        LAX;BNA;2001/01/01 06:55;15;1797
        LAX;BNA;01/02/2001 06:55;20;1797
        """);
    String late =
        "{\"date\":\"2001/01/02 07:00\",\"delay\":16,\"distance\":933,\"origin\":\"SAN\",\"destination\":\"PDX\"}";
    Files.writeString(from.resolve("b.jsonl"), late);
    Path to = folder.resolve("out");
    Path anothers = Files.createDirectories(to.resolve("_millrace/another-sink"));
    String[] words = {
      "flights-etl", "--from", from.toString(), "--to", to.toString(), "--format", "jsonl"
    };

    Command first = Command.run(words);
    assertThat(anothers).exists();
    assertThat(first.exitCode()).as(first.err()).isZero();
    assertThat(first.out())
        .contains("4 rows read, 2 written, 1 bad", "a\\t.Csv:6: column 'date'", "dayFirst");
    assertThat(Command.run(words).err()).contains("is not empty");
    assertThat(files(to, ".jsonl"))
        .flatMap(Files::readAllLines)
        .containsExactlyInAnyOrder(
            late,
            "{\"date\":\"2001/01/01 01:10\",\"delay\":95,\"distance\":2399,\"origin\":\"HNL\",\"destination\":\"SFO\"}");
  }

  @Test
  void anEmptyFolderIsNoFailureButOneOfOtherFilesIs() throws Exception {
    Path from = Files.createDirectory(folder.resolve("in"));
    String[] words = {
      "flights-etl", "--from", from.toString(), "--to", folder + "/out", "--format", "csv"
    };
    assertThat(Command.run(words).out()).contains("0 rows read");
    Files.writeString(from.resolve("flights.xlsx"), "");
    assertThat(Command.run(words).err()).contains("reads .csv and .jsonl").doesNotContain("glob");
  }

  @Test
  void theArchiveGetsEachMinutesFlights() throws IOException {
    var flight = new FlightsArchive.Flight("2001/01/01 01:10", 95, 2399, "HNL", "SFO");
    var options =
        TestOptions.defaults().config(config -> config.withTrigger(FlightsArchive.EACH_MINUTE));
    try (var driver = TestDriver.of(FlightsArchive.topology(folder), options)) {
      driver.run();
      driver.input("flights").send(null, flight);
      driver.advanceClock(Duration.ofSeconds(30));
      assertThat(files(folder, ".parquet")).isEmpty();
      driver.advanceClock(Duration.ofSeconds(30));
      driver.advanceClock(Duration.ofSeconds(6));
      try (var rows =
          Format.parquet(FlightsArchive.Flight.class)
              .open(files(folder.resolve("origin=HNL"), ".parquet").get(0))) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.value()).isEqualTo(flight);
      }
    }
  }
}
