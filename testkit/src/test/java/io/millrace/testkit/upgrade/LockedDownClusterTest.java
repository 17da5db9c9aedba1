package io.millrace.testkit.upgrade;

import static io.millrace.testkit.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.Maintenance;
import io.millrace.Millrace;
import io.millrace.Requirements;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.RunState;
import io.millrace.testkit.EmbeddedKafka;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real broker with SASL over TLS, on which the application has the listed ACLs and no others. */
class LockedDownClusterTest {
  private static final String PASSWORD = UUID.randomUUID().toString();
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\""
          + PASSWORD
          + "\"";
  private static final int KEYS = 40;

  @TempDir Path folder;
  private final Map<String, Long> sums = new HashMap<>();

  @Test
  void theListedTopicsAndAclsAreEnough() throws Exception {
    makeCertificate();
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .keyByWithKey((key, n) -> key + "'", Codec.string())
        .reduce("sums", Long::sum)
        .to(Sink.kafka("out"));
    Topology built = topology.build();

    try (EmbeddedKafka kafka = secureBroker();
        Admin admin = Admin.create(client(kafka, "admin"));
        var producer =
            new KafkaProducer<>(
                client(kafka, "admin"), new StringSerializer(), new LongSerializer());
        var consumer =
            new KafkaConsumer<>(
                client(kafka, "admin"), new StringDeserializer(), new LongDeserializer())) {
      Config config = config(kafka, "shop").withCreateTopics(false).withWidth(2).withWorkers(2);
      Requirements needs = Requirements.of(built, config);
      admin.createTopics(List.of(topic("in", 2), topic("out", 1), topic("seed", 1))).all().get();
      assertThat(catchThrowable(() -> Millrace.start(built, config)))
          .hasMessageContainingAll(
              "READ on the group 'shop'",
              "WRITE on the transactional ids",
              "READ on the topic 'in'",
              "DELETE on the topic 'shop-sums-exchange'")
          .hasMessageNotContaining(PASSWORD);

      Requirements.Acl withheld =
          needs.acls().stream()
              .filter(acl -> acl.resource().name().equals("out"))
              .reduce((first, last) -> last)
              .orElseThrow();
      allow(admin, needs.acls().stream().filter(acl -> !acl.equals(withheld)).toList());
      assertThat(catchThrowable(() -> Millrace.start(built, config)).getMessage().lines().skip(1))
          .hasSize(1 + needs.internalTopics().size())
          .allMatch(
              line ->
                  line.contains("lacks DESCRIBE_CONFIGS on the topic 'out'")
                      || line.contains("does not exist"));

      allow(admin, List.of(withheld));
      admin
          .createTopics(
              needs.internalTopics().stream()
                  .map(it -> topic(it.name(), it.partitions()).configs(it.settings()))
                  .toList())
          .all()
          .get();
      send(producer, "seed", "'", 100);
      Config administrator = config(kafka, "admin");
      Maintenance.seed(
          built, administrator, "sums", Source.kafka("seed", Codec.string(), Codec.longs()));
      consumer.assign(List.of(new TopicPartition("out", 0)));
      consumer.seek(new TopicPartition("out", 0), 0);
      try (Millrace app = Millrace.start(built, config)) {
        await(() -> app.status().state() == RunState.RUNNING && app.status().tasks().size() == 2);
        expectSums(101, producer, consumer);
      }
      // The two workers sent each other records, and were allowed to purge them.
      var exchange = new TopicPartition("shop-sums-exchange", 0);
      await(
          () ->
              admin
                      .listOffsets(Map.of(exchange, OffsetSpec.earliest()))
                      .partitionResult(exchange)
                      .get()
                      .offset()
                  > 0);

      Maintenance.resize(built, administrator, 3);
      allow(admin, Requirements.of(built, config.withWidth(3), 1).acls());
      try (Millrace app = Millrace.start(built, config.withWidth(3).withWorkers(1))) {
        expectSums(102, producer, consumer);
        assertThat(app.status().tasks()).hasSize(3);
      }

      Maintenance.reset(administrator);
      assertThat(admin.listTopics().names().get()).containsExactlyInAnyOrder("in", "out", "seed");
      assertThat(admin.listGroups().all().get()).isEmpty();
    }
  }

