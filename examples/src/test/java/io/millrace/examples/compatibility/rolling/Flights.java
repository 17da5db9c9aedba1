package io.millrace.examples.compatibility.rolling;

import static io.millrace.examples.compatibility.rolling.FlightsService.UNMATCHED;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvReader;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.compatibility.rolling.FlightsService.Flight;
import io.millrace.examples.compatibility.rolling.FlightsService.Totals;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The public flights for {@link FlightsService}, and its results by plain computation. */
final class Flights implements Workload {
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final List<String> OUTPUTS = List.of("origins", "states", "connections");

  /** Each key's latest totals, and how often each connection is given. */
  private record Output(
      Map<String, String> origins, Map<String, String> states, Map<String, Integer> connections) {
    Output() {
      this(new HashMap<>(), new HashMap<>(), new HashMap<>());
    }

    long sumOfOrigins(int column) {
      return origins.values().stream()
          .mapToLong(it -> Long.parseLong(it.split(" ", -1)[column]))
          .sum();
    }

    int connections(boolean unmatched) {
      return connections.entrySet().stream()
          .filter(row -> row.getKey().endsWith(UNMATCHED) == unmatched)
          .mapToInt(Map.Entry::getValue)
          .sum();
    }
  }

  private final Path airports;
  private final List<Flight> flights = new ArrayList<>();
  private final Output expected = new Output();
  private final Output actual = new Output();
  private final Consumer<byte[], byte[]> reader;

  Flights(EmbeddedKafka kafka, Path data) throws IOException {
    airports = data.resolve("airports.csv");
    for (String line : Files.readAllLines(data.resolve("flights.jsonl"))) {
      ObjectNode fields = ((ObjectNode) JSON.readTree(line)).put("line", flights.size());
      flights.add(JSON.treeToValue(fields, Flight.class));
    }
    computeTotals();
    computeConnections();
    kafka.createTopic("flights", PARTITIONS);
    OUTPUTS.forEach(topic -> kafka.createTopic(topic, PARTITIONS));
    reader = Clients.reader(kafka.bootstrapServers(), OUTPUTS);
  }

  private void computeTotals() throws IOException {
    Map<String, String> stateOf = new HashMap<>();
    try (var rows = CsvReader.builder().ofNamedCsvRecord(airports)) {
      rows.forEach(row -> stateOf.put(row.getField("iata"), row.getField("state")));
    }
    flights.stream()
        .collect(Collectors.toMap(Flight::origin, it -> new Totals(1, it.delay()), Totals::plus))
        .forEach((origin, sum) -> expected.origins.put(origin, sum.flights() + " " + sum.delay()));
    flights.stream()
        .collect(
            Collectors.groupingBy(
                it -> stateOf.getOrDefault(it.origin(), UNMATCHED), Collectors.counting()))
        .forEach((state, count) -> expected.states.put(state, count.toString()));
  }

  private void computeConnections() {
    var departures = flights.stream().collect(Collectors.groupingBy(Flight::origin));
    for (Flight in : flights) {
      List<String> next =
          departures.getOrDefault(in.destination(), List.of()).stream()
              .filter(out -> !out.time().isBefore(in.time()))
              .filter(out -> !out.time().isAfter(in.time().plus(FlightsService.CONNECTION)))
              .map(out -> "" + out.line())
              .toList();
      (next.isEmpty() ? List.of(UNMATCHED) : next)
          .forEach(out -> expected.connections.put(in.line() + " " + out, 1));
    }
  }

  @Override
  public String[] command() {
    return new String[] {FlightsService.class.getName(), airports.toString()};
  }

  @Override
  public List<ProducerRecord<byte[], byte[]>> input() {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    flights.forEach(flight -> records.add(record(flight.line() % PARTITIONS, flight)));
    for (int partition = 0; partition < PARTITIONS; partition++) {
      records.add(record(partition, new Flight(-1, "2002/01/01 00:00", 0, "", "")));
    }
    return records;
  }

  private static ProducerRecord<byte[], byte[]> record(int partition, Flight flight) {
    return new ProducerRecord<>("flights", partition, null, JSON.writeValueAsBytes(flight));
  }

  @Override
  public void read() {
    for (var record : reader.poll(Duration.ofMillis(50))) {
      String key = new String(record.key(), UTF_8);
      String value = new String(record.value(), UTF_8);
      switch (record.topic()) {
        case "origins" -> actual.origins.put(key, value);
        case "states" -> actual.states.put(key, value);
        default -> actual.connections.merge(value, 1, Integer::sum);
      }
    }
  }

  @Override
  public void readToEnd() {
    var ends = reader.endOffsets(reader.assignment());
    while (!Clients.hasReached(reader, ends)) {
      read();
    }
  }

  @Override
  public long counted() {
    return actual.sumOfOrigins(0);
  }

  @Override
  public boolean agrees() {
    return actual.equals(expected);
  }

  @Override
  public List<String> verdicts() {
    return List.of("got:      " + summary(actual), "expected: " + summary(expected));
  }

  private static String summary(Output output) {
    return "%d origins, ORD [%s], DFW [%s], delays %d; TX %s, CA %s, FL %s, no state %s; %d pairs, %d unmatched"
        .formatted(
            output.origins.size(),
            output.origins.get("ORD"),
            output.origins.get("DFW"),
            output.sumOfOrigins(1),
            output.states.get("TX"),
            output.states.get("CA"),
            output.states.get("FL"),
            output.states.getOrDefault(UNMATCHED, "0"),
            output.connections(false),
            output.connections(true));
  }

  @Override
  public void close() {
    reader.close();
  }
}
