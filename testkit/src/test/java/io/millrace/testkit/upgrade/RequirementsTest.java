package io.millrace.testkit.upgrade;

import static io.millrace.testkit.upgrade.Shop.sums;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Requirements;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.maintenance.Resize;
import io.millrace.state.Codec;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RequirementsTest {
  private final Shop shop = new Shop();

  @Test
  void allThatIsMissingOrWrongIsReportedAtOnceAndNothingIsCreated() {
    shop.config = shop.config.withCreateTopics(false).withWidth(3);
    shop.cluster.deleteTopic("in");
    shop.cluster.deleteTopic("out");
    shop.cluster.createTopic(
        new TopicSpec("shop-sums-exchange", 2, Map.of("retention.ms", "1000")));
    shop.cluster.createTopic(
        new TopicSpec("shop-sums-changelog", 3, Map.of("cleanup.policy", "compact,delete")));
    var before = shop.ends();
    assertThatThrownBy(() -> shop.start(sums()))
        .hasMessageContainingAll(
            "'in' does not exist",
            "'out' does not exist",
            "'shop-meta' does not exist",
            "'shop-progress' does not exist",
            "'shop-dead-letters' does not exist",
            "has 2 partitions, but needs 3",
            "retention.ms=1000",
            "cleanup.policy=compact,delete");
    assertThat(shop.ends()).isEqualTo(before);
  }

  @Test
  void theListedTopicsAreAllThatItNeedsAlsoForAResize() {
    shop.config = shop.config.withCreateTopics(false);
    create(Requirements.of(sums(), shop.config.withWidth(3)));
    shop.send("a", 1);
    shop.run(sums());
    assertThatThrownBy(
            () -> shop.offline(offline -> new Resize(offline, TopologyPlan.of(sums())).to(5)))
        .hasMessageContainingAll("shop-sums-changelog-1", "shop-progress-1", "5 partitions");
    create(Requirements.of(sums(), shop.config.withWidth(5), 1));
    shop.offline(offline -> new Resize(offline, TopologyPlan.of(sums())).to(5));
    shop.send("a", 2);
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(Map.of("a", 3L));
  }

  @Test
  void aSettingThatWouldLoseDataIsRefusedAtAnyStart() {
    shop.run(sums());
    shop.cluster.deleteTopic("shop-sums-exchange");
    shop.cluster.createTopic(
        new TopicSpec("shop-sums-exchange", 3, Map.of("retention.bytes", "1000")));
    assertThatThrownBy(() -> shop.start(sums()))
        .hasMessageContaining("Set its retention.bytes to -1");

    shop.cluster.deleteTopic("shop-sums-exchange");
    shop.run(sums());
  }

  @Test
  void commandsNameEveryNeed() {
    var topology = Topology.builder();
    topology.stream(
            Source.kafka(Pattern.compile("in-.*"), Codec.string(), Codec.longs())
                .startAt(StartAt.group("o'ld")))
        .to(Sink.kafka("out"));
    Topology built = topology.build();
    assertThatThrownBy(() -> Requirements.of(built, shop.config))
        .hasMessageContaining("Set the width");
    assertThat(Requirements.of(built, shop.config.withWidth(2)).commands("User:shop"))
        .contains(
            "# Also allow READ on the topics that match /in-.*/\n",
            "--topic shop-progress --partitions 2 --config cleanup.policy=compact",
            "'User:shop' --transactional-id 'shop:' --resource-pattern-type prefixed --operation Write\n",
            "--group 'o'\\''ld' --resource-pattern-type literal --operation Describe\n",
            "--topic 'shop-dead-letters' --resource-pattern-type literal --operation Write --operation DescribeConfigs --operation Create\n")
        .doesNotContain("replication");
  }

  private void create(Requirements needs) {
    shop.log.create(
        needs.internalTopics().stream()
            .map(topic -> new TopicSpec(topic.name(), topic.partitions(), topic.settings()))
            .toList());
  }
}
