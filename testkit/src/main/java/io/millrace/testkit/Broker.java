package io.millrace.testkit;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A real Kafka cluster for a {@link TestDriver} to run on, with RocksDB for its state.
 *
 * <pre>{@code
 * TestDriver.of(topology, TestOptions.defaults().on(Broker.embedded()))
 * }</pre>
 *
 * <p>The driver creates the test's topics, and deletes them when it is closed. It refuses a topic
 * that was there before, so tests that name the same topic cannot run at the same time.
 */
public final class Broker {
  private static @Nullable EmbeddedKafka embedded;

  private final Supplier<String> address;

  private Broker(Supplier<String> address) {
    this.address = address;
  }

  /** One {@link EmbeddedKafka} for all tests, which starts at first use and ends with the JVM. */
  public static Broker embedded() {
    return new Broker(Broker::embeddedAddress);
  }

  /**
   * One Testcontainers {@code KafkaContainer} for all tests. Needs {@code
   * org.testcontainers:testcontainers-kafka}. Where no Docker engine runs, the test is skipped.
   */
  public static Broker container() {
    return new Broker(
        () -> {
          if (Broker.class.getResource("/org/testcontainers/kafka/KafkaContainer.class") == null) {
            throw new IllegalStateException(
                "Broker.container() needs the dependency org.testcontainers:testcontainers-kafka");
          }
          return SharedContainer.address();
        });
  }

  /** A running cluster. Give its security settings through {@link TestOptions#config}. */
  public static Broker at(String bootstrapServers) {
    return new Broker(() -> bootstrapServers);
  }

  String address() {
    return address.get();
  }

  private static synchronized String embeddedAddress() {
    if (embedded == null) {
      embedded = EmbeddedKafka.start();
    }
    return embedded.bootstrapServers();
  }
}
