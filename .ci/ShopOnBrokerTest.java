import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.millrace.testkit.EmbeddedKafka;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the README's program in a process of its own, with and without a temporary folder that it
 * can write to, as docs/operations.md describes. {@code .ci/as-a-user} adds it to the new project.
 */
class ShopOnBrokerTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final long CENTS = 300;

  @TempDir Path folder;
  private final EmbeddedKafka kafka = EmbeddedKafka.start();
  private final List<Process> started = new ArrayList<>();
  private long spent;

  @Test
  void addsUpOrdersAndNeedsATemporaryFolderOnlyForZstdAndSnappy() throws Exception {
    kafka.createTopic("orders", 2);
    kafka.createTopic("customer-totals", 1);
    // Not even root can write below a file.
    Path unwritable = Files.createFile(folder.resolve("file")).resolve("tmp");

    Process shop = start(unwritable);
    for (String compression : List.of("none", "gzip", "lz4")) {
      order(compression);
    }
    awaitTotal(shop);

    order("zstd");
    expectToStopWithTheFix(shop);
    shop = start(folder);
    awaitTotal(shop);

    shop.destroyForcibly().waitFor();
    order("snappy");
    expectToStopWithTheFix(start(unwritable));
    awaitTotal(start(folder));
  }

  @AfterEach
  void stopAll() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
    kafka.close();
  }

  private Process start(Path temporary) throws IOException {
    Path target = Path.of("target").toAbsolutePath();
    Process shop =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                target + "/classes" + File.pathSeparator + target + "/dependency/*",
                "Shop",
                kafka.bootstrapServers())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    started.add(shop);
    return shop;
  }

  private void order(String compression) throws Exception {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", kafka.bootstrapServers(), "compression.type", compression);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      String order = "{\"customer\":\"ann\",\"cents\":" + CENTS + "}";
      producer.send(new ProducerRecord<>("orders", compression, order)).get();
    }
    spent += CENTS;
  }

  private void awaitTotal(Process shop) throws IOException {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            kafka.bootstrapServers(),
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            50);
    long total = 0;
    try (var reader =
        new KafkaConsumer<>(settings, new StringDeserializer(), new LongDeserializer())) {
      reader.assign(List.of(new TopicPartition("customer-totals", 0)));
      Instant deadline = Instant.now().plus(PATIENCE);
      while (total < spent && shop.isAlive() && Instant.now().isBefore(deadline)) {
        for (var row : reader.poll(Duration.ofMillis(50))) {
          total = row.value();
        }
      }
    }
    assertEquals(spent, total, log());
  }

  private void expectToStopWithTheFix(Process shop) throws Exception {
    assertTrue(shop.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS), log());
    assertEquals(1, shop.exitValue());
    assertTrue(log().contains("point -Djava.io.tmpdir at"), log());
  }

  private String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }
}
