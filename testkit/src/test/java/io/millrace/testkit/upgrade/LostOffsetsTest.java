package io.millrace.testkit.upgrade;

import static io.millrace.testkit.upgrade.Shop.sums;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Partition;
import io.millrace.internal.maintenance.Resize;
import io.millrace.state.Codec;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The group is deleted while the state stays. */
class LostOffsetsTest {
  private static final String EXCHANGE = "shop-sums-exchange";

  private final Shop shop = new Shop();

  @Test
  void withItsInputsSetAgainItStartsAndCountsNothingTwice() {
    runTwoInstances().stop();
    assertThat(shop.log.startOffsets(partitions(EXCHANGE)).values()).anyMatch(start -> start > 0);
    shop.log.deleteGroup("shop");
    assertThatThrownBy(() -> shop.start(sums()))
        .hasMessageContaining("--topic in:0,1,2 --to-offset")
        .hasMessageNotContainingAny("shop-progress", EXCHANGE, "new application id");

    shop.log.setOffsets("shop", shop.log.endOffsets(partitions("in").subList(0, 1)));
    assertThatThrownBy(() -> shop.start(sums())).hasMessageContaining("--topic in:1,2 ");

    setToEnds("in");
    goesOn();
  }

  @Test
  void anExchangeThatHoldsRecordsIsListedWithTheInputs() {
    runTwoInstances().stop();
    Partition unpurged = refillExchange();
    shop.log.deleteGroup("shop");
    String option = "--topic " + EXCHANGE + ":" + unpurged.number() + " --to-latest";
    assertThatThrownBy(() -> shop.start(sums()))
        .hasMessageContainingAll("--topic in:0,1,2", option);

    // An anchor that a tool has set vouches for nothing.
    setToEnds("in");
    setToEnds("shop-progress");
    assertThatThrownBy(() -> shop.start(sums())).hasMessageContaining(option);

    setToEnds(EXCHANGE);
    goesOn();
  }

  @Test
  void theLossIsSeenJustAfterAResizeToo() {
    runTwoInstances().stop();
    shop.offline(offline -> new Resize(offline, TopologyPlan.of(sums())).to(2));
    shop.log.deleteGroup("shop");
    shop.log.setOffsets("shop", shop.log.endOffsets(partitions("in").subList(0, 1)));
    assertThatThrownBy(() -> shop.start(sums())).hasMessageContaining("--topic in:1,2 ");
    setToEnds("in");
    goesOn();
  }

  private Shop runTwoInstances() {
    shop.start(sums()).start(sums()).settle();
    sendToEachPartition();
    return shop.settle();
  }

  /** Stands for a record that was processed just before a crash, and so never purged. */
  private Partition refillExchange() {
    shop.send(EXCHANGE, 1, null, new byte[] {1});
    return new Partition(EXCHANGE, 1);
  }

  private void goesOn() {
    sendToEachPartition();
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(Map.of("a", 6L));
  }

  private void sendToEachPartition() {
    partitions("in").forEach(in -> shop.send("in", in.number(), "a", Codec.longs().encode(1L)));
  }

  private void setToEnds(String topic) {
    shop.log.setOffsets("shop", shop.log.endOffsets(partitions(topic)));
  }

  private static List<Partition> partitions(String topic) {
    return IntStream.range(0, 3).mapToObj(number -> new Partition(topic, number)).toList();
  }
}
