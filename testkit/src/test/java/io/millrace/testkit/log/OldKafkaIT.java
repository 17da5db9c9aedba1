package io.millrace.testkit.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.state.Codec;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The log's contract on the lowest broker, and the versions around it. Run {@code .ci/old-kafka}.
 */
class OldKafkaIT extends KafkaLogTest {
  private static OldBroker lowest;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    lowest = new OldBroker("lowest-broker", folder);
  }

  @AfterAll
  static void stop() {
    lowest.close();
  }

  @Override
  String bootstrapServers() {
    return lowest.address;
  }

  @Override
  String timestampLimit() {
    return "message.timestamp.difference.max.ms";
  }

  @Test
  void anOlderBrokerIsRefusedBeforeAnythingIsCreated(@TempDir Path folder) throws Exception {
    try (OldBroker older = new OldBroker("older-broker", folder);
        Admin admin = Admin.create(Map.of("bootstrap.servers", older.address))) {
      assertThatThrownBy(() -> Counter.main(name, older.address, folder.toString(), "out"))
          .hasMessageContaining("Kafka 3.0 or later");
      assertThat(admin.listTopics().names().get()).isEmpty();
    }
  }

  @Test
  void theLowestClientRunsAnApplicationAndAnOlderOneIsRefused(@TempDir Path folder)
      throws Exception {
    // The sink must know this broker's name for a limit on timestamps.
    Partition out = topicWith(timestampLimit(), "3600000");
    RecordBuffer old = new RecordBuffer(name, 0);
    old.add(now() - Duration.ofDays(1).toMillis(), bytes("b"), bytes("b"), List.of());
    commit(old, buffer(first, "a"), buffer(second, "a"));

    assertThat(countWith("older-client", folder, out))
        .contains("kafka-clients 4.1 or later", "kafka-clients-4.0");
    assertThat(log.topics()).noneMatch(topic -> topic.startsWith(name + "-"));

    assertThat(countWith("lowest-client", folder, out)).endsWith("Counted\n");
    assertThat(
            readTo(out, end(out)).stream()
                .collect(
                    Collectors.toMap(
                        row -> Codec.string().decode(row.key()),
                        row -> Codec.longs().decode(row.value()),
                        Math::max)))
        .isEqualTo(Map.of("a", 2L, "b", 1L));
  }

  /** What the application prints in a JVM that has that client in place of ours. */
  private String countWith(String client, Path folder, Partition out) throws Exception {
    String classpath =
        Stream.concat(
                Stream.of(OldBroker.classpath(client)),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> !entry.contains("kafka-clients")))
            .collect(Collectors.joining(File.pathSeparator));
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                classpath,
                Counter.class.getName(),
                name,
                lowest.address,
                folder.toString(),
                out.topic())
            .redirectErrorStream(true)
            .start();
    return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  static final class Counter {
    private Counter() {}

    /** Takes the name of the application and its input, the broker, a folder and the output. */
    public static void main(String... arguments) throws InterruptedException {
      var topology = Topology.builder();
      topology.stream(Source.kafka(arguments[0], Codec.string(), Codec.string()))
          .count("n")
          .to(Sink.kafka(arguments[3]));
      Config config =
          Config.of(arguments[0], arguments[1])
              .withStateDir(Path.of(arguments[2]))
              .withWorkers(2)
              .with("trigger", "available-now");
      try (Millrace app = Millrace.start(topology.build(), config)) {
        app.awaitTermination();
      }
      System.out.println("Counted");
    }
  }
}
