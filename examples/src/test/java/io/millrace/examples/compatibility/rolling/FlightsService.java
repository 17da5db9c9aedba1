package io.millrace.examples.compatibility.rolling;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.examples.cli.Service;
import io.millrace.joins.Within;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** Totals by origin and by state, and connections. It must also compile against the release. */
public final class FlightsService {
  static final String UNMATCHED = "none";
  static final Duration CONNECTION = Duration.ofHours(6);
  private static final DateTimeFormatter DATES = DateTimeFormatter.ofPattern("uuuu/MM/dd HH:mm");
  private static final Codec<String> TEXT = Codec.string();

  record Flight(int line, String date, long delay, String origin, String destination) {
    Instant time() {
      return LocalDateTime.parse(date, DATES).toInstant(ZoneOffset.UTC);
    }
  }

  record Airport(String iata, String state) {}

  record Totals(long flights, long delay) {
    Totals plus(Totals other) {
      return new Totals(flights + other.flights, delay + other.delay);
    }
  }

  private FlightsService() {}

  /** Takes the file of airports, and then the options of a service. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    var topology = Topology.builder();
    var flights =
        topology.stream(
                Source.kafka("flights", TEXT, Codec.json(Flight.class))
                    .eventTime(Flight::time, Duration.ZERO))
            .filter((key, flight) -> flight.line() >= 0);
    var file = FileSource.of(Path.of(arguments[0]), Format.csv(Airport.class));
    var airports = topology.table("airports", Source.from("file", file, Airport::iata, TEXT));
    var departures = flights.keyBy(Flight::origin, TEXT);

    departures
        .aggregate(
            "origins",
            Aggregator.reducing(Codec.json(Totals.class), Totals::plus)
                .from((Flight flight) -> new Totals(1, flight.delay())))
        .mapValues(totals -> totals.flights() + " " + totals.delay())
        .to(Sink.kafka("origins", TEXT, TEXT));
    departures
        .leftJoinLatest(
            "with-state", airports, (flight, at) -> at.map(Airport::state).orElse(UNMATCHED))
        .keyBy(state -> state, TEXT)
        .count("states")
        .mapValues(String::valueOf)
        .to(Sink.kafka("states", TEXT, TEXT));
    flights
        .keyBy(Flight::destination, TEXT)
        .leftJoin(
            "connections",
            departures,
            Within.after(CONNECTION),
            (in, out) -> in.line() + " " + out.map(next -> "" + next.line()).orElse(UNMATCHED))
        .to(Sink.kafka("connections", TEXT, TEXT));
    Service.run(topology.build(), List.of(arguments).subList(1, arguments.length));
  }
}
