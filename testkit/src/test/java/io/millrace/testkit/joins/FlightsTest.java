package io.millrace.testkit.joins;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.joins.Within;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Joins of 5,000 US flights. The right figures come from a batch computation. */
@EnabledIfSystemProperty(named = "millrace.data", matches = ".+")
class FlightsTest {
  private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("yyyy/MM/dd HH:mm");
  private static final TestOptions OPTIONS =
      TestOptions.defaults().partitions("airports", 3).instances(2);

  record Flight(String date, String origin, String destination) {
    Instant departure() {
      return LocalDateTime.parse(date, DATE).toInstant(ZoneOffset.UTC);
    }
  }

  private final Topology.Builder topology = Topology.builder();
  private final EventStream<String, Flight> flights =
      topology.stream(
          Source.kafka("flights", Codec.string(), Codec.json(Flight.class))
              .eventTime(Flight::departure, Duration.ZERO));

  @Test
  void flightsByTheStateOfTheirOrigin() throws IOException {
    var states = Texts.source("airports");
    countStates(
        "table",
        flights
            .keyBy(Flight::origin, Codec.string())
            .leftJoinLatest(
                "origins", topology.table("airports", states), (flight, state) -> state));
    countStates(
        "global",
        flights.leftJoin(
            topology.globalTable(states),
            (key, flight) -> flight.origin(),
            (flight, state) -> state));
    try (var driver = TestDriver.of(topology.build(), OPTIONS)) {
      sendFlights(driver);
      for (String line : lines("airports.csv").stream().skip(1).toList()) {
        // At the commas that are not between quotes.
        String[] fields = line.split(",(?=([^\"]*\"[^\"]*\")*[^\"]*$)", -1);
        driver.input("airports").send(fields[0], fields[3]);
      }

      for (String topic : List.of("table", "global")) {
        Map<String, Long> counts = driver.<String, Long>output(topic).latest();
        assertThat(counts)
            .containsAllEntriesOf(Map.of("TX", 589L, "CA", 570L, "FL", 353L))
            .doesNotContainKey("unmatched");
        assertThat(counts.values().stream().mapToLong(count -> count).sum()).isEqualTo(5_000);
      }
    }
  }

  @Test
  void eachFlightWithThoseThatLeaveItsDestinationWithinSixHours() throws IOException {
    flights
        .keyBy(Flight::destination, Codec.string())
        .leftJoin(
            "onward",
            flights.keyBy(Flight::origin, Codec.string()),
            Within.after(ofHours(6)),
            (flight, onward) -> onward.isPresent())
        .to(Sink.kafka("paired", Codec.string(), Codec.booleans()));
    try (var driver = TestDriver.of(topology.build(), OPTIONS)) {
      sendFlights(driver);
      driver.crash();
      driver.closeTime();

      List<Object> paired = driver.output("paired").values();
      assertThat(Collections.frequency(paired, true)).isEqualTo(1_769);
      assertThat(Collections.frequency(paired, false)).isEqualTo(3_663);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  private static void countStates(String name, EventStream<String, Optional<String>> states) {
    states
        .keyBy(state -> state.orElse("unmatched"), Codec.string())
        .count(name)
        .to(Sink.kafka(name));
  }

  private static void sendFlights(TestDriver driver) throws IOException {
    var input = driver.input("flights", Codec.string(), Codec.string());
    int sent = 0;
    for (String line : lines("flights.jsonl")) {
      input.partition(sent++ % 4).send(null, line);
    }
  }

  private static List<String> lines(String file) throws IOException {
    return Files.readAllLines(Path.of(System.getProperty("millrace.data"), file));
  }
}
