package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Millrace;
import io.millrace.Requirements;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.log.TopicSpec;
import io.millrace.testkit.ServerlessPolicy;
import io.millrace.testkit.SharedBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real broker whose policy is that of MSK Serverless. */
class ManagedClusterTest {
  private final String id = SharedBroker.uniqueName(ServerlessPolicy.PREFIX) + "x";
  private OnBroker kafka;
  private Config config;
  private Topology counting;
  private Log log;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    kafka = new OnBroker(folder);
    kafka.create(kafka.in, kafka.out);
    config = kafka.config("a").with("application.id", id).withWidth(2);
    counting = kafka.counting(kafka.source());
    log = KafkaLog.connect(config);
  }

  @AfterEach
  void close() {
    log.close();
    kafka.close();
  }

  @Test
  void itStartsWithNoSettingAndGetsWhatTheRequirementsList() throws Exception {
    kafka.sendToBoth(kafka.in, "x");
    kafka.start(counting, config, (from, to) -> {});
    kafka.awaitCounts(Map.of("x", 2L));
    assertThat(Requirements.of(counting, config).internalTopics())
        .hasSize(5)
        .allSatisfy(
            topic ->
                assertThat(log.settings(topic.name()))
                    .containsAllEntriesOf(topic.settings())
                    .containsEntry("max.message.bytes", "8388608"));
  }

  @Test
  void aSettingThatItRefusesIsQuotedBeforeAnythingIsCreated() {
    assertThatThrownBy(
            () -> Millrace.start(counting, config.with("topic.changelog.segment.ms", 900_000)))
        .hasMessageContainingAll(id + "-n-changelog", "segment.ms cannot be set", "topic.*");
    assertThatThrownBy(() -> Millrace.start(counting, config.with("topic.replication.factor", 2)))
        .hasMessageContaining("lower topic.replication.factor");
    assertThat(log.topics()).noneMatch(topic -> topic.startsWith(id));
  }

  @Test
  void theLargestRecordThatIsAllowedFitsUnderEveryCompression() {
    log.create(List.of(new TopicSpec(id, 1, Map.of("max.message.bytes", "1000000"))));
    byte[] noise =
        new byte
            [RecordLimit.of(id, log.settings(id)).bytes()
                - RecordBuffer.bytesOf(null, null, List.of())];
    new Random(1).nextBytes(noise);
    assertThat(noise.length).isGreaterThan(998_000);
    for (String compression : List.of("none", "lz4", "snappy", "gzip", "zstd")) {
      try (Log packing = KafkaLog.connect(config.with("kafka.compression.type", compression));
          LogWriter writer = packing.writer(id)) {
        RecordBuffer records = new RecordBuffer(id, 0);
        records.add(RecordBuffer.NOW, null, noise, List.of());
        writer.begin();
        writer.send(records);
        assertThat(writer.flush()).hasSize(1);
        writer.commit();
      }
    }
  }
}
