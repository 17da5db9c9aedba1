package io.millrace.examples;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Service;
import io.millrace.state.Codec;
import java.util.List;
import java.util.Optional;

/** The service that {@link FlightTotalsAcrossProcessesTest} runs. */
public final class FlightTotals {
  public record Flight(String date, long delay, long distance, String origin, String destination) {}

  public record Totals(long flights, long delay) {}

  private FlightTotals() {}

  public static void main(String[] args) throws Exception {
    var topology = Topology.builder();
    EventStream<String, Flight> flights =
        topology.stream(Source.kafka("flights", Codec.string(), Codec.json(Flight.class)));
    flights.to(Sink.kafka("copies"));
    flights
        .keyBy(Flight::origin, Codec.string())
        .updateStateByKey("origins", Codec.json(Totals.class), FlightTotals::add)
        .to(Sink.kafka("totals"));
    Service.run(topology.build(), List.of(args));
  }

  private static Optional<Totals> add(List<Flight> flights, Optional<Totals> before) {
    Totals totals = before.orElse(new Totals(0, 0));
    long delay = flights.stream().mapToLong(Flight::delay).sum();
    return Optional.of(new Totals(totals.flights() + flights.size(), totals.delay() + delay));
  }
}
