package io.millrace.examples.wordcount;

import io.millrace.Maintenance;
import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.ConsoleSink;
import io.millrace.connectors.SocketSource;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.UsageException;
import io.millrace.state.Codec;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Utils;

/** Counts the words that arrive on a socket, in batches of five seconds. */
public final class NetworkWordCount {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "network-wordcount",
          "--port N [--bootstrap HOST:PORT]",
          """
          Connects to localhost:N (start `nc -lk N` there), and prints the count of each word in
          every 5 s batch until it is stopped. Starts a broker of its own unless one is given.""",
          NetworkWordCount::run);

  private static final Duration BATCH = Duration.ofSeconds(5);
  private static final int MAX_ROWS = 100_000;

  private NetworkWordCount() {}

  /** Hands the text of each batch's table to {@code out}. */
  public static Topology topology(SocketSource socket, Consumer<String> out) {
    var topology = Topology.builder();
    topology.stream(Source.from("lines", socket))
        .flatMapValues(Words::split)
        .withValueCodec(Codec.string())
        .batches("batches", BATCH)
        .countByValue("words")
        .toStream()
        .to(Sink.into("counts", ConsoleSink.table(MAX_ROWS, out)));
    return topology.build();
  }

  private static void run(List<String> words, PrintWriter out)
      throws IOException, InterruptedException {
    var arguments = new Arguments(words, List.of(), Set.of("--port", "--bootstrap"));
    SocketSource socket =
        arguments
            .optional(
                "--port",
                port -> SocketSource.lines("localhost", Integer.parseInt(port)),
                "a number from 1 to 65535")
            .orElseThrow(() -> new UsageException("--port is missing."));
    Optional<String> bootstrap = arguments.optional("--bootstrap");
    Topology topology = topology(socket, table -> out.append(table).flush());
    var cleanedUp = new CountDownLatch(1);
    Path state = Files.createTempDirectory("millrace-");
    try (var kafka = bootstrap.isEmpty() ? EmbeddedKafka.start() : null) {
      // A socket cannot be read again, so each run has an id of its own, and leaves nothing.
      String servers = kafka == null ? bootstrap.orElseThrow() : kafka.bootstrapServers();
      Config config =
          Config.of("network-wordcount-" + UUID.randomUUID(), servers).withStateDir(state);
      Millrace app = Millrace.start(topology, config);
      try (app) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(app, cleanedUp), "shutdown"));
        app.awaitTermination();
      } finally {
        if (kafka == null) {
          Maintenance.reset(config);
        }
      }
    } finally {
      Utils.delete(state.toFile());
      cleanedUp.countDown();
    }
  }

  private static void stop(Millrace app, CountDownLatch cleanedUp) {
    app.close();
    try {
      var unused = cleanedUp.await(30, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
