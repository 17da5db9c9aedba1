package io.millrace.examples.flights;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSink;
import io.millrace.connectors.format.Format;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Feed;
import io.millrace.examples.cli.Scratch;
import io.millrace.state.Codec;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Stores the JSON of a Kafka topic as Parquet, once a minute. */
public final class FlightsArchive {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "kafka-to-parquet",
          "--to DIR [--bootstrap HOST:PORT]",
          """
          Once a minute, adds the JSON of the topic flights to a folder of Parquet files, by origin,
          until it is stopped. Without a broker, it starts one and sends it made-up flights.""",
          FlightsArchive::run);

  public static final Trigger EACH_MINUTE = Trigger.processingTime(Duration.ofMinutes(1));

  private static final List<String> AIRPORTS = List.of("DFW", "LAX", "ORD", "SFO");

  /** A record of the topic. */
  public record Flight(String date, long delay, long distance, String origin, String destination) {}

  private FlightsArchive() {}

  /** The files roll soon after each trigger, and need not wait for the next. */
  public static Topology topology(Path folder) {
    var files =
        FileSink.to(folder, Format.parquet(Flight.class))
            .partitionBy("origin")
            .rollAfter(Duration.ofSeconds(5));
    var topology = Topology.builder();
    topology.stream(Source.kafka("flights", Codec.bytes(), Codec.json(Flight.class)))
        .to(Sink.into("archive", files));
    return topology.build();
  }

  private static void run(List<String> words, PrintWriter out)
      throws IOException, InterruptedException {
    var arguments = new Arguments(words, List.of(), Set.of("--to", "--bootstrap"));
    Path folder = Path.of(arguments.required("--to"));
    Optional<String> given = arguments.optional("--bootstrap");
    try (var scratch = new Scratch();
        EmbeddedKafka own = given.isPresent() ? null : EmbeddedKafka.start()) {
      String bootstrap = own != null ? own.bootstrapServers() : given.orElseThrow();
      Random random = new Random();
      if (own != null) {
        own.createTopic("flights", 1);
        sendFlights(bootstrap, random);
      }
      Config config = Config.of("flights-archive", bootstrap).withTrigger(EACH_MINUTE);
      try (var app =
          Millrace.start(
              topology(folder),
              own == null ? config : config.withStateDir(scratch.resolve("state")))) {
        // A broker of its own ends with the JVM, so there would be nothing to commit to.
        if (own == null) {
          Runtime.getRuntime().addShutdownHook(new Thread(app::close, "shutdown"));
        }
        out.println("Writing to " + folder + " once a minute. Stop with Ctrl-C.");
        out.flush();
        for (long shown = 0; !app.awaitTermination(Duration.ofSeconds(5)); ) {
          if (app.status().recordsOut() > shown) {
            shown = app.status().recordsOut();
            out.println(shown + " flights so far");
            out.flush();
          }
          if (own != null) {
            sendFlights(bootstrap, random);
          }
        }
      }
    }
  }

  private static void sendFlights(String bootstrap, Random random) {
    String now =
        DateTimeFormatter.ofPattern("uuuu/MM/dd HH:mm").format(LocalDateTime.now(ZoneOffset.UTC));
    Codec<Flight> json = Codec.json(Flight.class);
    try (var feed = new Feed(bootstrap)) {
      for (int n = 0; n < 100; n++) {
        var flight =
            new Flight(
                now,
                random.nextInt(-20, 90),
                random.nextInt(200, 2500),
                AIRPORTS.get(n % AIRPORTS.size()),
                "HNL");
        feed.send(new ProducerRecord<>("flights", json.encode(flight)));
      }
    }
  }
}
