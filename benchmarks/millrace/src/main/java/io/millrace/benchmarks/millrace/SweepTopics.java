package io.millrace.benchmarks.millrace;

import io.millrace.examples.cli.Clients;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;

/** The topics on a sweep's own broker. Owned by the main thread. */
record SweepTopics(String bootstrap, Admin admin) implements AutoCloseable {
  static final int PARTITIONS = 4;

  /** The event time at which inputs begin. */
  static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

  SweepTopics(String bootstrap) {
    this(bootstrap, Clients.admin(bootstrap));
  }

  void create(String topic) throws Exception {
    // Event times lie years back, and retention goes by them.
    admin
        .createTopics(
            List.of(
                new NewTopic(topic, PARTITIONS, (short) 1).configs(Map.of("retention.ms", "-1"))))
        .all()
        .get();
    while (!admin.listTopics().names().get().contains(topic)) {
      Thread.onSpinWait();
    }
  }

  void set(String topic, String name, String value) {
    var change = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }

  List<String> startingWith(String prefix) throws Exception {
    return admin.listTopics().names().get().stream()
        .filter(topic -> topic.startsWith(prefix))
        .toList();
  }

  void deleteAll(String prefix) throws Exception {
    admin.deleteTopics(startingWith(prefix)).all().get();
  }

  @Override
  public void close() {
    admin.close();
  }
}
