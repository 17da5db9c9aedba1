package io.millrace.testkit.upgrade;

import static io.millrace.testkit.upgrade.Shop.sums;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Requirements;
import io.millrace.connect.Sink;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.maintenance.Resize;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Internal topics under a cluster's rules and the user's settings. */
class TopicRulesTest {
  private static final String LIMIT = "max.message.bytes";
  private static final String CHANGELOG = "shop-sums-changelog";

  private final Shop shop = new Shop();

  @Test
  void aClusterWithoutRulesGivesAllThatIsPreferred() {
    shop.run(sums());
    assertThat(shop.log.settings(CHANGELOG))
        .containsEntry(LIMIT, "16842752")
        .containsEntry("segment.bytes", "67108864");
    for (var topic : Requirements.of(sums(), shop.config.withWidth(3)).internalTopics()) {
      assertThat(shop.log.settings(topic.name())).containsAllEntriesOf(topic.preferred());
    }
  }

  @ParameterizedTest
  @CsvSource({
    // What is forbidden, the highest limit, whether a refusal says why; and what the topic gets.
    "segment.ms, 8388608, true, 8388608, 67108864",
    "segment.bytes, 20000000, true, 16842752,",
    "delete.retention.ms, 5000000, true, 4194304, 67108864",
    "max.message.bytes, 0, true, 1048588, 67108864",
    "segment.ms, 20000000, false, 16842752,",
    "segment.bytes, 3000000, false, 2097152,"
  })
  void itGivesUpOnlyWhatIsRefusedAlsoInAResize(
      String forbidden, long highest, boolean explains, String limit, String segment) {
    shop.cluster.setTopicPolicy(
        topic -> {
          String fault =
              topic.settings().containsKey(forbidden)
                  ? forbidden
                  : Long.parseLong(topic.settings().getOrDefault(LIMIT, "0")) > highest
                      ? LIMIT
                      : null;
          return fault == null ? null : explains ? "Bad " + fault : "Against the policy";
        });
    shop.send("a", 1);
    shop.run(sums());
    shop.offline(offline -> new Resize(offline, TopologyPlan.of(sums())).to(2));
    shop.send("a", 2);
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(Map.of("a", 3L));
    Map<String, String> settings = shop.log.settings(CHANGELOG + "-1");
    assertThat(settings).containsEntry(LIMIT, limit).containsEntry("cleanup.policy", "compact");
    assertThat(settings.get("segment.bytes")).isEqualTo(segment);
  }

  @Test
  void whatKeepsDataIsNeverGivenUpAndNothingIsCreated() {
    shop.cluster.setTopicPolicy(
        topic -> topic.settings().containsValue("compact") ? "This plan has no compaction." : null);
    assertThatThrownBy(() -> shop.start(sums()))
        .hasMessageContainingAll(
            "'shop-progress': This plan has no compaction. It", "requirements");
    assertThat(shop.log.topics()).containsExactly("in", "out");

    shop.cluster.setTopicPolicy(topic -> null);
    shop.run(sums());
  }

  @Test
  void settingsOverrideAndTheRequirementsAgree() {
    shop.config =
        shop.config
            .withWidth(3)
            .with("topic.min.insync.replicas", 2)
            .with("topic.max.message.bytes", 3_000_000)
            .with("topic.changelog.max.message.bytes", 5_000_000)
            .with("topic.segment.bytes", "")
            .with("topic.dead.letters.retention.ms", 86_400_000)
            .with("topic.meta.vendor.placement", "{\"a\": 1}")
            .with("topic.replication.factor", 3);
    shop.run(sums());
    assertThat(shop.log.settings(CHANGELOG))
        .containsEntry("min.insync.replicas", "2")
        .containsEntry(LIMIT, "5000000")
        .doesNotContainKey("segment.bytes");
    assertThat(shop.log.settings("shop-sums-exchange"))
        .containsEntry(LIMIT, "3000000")
        .containsEntry("retention.ms", "-1");
    assertThat(shop.log.settings("shop-dead-letters")).containsEntry("retention.ms", "86400000");
    Requirements needs = Requirements.of(sums(), shop.config);
    for (var topic : needs.internalTopics()) {
      assertThat(shop.log.settings(topic.name()))
          .containsAllEntriesOf(topic.settings())
          .containsAllEntriesOf(topic.preferred());
    }
    assertThat(needs.commands("User:shop"))
        .contains(
            "--topic shop-sums-changelog --partitions 3 --replication-factor 3 --config cleanup.policy=compact --config max.message.bytes=5000000 --config min.insync.replicas=2\n",
            "--config 'vendor.placement={\"a\": 1}'",
            "--alter --topic shop-progress --add-config delete.retention.ms=600000,segment.ms=600000 || true");
  }

