package io.millrace.testkit;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** One broker for all of this module's tests. It starts at first use and ends with the JVM. */
public final class SharedBroker {
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static EmbeddedKafka kafka;

  private SharedBroker() {}

  /** The broker, which must not be closed or killed. */
  public static synchronized EmbeddedKafka get() {
    if (kafka == null) {
      kafka =
          EmbeddedKafka.builder()
              .setting("transaction.abort.timed.out.transaction.cleanup.interval.ms", "500")
              .setting("create.topic.policy.class.name", ServerlessPolicy.class.getName())
              .start();
      Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
    }
    return kafka;
  }

  public static String bootstrapServers() {
    return get().bootstrapServers();
  }

  /** A name for a topic, group or application that no other test has. */
  public static String uniqueName(String prefix) {
    return prefix + NAMES.incrementAndGet();
  }

  /** Client settings for reading what is committed, from the start. */
  public static Map<String, Object> readerSettings() {
    return Map.of(
        "bootstrap.servers",
        bootstrapServers(),
        "isolation.level",
        "read_committed",
        "auto.offset.reset",
        "earliest",
        "fetch.max.wait.ms",
        20);
  }
}
