package io.millrace.ops;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The server in a process of its own, with a small heap, signals and an exit code. */
@EnabledIfSystemProperty(named = "millrace.page", matches = "true")
class ServerProcessTest {
  @TempDir Path folder;
  private OnBroker broker;
  private Process process;
  private URI address;

  /** Fails on any text but a number. */
  public static final class Parser {
    private Parser() {}

    public static void main(String[] args) throws InterruptedException {
      var topology = Topology.builder();
      topology.stream(Source.kafka(args[0] + ".in", Codec.string(), Codec.string()))
          .to(Sink.foreach((key, text) -> System.out.println(Integer.parseInt(text))));
      var config = Config.of(args[0], args[1]).withStateDir(Path.of(args[2]));
      var options =
          ServerOptions.onPort(0).showContents().stayUpAfterFailure(Duration.parse(args[3]));
      var app = Millrace.start(topology.build(), config);
      var server = StatusServer.start(app, options);
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      System.out.println(server.address());
      if (args[4].equals("closes")) {
        try (server) {
          app.awaitTermination();
        }
      }
    }
  }

  @BeforeEach
  void connect() {
    broker = new OnBroker(folder);
  }

  @AfterEach
  void stop() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
    broker.close();
  }

  @Test
  void aFailedProcessServesItsPageForTheGivenTimeAndThenExitsWithAnError() throws Exception {
    start("PT4S", "closes");
    long failedAfter = System.nanoTime();
    fail();
    assertThat(process.waitFor(30, TimeUnit.SECONDS)).isTrue();
    assertThat(Duration.ofNanos(System.nanoTime() - failedAfter))
        .isGreaterThan(Duration.ofSeconds(4));
    assertThat(process.exitValue()).isOne();
  }

  @Test
  void aShutdownHookDoesNotWait() throws Exception {
    start("PT1H", "leaves it to the hook");
    fail();
    process.destroy();
    assertThat(process.waitFor(30, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void deadLettersThatUnpackToManyTimesTheHeapAreCounted() throws Exception {
    start("PT0S", "closes");
    try (var producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                broker.bootstrap,
                "compression.type",
                "zstd",
                "max.request.size",
                4 << 20),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      for (int i = 0; i < 300; i++) {
        var letter =
            new ProducerRecord<byte[], byte[]>(broker.id + "-dead-letters", new byte[2 << 20]);
        letter.headers().add("millrace.reason", "FAILED".getBytes(UTF_8));
        producer.send(letter).get();
      }
    }
    await(() -> get("/api/dead-letters").get("total").asInt() == 300);
    assertThat(get("/api/dead-letters").at("/latest/0/contents/value").asString())
        .endsWith("(2,097,152 bytes)");
    assertThat(get("/health/live").get("condition").asString()).isEqualTo("READY");
  }

  private void start(String stayUp, String closing) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Parser.class.getName(),
                broker.id,
                broker.bootstrap,
                folder.toString(),
                stayUp,
                closing)
            .redirectError(folder.resolve("log").toFile())
            .start();
    address =
        URI.create(
            process
                .inputReader()
                .lines()
                .filter(line -> line.startsWith("http"))
                .findFirst()
                .orElseThrow());
    await(() -> get("/health/live").get("condition").asString().equals("READY"));
  }

  private void fail() {
    broker.send(List.of(broker.record(0, "k", "no number")));
    await(() -> !get("/api/status").get("failure").isEmpty());
  }

  private JsonNode get(String path) {
    return Answer.to(address, "GET " + path, "Host: localhost").json();
  }
}
