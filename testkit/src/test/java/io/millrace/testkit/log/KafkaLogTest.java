package io.millrace.testkit.log;

import io.millrace.config.Config;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.log.Log;
import io.millrace.testkit.SharedBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

class KafkaLogTest extends LogContract {
  private Config config() {
    return Config.of(name, SharedBroker.bootstrapServers());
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
