package io.millrace.testkit.api;

import static io.millrace.testkit.Patience.PATIENCE;
import static io.millrace.testkit.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.Listener;
import io.millrace.status.RunState;
import io.millrace.testkit.SharedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One test's application on the shared broker, as a user's plain Kafka clients see it. */
final class OnBroker implements AutoCloseable {

  private static final int MAX_BYTES = 17 << 20;

  final String id = SharedBroker.uniqueName("api");
  final String in = id + ".in";
  final String out = id + ".out";
  final Admin admin = Admin.create(Map.of("bootstrap.servers", SharedBroker.bootstrapServers()));

  private final Path folder;
  private final List<Millrace> started = new ArrayList<>();
  private final KafkaProducer<String, String> producer =
      new KafkaProducer<>(
          Map.of(
              "bootstrap.servers", SharedBroker.bootstrapServers(), "max.request.size", MAX_BYTES),
          new StringSerializer(),
          new StringSerializer());

  OnBroker(Path folder) {
    this.folder = folder;
  }

  /** Creates topics of two partitions. */
  void create(String... topics) throws Exception {
    for (String topic : topics) {
      SharedBroker.get().createTopic(topic, 2, Map.of("max.message.bytes", "" + MAX_BYTES));
    }
    await(() -> admin.listTopics().names().get().containsAll(List.of(topics)));
    for (String topic : topics) {
      // Waits for the leaders: a producer whose first batch alone is turned away retries it in
      // vain.
      offsets(topic, OffsetSpec.latest());
    }
  }

  Source<String, String> source() {
    return Source.kafka(in, Codec.string(), Codec.string());
  }

  /** Counts records by their values, in the operator {@code n}. */
  Topology counting(Source<String, String> source) {
    return Fixtures.reading(
        source,
        stream -> stream.keyBy(value -> value, Codec.string()).count("n").to(Sink.kafka(out)));
  }

  Config config(String instance) {
    return Config.of(id, SharedBroker.bootstrapServers()).withStateDir(folder.resolve(instance));
  }

  Millrace start(String instance) {
    return start(counting(source()), config(instance), (from, to) -> {});
  }

  Millrace start(Topology topology, Config config, Listener listener) {
    Millrace app = Millrace.start(topology, config, listener);
    started.add(app);
    return app;
  }

  /** Sends the values to each of the topic's two partitions. */
  void sendToBoth(String topic, String... values) throws Exception {
    List<Future<?>> sent = new ArrayList<>();
    for (String value : values) {
      sent.add(producer.send(new ProducerRecord<>(topic, 0, "k", value)));
      sent.add(producer.send(new ProducerRecord<>(topic, 1, "k", value)));
    }
    for (Future<?> each : sent) {
      each.get();
    }
  }

  /** A consumer of committed counts. */
  KafkaConsumer<String, Long> reader() {
    return new KafkaConsumer<>(
        SharedBroker.readerSettings(), new StringDeserializer(), new LongDeserializer());
  }

  /** Reads the committed output until it shows these counts. */
  void awaitCounts(Map<String, Long> expected) {

    Map<String, Long> counts = new HashMap<>();
    try (var reader = reader()) {
      reader.assign(partitions(out));
      Instant deadline = Instant.now().plus(PATIENCE);
      while (!counts.equals(expected) && Instant.now().isBefore(deadline)) {
        reader.poll(Duration.ofMillis(50)).forEach(row -> counts.put(row.key(), row.value()));
      }
    }
    assertThat(counts).isEqualTo(expected);
  }

  /** The sum of an offset over a topic's two partitions. */
  long offsets(String topic, OffsetSpec which) throws Exception {
    var asked = partitions(topic).stream().collect(Collectors.toMap(each -> each, each -> which));
    return admin.listOffsets(asked).all().get().values().stream()
        .mapToLong(info -> info.offset())
        .sum();
  }

  /** The topics named as an application's own are. */
  List<String> internalTopics() throws Exception {
    return admin.listTopics().names().get().stream()
        .filter(name -> name.startsWith(id + "-"))
        .toList();
  }

  static List<TopicPartition> partitions(String topic) {
    return List.of(new TopicPartition(topic, 0), new TopicPartition(topic, 1));
  }

  static void awaitTasks(Millrace app, int tasks) throws Exception {
    await(() -> app.status().state() == RunState.RUNNING && app.status().tasks().size() == tasks);
  }

  @Override
  public void close() {
    started.forEach(Millrace::close);
    producer.close();
    admin.close();
  }
}
