package io.millrace.testkit;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/** The only class that needs Testcontainers, which removes the container when the JVM ends. */
final class SharedContainer {
  private static final String IMAGE = "apache/kafka:4.4.0";

  private static @Nullable KafkaContainer container;

  private SharedContainer() {}

  static synchronized String address() {
    if (container == null) {
      Assumptions.assumeTrue(
          DockerClientFactory.instance().isDockerAvailable(),
          "Skipped: no Docker engine runs here. Broker.embedded() needs none");
      KafkaContainer fresh = new KafkaContainer(IMAGE);
      fresh.start();
      container = fresh;
    }
    return container.getBootstrapServers();
  }
}