  private void expectSums(
      long sum, KafkaProducer<String, Long> producer, KafkaConsumer<String, Long> consumer)
      throws Exception {
    send(producer, "in", "", 1);
    await(
        () -> {
          consumer.poll(Duration.ofMillis(20)).forEach(row -> sums.put(row.key(), row.value()));
          return Collections.frequency(sums.values(), sum) == KEYS;
        });
  }

  private static void send(
      KafkaProducer<String, Long> producer, String topic, String keySuffix, long value)
      throws Exception {
    for (int i = 0; i < KEYS; i++) {
      producer.send(new ProducerRecord<>(topic, "k" + i + keySuffix, value)).get();
    }
  }

  private static void allow(Admin admin, List<Requirements.Acl> acls) throws Exception {
    List<AclBinding> bindings =
        acls.stream()
            .map(
                acl ->
                    new AclBinding(
                        acl.resource(),
                        new AccessControlEntry(
                            "User:shop", "*", acl.operation(), AclPermissionType.ALLOW)))
            .toList();
    admin.createAcls(bindings).all().get();
    await(() -> admin.describeAcls(AclBindingFilter.ANY).values().get().containsAll(bindings));
  }

  private static NewTopic topic(String name, int partitions) {
    return new NewTopic(name, Optional.of(partitions), Optional.empty());
  }

  private Config config(EmbeddedKafka kafka, String user) {
    return Config.of("shop", kafka.bootstrapServers())
        .with(security(user))
        .withStateDir(folder.resolve(user))
        .with("memory.budget", "32m");
  }

  private Map<String, Object> client(EmbeddedKafka kafka, String user) {
    Map<String, Object> settings = new HashMap<>(security(user));
    settings.put("bootstrap.servers", kafka.bootstrapServers());
    settings.put("isolation.level", "read_committed");
    return settings;
  }

  private Map<String, String> security(String user) {
    return Map.of(
        "security.protocol",
        "SASL_SSL",
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        LOGIN.formatted(user) + ";",
        "ssl.truststore.location",
        keyStore(),
        "ssl.truststore.password",
        PASSWORD);
  }

  /** The listener that clients use is named PLAINTEXT, whatever it speaks. */
  private EmbeddedKafka secureBroker() {
    return EmbeddedKafka.builder()
        .setting("listener.security.protocol.map", "PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT")
        .setting("inter.broker.listener.name", "PLAINTEXT")
        .setting("sasl.enabled.mechanisms", "PLAIN")
        .setting("sasl.mechanism.inter.broker.protocol", "PLAIN")
        .setting(
            "listener.name.plaintext.plain.sasl.jaas.config",
            LOGIN.formatted("admin")
                + " user_admin=\"%1$s\" user_shop=\"%1$s\";".formatted(PASSWORD))
        .setting("ssl.keystore.location", keyStore())
        .setting("ssl.keystore.password", PASSWORD)
        .setting("ssl.truststore.location", keyStore())
        .setting("ssl.truststore.password", PASSWORD)
        .setting("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
        .setting("super.users", "User:admin;User:ANONYMOUS")
        .start();
  }

  private String keyStore() {
    return folder.resolve("broker.jks").toString();
  }

  private void makeCertificate() throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-ext",
                "SAN=ip:127.0.0.1,dns:localhost",
                "-storetype",
                "JKS",
                "-keystore",
                keyStore(),
                "-storepass",
                PASSWORD,
                "-keypass",
                PASSWORD)
            .redirectErrorStream(true)
            .start();
    String said = new String(keytool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(keytool.waitFor()).as(said).isZero();
  }
}