  @ParameterizedTest
  @CsvSource({
    "topic.cleanup.policy, delete, lose data",
    "topic.retention.ms, 1000, topic.dead.letters.retention.ms",
    "topic.exchange.retention.bytes, '', only dead letters",
    "topic.max.message.bytes, 8m, number of bytes",
    "topic.max.message.bytes, 1000, too little for a page",
    "topic.changelog.replication.factor, 2, topic.replication.factor",
    "topic., 1, Kafka topic setting"
  })
  void aHarmfulSettingIsRefusedAndNothingIsCreated(String key, String value, String why) {
    assertThatThrownBy(
            () -> {
              shop.config = shop.config.with(key, value);
              shop.start(sums());
            })
        .hasMessageContaining(why);
    assertThat(shop.log.topics()).containsExactly("in", "out");
  }

  @Test
  void aDeadLetterThatItsTopicCannotTakePointsToTheRecord() {
    shop.config = shop.config.with("topic.dead.letters.max.message.bytes", 100_000);
    shop.send("in", 0, "a", new byte[200_000]);
    shop.send("a", 1);
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(Map.of("a", 1L));
    LogRecord letter = shop.cluster.read(new Partition("shop-dead-letters", 0), 0).records().get(0);
    assertThat(letter.headers()).contains(Header.of("millrace.contents", "NONE"));
  }

  @Test
  void stateIsHeldToItsTopicsLimitAndGoesOnOnceThatIsRaised() {
    var padding =
        Shop.version(
            (topology, in) ->
                in.aggregate(
                        "sums",
                        Aggregator.<Long, byte[]>of(
                            Codec.bytes(),
                            () -> new byte[0],
                            (old, size) -> new byte[size.intValue()]))
                    .toStream()
                    .mapValues(bytes -> (long) bytes.length)
                    .to(Sink.kafka("out", Codec.string(), Codec.longs())));
    shop.config = shop.config.with("topic.max.message.bytes", 300_000);
    shop.send("a", 400_000);
    assertThatThrownBy(() -> shop.run(padding))
        .hasMessageContainingAll(
            "'sums'", "until the max.message.bytes of '" + CHANGELOG + "' is raised");
    shop.stop();
    shop.cluster.deleteTopic(CHANGELOG);
    shop.cluster.createTopic(
        new TopicSpec(CHANGELOG, 3, Map.of("cleanup.policy", "compact", LIMIT, "500000")));
    shop.run(padding);
    assertThat(shop.out()).isEqualTo(Map.of("a", 400_000L));
  }

  @Test
  void aRecordBetweenWorkersIsHeldToItsExchangesLimit() {
    shop.config =
        shop.config.with("topic.exchange.max.message.bytes", 300_000).withDeadLetterFailures(true);
    var lengths =
        Shop.version(
            (topology, in) ->
                in.mapValues(size -> "x".repeat(size.intValue()))
                    .withValueCodec(Codec.string())
                    .aggregate(
                        "sums",
                        Aggregator.<String, Long>of(
                            Codec.longs(), () -> 0L, (sum, text) -> sum + text.length()))
                    .to(Sink.kafka("out")));
    shop.start(lengths).start(lengths).settle();
    for (int partition = 0; partition < 3; partition++) {
      shop.send("in", partition, "a", Codec.longs().encode(400_000L));
      shop.send("in", partition, "a", Codec.longs().encode(1L));
    }
    shop.settle();
    var letters = shop.cluster.read(new Partition("shop-dead-letters", 0), 0).records();
    assertThat(letters)
        .isNotEmpty()
        .allSatisfy(
            letter ->
                assertThat(letter.headers().toString()).contains("'shop-sums-exchange' is raised"));
    assertThat(shop.out()).isEqualTo(Map.of("a", 3 + 400_000L * (3 - letters.size())));
  }

  @Test
  void aProgressTopicThatIsNotCompactedIsReadOnlyAtItsEnd() {
    shop.cluster.setTopicPolicy(topic -> topic.settings().containsKey("segment.ms") ? "No" : null);
    shop.send("a", 1);
    shop.run(sums());
    Partition progress = new Partition("shop-progress", 0);
    byte[] report = shop.cluster.read(progress, 0).records().get(0).value();
    for (int i = 0; i < 20_000; i++) {
      shop.send(progress.topic(), 0, "", report);
    }
    // Settling fails after 10,000 steps.
    shop.cluster.setPollSize(1);
    shop.send("a", 2);
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(Map.of("a", 3L));
  }
}
