package io.millrace.testkit.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.testkit.SharedBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaLogTest extends LogContract {
  String bootstrapServers() {
    return SharedBroker.bootstrapServers();
  }

  private Config config() {
    return Config.of(name, bootstrapServers());
  }

  @Override
  Log connect() {
    return KafkaLog.connect(config());
  }

  @Override
  Log connectWithShortTimeouts() {
    return KafkaLog.connect(
        config()
            .with("kafka.producer.transaction.timeout.ms", 500)
            .with("kafka.consumer.max.poll.interval.ms", 1500)
            .with("kafka.consumer.default.api.timeout.ms", 500));
  }

  @Override
  Log connectWithSmallBudget() {
    return KafkaLog.connect(config().withMemoryBudgetBytes(1 << 20));
  }

  @Override
  void setStalled(Log connection, boolean stalled) {}

  @Override
  void deleteTopic(String topic) {
    try (Admin admin = Admin.create(config().adminSettings())) {
      admin.deleteTopics(List.of(topic)).all().toCompletionStage().toCompletableFuture().join();
    }
  }

  @Override
  void letTimePass() {
    LockSupport.parkNanos(2_000_000);
  }

  @Override
  long now() {
    return System.currentTimeMillis();
  }

  @Test
  void aRecordOverTheLimitIsADeadLetterThatPointsToIt(@TempDir Path folder) {
    sendAroundARecordOverTheLimit();
    Partition out = topicWith("cleanup.policy", "delete");
    Topology.Builder topology = Topology.builder();
    topology.stream(Source.kafka(name, Codec.bytes(), Codec.bytes()))
        .to(Sink.kafka(out.topic(), Codec.bytes(), Codec.bytes()));

    try (Millrace unused = Millrace.start(topology.build(), config().withStateDir(folder))) {
      assertThat(sizesIn(log, out, 2)).containsExactly("1", "2");
      assertThat(readTo(new Partition(name + "-dead-letters", 0), 1).get(0).headers())
          .contains(
              Header.of("millrace.reason", "UNDECODABLE"),
              Header.of("millrace.offset", "1"),
              Header.of("millrace.contents", "NONE"));
    }
  }

  private void sendAroundARecordOverTheLimit() {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            bootstrapServers(),
            "compression.type",
            "zstd",
            "max.request.size",
            32 << 20);
    try (var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (int bytes : new int[] {1, 17 << 20, 2}) {
        var unused = producer.send(new ProducerRecord<>(name, 0, null, new byte[bytes]));
      }
    }
  }

  @Test
  void aRecordOverTheLimitComesAsItsPlaceUnlessTheLimitIsRaised() {
    sendAroundARecordOverTheLimit();
    Log raised =
        closing(
            KafkaLog.connect(config().with("kafka.consumer.max.partition.fetch.bytes", 20 << 20)));

    assertThat(sizesIn(log, first, 3)).containsExactly("1", "too large", "2");
    assertThat(sizesIn(raised, first, 3)).containsExactly("1", "17825792", "2");
    assertThatThrownBy(() -> log.readAll(first))
        .hasMessageContainingAll("offset 1 of " + first, "16 MiB");
  }

  private List<String> sizesIn(Log connection, Partition partition, int count) {
    List<String> sizes = new ArrayList<>();
    try (LogReader reader = connection.reader("sizes")) {
      reader.start(Map.of(partition, 0L));
      await(
          () -> {
            for (Fetched batch : reader.poll(Duration.ofMillis(20))) {
              for (RecordCursor it = batch.cursor(); it.next(); ) {
                sizes.add(it.isTooLarge() ? "too large" : String.valueOf(it.value().length()));
              }
            }
            return sizes.size() >= count;
          });
    }
    return sizes;
  }

  @Test
  void aBrokerThatDoesNotAnswerIsNamedAtStart() throws IOException {
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + mute.getLocalPort();
      Config config = Config.of(name, address).withStartupTimeout(Duration.ofMillis(200));

      assertFatal(() -> KafkaLog.connect(config))
          .hasMessageContainingAll(address, "bootstrap.servers");
    }
  }

  @Test
  void aFailedLoginIsFatalAndNamesTheSettings() {
    Config config = withLogin("required username=\"u\" password=\"p\";");

    assertFatal(() -> KafkaLog.connect(config)).hasMessageContaining("Check the credentials");
  }

  @Test
  void aMalformedLoginIsNotQuoted() {
    Config config = withLogin("required username=\"u\" password=my hunter2;");

    assertFatal(() -> KafkaLog.connect(config))
        .hasMessageContaining("sasl.jaas.config")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  private Config withLogin(String options) {
    return config()
        .with("security.protocol", "SASL_PLAINTEXT")
        .with("sasl.mechanism", "PLAIN")
        .with(
            "sasl.jaas.config",
            "org.apache.kafka.common.security.plain.PlainLoginModule " + options);
  }

  @Test
  void aSessionTimeoutThatTheBrokerRefusesNamesTheSetting() {
    Log hasty = closing(KafkaLog.connect(config().with("kafka.session.timeout.ms", 1000)));
    RecordingMember member = closing(new RecordingMember(hasty, name, "a"));

    assertFatal(() -> await(() -> member.pollsTo(0, 1)))
        .hasMessageContaining("kafka.consumer.session.timeout.ms");
  }
}
