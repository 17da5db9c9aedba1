package io.millrace.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.testkit.EmbeddedKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One test's application on the broker that this module's tests share. */
public final class OnBroker implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static EmbeddedKafka kafka;

  public final String id = "app" + NAMES.incrementAndGet();
  public final String in = id + ".in";
  public final String out = id + ".out";
  public final String bootstrap = kafka().bootstrapServers();
  public final Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap));

  private final Path folder;
  private final List<Millrace> started = new ArrayList<>();

  /** Creates the input and the output, with two partitions each. */
  public OnBroker(Path folder) {
    this.folder = folder;
    createTopic(in);
    createTopic(out);
  }

  private static synchronized EmbeddedKafka kafka() {
    if (kafka == null) {
      kafka = EmbeddedKafka.start();
      Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
    }
    return kafka;
  }

  public void createTopic(String name) {
    kafka().createTopic(name, 2);
  }

  public Config config(String instance) {
    return Config.of(id, bootstrap).withStateDir(folder.resolve(instance));
  }

  public Millrace start(Topology topology, Config config) {
    started.add(Millrace.start(topology, config));
    return started.get(started.size() - 1);
  }

  public void send(List<ProducerRecord<byte[], byte[]>> records) {
    try (var producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                bootstrap,
                "max.in.flight.requests.per.connection",
                1,
                "batch.size",
                256 << 10),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      var sent = records.stream().map(producer::send).toList();
      producer.flush();
      for (var each : sent) {
        each.get();
      }
    } catch (ExecutionException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** A record for the input. */
  public ProducerRecord<byte[], byte[]> record(int partition, String key, String value) {
    return new ProducerRecord<>(
        in, partition, key == null ? null : key.getBytes(UTF_8), value.getBytes(UTF_8));
  }

  /** All that is committed in a topic, once no transaction is open there. */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    try (var consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                bootstrap,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      var latest =
          consumer.partitionsFor(topic).stream()
              .collect(
                  Collectors.toMap(
                      each -> new TopicPartition(topic, each.partition()),
                      each -> OffsetSpec.latest()));
      var ends = admin.listOffsets(latest).all().toCompletionStage().toCompletableFuture().join();
      consumer.assign(ends.keySet());
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      await(
          () -> {
            consumer.poll(Duration.ofMillis(10)).forEach(records::add);
            return ends.entrySet().stream()
                .allMatch(end -> consumer.position(end.getKey()) >= end.getValue().offset());
          });
      return records;
    }
  }

  public List<String> topics() {
    return admin.listTopics().names().toCompletionStage().toCompletableFuture().join().stream()
        .filter(name -> name.startsWith(id + "-") || name.startsWith(id + "."))
        .sorted()
        .toList();
  }

  public static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as("the time waited too long").isNegative();
      LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
    }
  }

  @Override
  public void close() {
    started.forEach(app -> app.close(Duration.ofSeconds(3)));
    admin.close();
  }
}
