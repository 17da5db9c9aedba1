package io.millrace.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;

/**
 * Real Kafka brokers on loopback, each in a child process that ends with this JVM. Needs {@code
 * org.apache.kafka:kafka_2.13} on the class path, and no Docker. Thread-safe.
 *
 * <pre>{@code
 * try (var kafka = EmbeddedKafka.start()) {
 *   kafka.createTopic("orders", 4);
 *   var config = Config.of("shop", kafka.bootstrapServers());
 * }
 * }</pre>
 */
public final class EmbeddedKafka implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final int MAX_BROKERS = 9;
  // A free port can be taken by someone else before the broker binds it.
  private static final int START_ATTEMPTS = 3;

  private final List<BrokerProcess> brokers = new ArrayList<>();
  private final String bootstrapServers;

  private EmbeddedKafka(String bootstrapServers) {
    this.bootstrapServers = bootstrapServers;
  }

  /** Starts one broker, and returns once it serves. Topics are never created automatically. */
  public static EmbeddedKafka start() {
    return builder().start();
  }

  /** Starts several brokers. Topics get up to three replicas. */
  public static EmbeddedKafka cluster(int brokers) {
    return builder().brokers(brokers).start();
  }

  /** Options, as in {@code EmbeddedKafka.builder().heap("2g").jvmFlags().start()}. */
  public static Builder builder() {
    return new Builder();
  }

  /** The brokers' addresses, which a restart keeps. */
  public String bootstrapServers() {
    return bootstrapServers;
  }

  /** Creates a topic, which must not exist yet. */
  public void createTopic(String name, int partitions) {
    createTopic(name, partitions, Map.of());
  }

  /** Creates a topic with Kafka topic settings, such as {@code cleanup.policy}. */
  public void createTopic(String name, int partitions, Map<String, String> settings) {
    NewTopic topic = new NewTopic(name, Optional.of(partitions), Optional.empty());
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrapServers))) {
      admin.createTopics(List.of(topic.configs(settings))).all().get();
    } catch (ExecutionException e) {
      throw new IllegalStateException("Could not create topic " + name + ": " + e.getCause(), e);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** Ends a broker as {@code kill -9} does, keeping its data. Brokers are numbered from 0. */
  public synchronized void kill(int broker) {
    brokers.get(broker).kill();
  }

  /**
   * Kills a broker if it runs, starts it again, and returns once it serves. That takes a majority
   * of the brokers.
   */
  public synchronized void restart(int broker) {
    kill(broker);
    try {
      launch(List.of(brokers.get(broker)));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Ends the brokers and removes their data. */
  @Override
  public synchronized void close() {
    brokers.forEach(BrokerProcess::kill);
    brokers.forEach(BrokerProcess::remove);
    brokers.clear();
  }

  private static void launch(List<BrokerProcess> brokers) throws IOException {
    for (BrokerProcess broker : brokers) {
      broker.launch();
    }
    try {
      for (BrokerProcess broker : brokers) {
        broker.awaitReady();
      }
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static IllegalStateException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new IllegalStateException("Interrupted while waiting for the embedded broker", cause);
  }

  /** Options for the brokers. One thread owns it. */
  public static final class Builder {
    private final Map<String, String> overrides = new HashMap<>();
    private int count = 1;
    private String heap = "512m";
    private List<String> jvmFlags = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private Builder() {}

    /** The number of brokers, from 1 (the default) to 9. Each is also a controller. */
    public Builder brokers(int count) {
      if (count < 1 || count > MAX_BROKERS) {
        throw new IllegalArgumentException("Ask for 1 to " + MAX_BROKERS + " brokers: " + count);
      }
      this.count = count;
      return this;
    }

    /** Each broker's maximum heap, as for {@code -Xmx}. The default is {@code 512m}. */
    public Builder heap(String size) {
      heap = size;
      return this;
    }

    /**
     * Replaces the default JVM flags, which favour a quick start over throughput. For a benchmark,
     * call this with none.
     */
    public Builder jvmFlags(String... flags) {
      jvmFlags = List.of(flags);
      return this;
    }

    /** Sets a Kafka broker setting. */
    public Builder setting(String name, String value) {
      overrides.put(name, value);
      return this;
    }

    /** Starts the brokers, and returns once all serve. */
    public EmbeddedKafka start() {
      if (ClassLoader.getSystemResource("kafka/server/KafkaRaftServer.class") == null) {
        throw new IllegalStateException(
            "EmbeddedKafka needs the broker on the class path: add the dependency"
                + " org.apache.kafka:kafka_2.13, in the same version as kafka-clients");
      }
      for (int attempt = 1; ; attempt++) {
        try {
          return startOn(freeAddresses(2 * count));
        } catch (IOException e) {
          if (attempt == START_ATTEMPTS || !e.toString().contains("BindException")) {
            throw new UncheckedIOException(e.getMessage(), e);
          }
        }
      }
    }

    /** The first half of the addresses is for clients, and the second for the controllers. */
    private EmbeddedKafka startOn(List<String> addresses) throws IOException {
      EmbeddedKafka kafka = new EmbeddedKafka(String.join(",", addresses.subList(0, count)));
      List<String> flags = new ArrayList<>(List.of("-Xmx" + heap));
      flags.addAll(jvmFlags);
      String clusterId = Uuid.randomUuid().toString();
      try {
        for (int id = 0; id < count; id++) {
          kafka.brokers.add(new BrokerProcess(clusterId, settings(id, addresses), flags));
        }
        launch(kafka.brokers);
        return kafka;
      } catch (IOException | RuntimeException e) {
        kafka.close();
        throw e;
      }
    }

    private Map<String, String> settings(int id, List<String> addresses) {
      String replicas = String.valueOf(Math.min(count, 3));
      String inSync = count < 3 ? "1" : "2";
      Map<String, String> settings = new HashMap<>();
      settings.put("node.id", String.valueOf(id));
      settings.put("process.roles", "broker,controller");
      settings.put(
          "listeners",
          "PLAINTEXT://" + addresses.get(id) + ",CONTROLLER://" + addresses.get(count + id));
      settings.put("controller.listener.names", "CONTROLLER");
      settings.put(
          "controller.quorum.voters",
          IntStream.range(0, count)
              .mapToObj(voter -> voter + "@" + addresses.get(count + voter))
              .collect(Collectors.joining(",")));
      settings.put("auto.create.topics.enable", "false");
      settings.put("default.replication.factor", replicas);
      settings.put("min.insync.replicas", inSync);
      settings.put("offsets.topic.num.partitions", "1");
      settings.put("offsets.topic.replication.factor", replicas);
      settings.put("transaction.state.log.num.partitions", "1");
      settings.put("transaction.state.log.replication.factor", replicas);
      settings.put("transaction.state.log.min.isr", inSync);
      settings.put("group.initial.rebalance.delay.ms", "0");
      // The default of 128 MiB is allocated at once.
      settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(16 << 20));
      // A broker is let in by a heartbeat, and a killed one is shut out until its session ends.
      settings.put("broker.heartbeat.interval.ms", "250");
      settings.put("broker.session.timeout.ms", "6000");
      settings.putAll(overrides);
      return settings;
    }

    private static List<String> freeAddresses(int count) throws IOException {
      List<ServerSocket> sockets = new ArrayList<>();
      try {
        while (sockets.size() < count) {
          sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        }
        return sockets.stream().map(socket -> HOST + ":" + socket.getLocalPort()).toList();
      } finally {
        for (ServerSocket socket : sockets) {
          socket.close();
        }
      }
    }
  }
}
