package io.millrace.examples.wordcount;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Feed;
import io.millrace.examples.cli.Scratch;
import io.millrace.state.Codec;
import io.millrace.status.RunState;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends a file to a topic, counts its words into another, and prints the final counts. */
public final class WordCount {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "wordcount",
          "FILE [--bootstrap HOST:PORT]",
          """
          Streams a UTF-8 text file through Kafka, splits it on whitespace, and prints word<TAB>count
          lines, the most frequent first. Starts a broker of its own unless one is given.""",
          WordCount::run);

  private static final int PARTITIONS = 4;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private WordCount() {}

  /** Counts the words in the values of the topic {@code text}, into the topic {@code counts}. */
  public static Topology topology(String text, String counts) {
    var topology = Topology.builder();
    topology.stream(Source.kafka(text, Codec.string(), Codec.string()))
        .flatMapValues(Words::split)
        .withValueCodec(Codec.string())
        .keyBy(word -> word, Codec.string())
        .count("words")
        .to(Sink.kafka(counts));
    return topology.build();
  }

  private static void run(List<String> words, PrintWriter out)
      throws IOException, InterruptedException {
    var arguments = new Arguments(words, List.of("FILE"), Set.of("--bootstrap"));
    Path file = Arguments.readableFile(arguments.operand(0));
    Optional<String> bootstrap = arguments.optional("--bootstrap");
    Map<String, Long> counts;
    if (bootstrap.isPresent()) {
      counts = count(file, bootstrap.get());
    } else {
      try (var kafka = EmbeddedKafka.start()) {
        counts = count(file, kafka.bootstrapServers());
      }
    }
    counts.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
        .forEach(row -> out.print(row.getKey() + "\t" + row.getValue() + "\n"));
  }

  /** Each run has an id and topics of its own, so it never counts another's words. */
  private static Map<String, Long> count(Path file, String bootstrap)
      throws IOException, InterruptedException {
    String id = "wordcount-" + UUID.randomUUID();
    Config config = Config.of(id, bootstrap);
    String text = id + "-text";
    String counts = id + "-counts";
    try (var scratch = new Scratch();
        Admin admin = Clients.admin(bootstrap)) {
      admin.createTopics(List.of(topic(text), topic(counts))).all().get();
      try {
        long words = send(file, bootstrap, text);
        try (var app =
            Millrace.start(topology(text, counts), config.withStateDir(scratch.resolve("state")))) {
          return readCounts(app, bootstrap, counts, words);
        }
      } finally {
        Set<String> topics = admin.listTopics().names().get();
        admin
            .deleteTopics(topics.stream().filter(name -> name.startsWith(id)).toList())
            .all()
            .get();
      }
    } catch (ExecutionException e) {
      throw new IOException(
          "cannot manage topics on the broker at " + bootstrap + ": " + e.getMessage(), e);
    }
  }

  private static NewTopic topic(String name) {
    return new NewTopic(name, Optional.of(PARTITIONS), Optional.empty());
  }

  private static long send(Path file, String bootstrap, String topic) throws IOException {
    try (var feed = new Feed(bootstrap)) {
      return Words.readPieces(
          file, piece -> feed.send(new ProducerRecord<>(topic, piece.getBytes(UTF_8))));
    }
  }

  /** The counts are final when they add up to the number of words sent. */
  private static Map<String, Long> readCounts(
      Millrace app, String bootstrap, String topic, long words)
      throws IOException, InterruptedException {
    var counts = new HashMap<String, Long>();
    try (var reader = Clients.reader(bootstrap, List.of(topic))) {
      Instant deadline = Instant.now().plus(PATIENCE);
      for (long counted = 0; counted < words; ) {
        var updates = reader.poll(Duration.ofMillis(100));
        for (var update : updates) {
          long count = ByteBuffer.wrap(update.value()).getLong();
          counted +=
              count
                  - Objects.requireNonNullElse(
                      counts.put(new String(update.key(), UTF_8), count), 0L);
        }
        if (app.status().state() == RunState.FAILED) {
          app.awaitTermination(); // Throws the cause.
        } else if (!updates.isEmpty()) {
          deadline = Instant.now().plus(PATIENCE);
        } else if (Instant.now().isAfter(deadline)) {
          throw new IOException("counting stalled after " + counted + " of " + words + " words.");
        }
      }
    }
    return counts;
  }
}
