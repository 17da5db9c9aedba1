package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class EmbeddedKafkaTest {
  @Test
  void aTopicCanBeCreatedOnlyOnce() {
    String topic = SharedBroker.uniqueName("once");
    SharedBroker.get().createTopic(topic, 3);

    assertThatThrownBy(() -> SharedBroker.get().createTopic(topic, 3))
        .hasMessageContaining(topic)
        .hasMessageContaining("already exists");
  }

  @Test
  void aBrokerThatCannotStartSaysWhy() {
    assertThatThrownBy(() -> EmbeddedKafka.builder().setting("num.io.threads", "many").start())
        .hasMessageContaining("did not start")
        .hasMessageContaining("num.io.threads");
  }
}
