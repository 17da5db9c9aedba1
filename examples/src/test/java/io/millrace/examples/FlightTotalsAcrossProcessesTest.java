package io.millrace.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.FlightTotals.Flight;
import io.millrace.examples.FlightTotals.Totals;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Instances;
import io.millrace.testkit.EmbeddedKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Runs on the public flights where {@code millrace.data} has them, else on generated ones. */
class FlightTotalsAcrossProcessesTest {
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final Path DATA =
      Path.of(System.getProperty("millrace.data", ""), "flights.jsonl");

  private final List<Integer> copied = new ArrayList<>();
  private final Map<String, Totals> totals = new HashMap<>();
  private List<String> flights;
  private Producer<byte[], byte[]> producer;
  private Consumer<byte[], byte[]> reader;
  private Instances instances;
  private int sent;

  @Test
  void totalsAreExactWhileInstancesJoinCrashAndLoseTheirState() throws Exception {
    flights = Files.exists(DATA) ? Files.readAllLines(DATA) : generatedFlights();
    try (var kafka = EmbeddedKafka.start()) {
      List.of("flights", "copies", "totals").forEach(topic -> kafka.createTopic(topic, 4));
      String bootstrap = kafka.bootstrapServers();
      try (var producer = Clients.producer(bootstrap, Duration.ZERO);
          var reader = Clients.reader(bootstrap, List.of("copies", "totals"));
          var instances = new Instances(bootstrap, "flights-app", FlightTotals.class.getName())) {
        this.producer = producer;
        this.reader = reader;
        this.instances = instances;
        runThroughFaults();
      }
    }

    assertThat(copied.stream().sorted().toList())
        .isEqualTo(IntStream.range(0, 5_000).boxed().toList());
    assertThat(totals).isEqualTo(totalsByPlainComputation());
    if (Files.exists(DATA)) {
      assertThat(totals).hasSize(180);
      assertThat(totals.get("ORD").flights()).isEqualTo(283);
      assertThat(totals.get("DFW").flights()).isEqualTo(261);
      assertThat(totals.values().stream().mapToLong(Totals::delay).sum()).isEqualTo(38_745);
    }
  }

  private void runThroughFaults() throws Exception {
    instances.start("a");
    workUpTo(1_000, "one instance runs");

    instances.start("b");
    workUpTo(2_000, "a second joins");

    // The crash comes while these flights are on their way.
    sendUpTo(2_400);
    await("the burst's first output", () -> copied.size() > 2_000);
    sendUpTo(2_500);
    instances.kill("a");
    workUpTo(3_000, "the first is killed");

    instances.stop("b");
    instances.deleteState("b");
    instances.start("b");
    workUpTo(4_000, "the survivor loses its state folder");

    instances.start("a");
    workUpTo(5_000, "the first returns with stale state");

    instances.stop("a");
    instances.stop("b");
    var ends = reader.endOffsets(reader.assignment());
    await("the end of the output", () -> Clients.hasReached(reader, ends));
  }

  /** Keeps input flowing while the group settles, then waits until these flights are counted. */
  private void workUpTo(int count, String phase) throws Exception {
    await(
        "a settled group when " + phase,
        () -> {
          sendUpTo(Math.min(sent + 2, count - 100));
          return instances.allAtWork();
        });
    sendUpTo(count);
    await(
        "all output when " + phase,
        () ->
            copied.size() >= count
                && totals.values().stream().mapToLong(Totals::flights).sum() >= count);
  }

  private void sendUpTo(int count) {
    for (; sent < count; sent++) {
      byte[] key = Integer.toString(sent).getBytes(UTF_8);
      var unused =
          producer.send(new ProducerRecord<>("flights", key, flights.get(sent).getBytes(UTF_8)));
    }
  }

  private void await(String what, Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.call()) {
      assertThat(Instant.now()).as("waiting for " + what).isBefore(deadline);
      instances.checkAlive();
      for (var record : reader.poll(Duration.ofMillis(20))) {
        String key = new String(record.key(), UTF_8);
        if (record.topic().equals("copies")) {
          copied.add(Integer.parseInt(key));
        } else {
          Totals update = JSON.readValue(record.value(), Totals.class);
          assertThat(update.flights())
              .as("no total of %s is repeated or taken back", key)
              .isGreaterThan(totals.getOrDefault(key, new Totals(0, 0)).flights());
          totals.put(key, update);
        }
      }
    }
  }

  private Map<String, Totals> totalsByPlainComputation() {
    return flights.stream()
        .map(line -> JSON.readValue(line, Flight.class))
        .collect(
            Collectors.groupingBy(
                Flight::origin,
                Collectors.teeing(
                    Collectors.counting(), Collectors.summingLong(Flight::delay), Totals::new)));
  }

  private static List<String> generatedFlights() {
    var random = new Random(2001);
    return Stream.generate(
            () ->
                new Flight(
                    "2001/01/01 00:00",
                    random.nextInt(-30, 120),
                    500,
                    "A" + random.nextInt(180),
                    "SFO"))
        .limit(5_000)
        .map(JSON::writeValueAsString)
        .toList();
  }
}
