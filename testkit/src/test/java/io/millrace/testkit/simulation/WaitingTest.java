package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.Partition;
import io.millrace.state.Codec;
import io.millrace.status.PauseReason;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a worker waits for, what it does not, and what it says of that. */
class WaitingTest extends ByHand {
  private void roundsWithoutAnswers() {
    for (int round = 0; round < 50; round++) {
      machines.all.forEach(machine -> machine.run(machines::stepWithoutAnswers));
      world.clock.advance(200);
    }
  }

  private Map<String, PauseReason> paused(Machine machine) {
    Map<String, PauseReason> all = new HashMap<>();
    status(machine).tasks().forEach(task -> all.putAll(task.paused()));
    return all;
  }

  @Test
  void tasksGoOnWhileNoAdminCallIsAnswered() {
    count();
    Machine first = start("first");
    machines.settle();

    // A rebalance, and several looks for new partitions.
    start("second");
    roundsWithoutAnswers();
    sendEachKey();
    roundsWithoutAnswers();

    assertThat(running(first)).containsExactlyInAnyOrder(0, 1);
    expectEachKeyCounted(2);
  }

  @Test
  void anAnswerFromBeforeARebalanceIsNotActedOn() {
    count();
    Machine slow = start("slow");
    // Up to the answer on the handover, which it does not take yet.
    for (int answers = 0; answers < 2; ) {
      slow.run(machines::stepWithoutAnswers);
      answers += slow.instance.answer(true) ? 1 : 0;
    }
    drop(slow);
    start("other");
    sendEachKey();
    machines.settle();

    readmit(slow);
    sendEachKey();
    machines.settle();

    expectEachKeyCounted(4);
  }

  @Test
  void statusSaysThatInputWaitsForItsTrigger() {
    countByWindow(
        CONFIG.withTrigger(Trigger.processingTime(Duration.ofHours(1))), OutputMode.UPDATE);
    Machine only = start("only");
    machines.settle();

    assertThat(paused(only))
        .isEqualTo(
            Map.of("in-0", PauseReason.AWAITING_TRIGGER, "in-1", PauseReason.AWAITING_TRIGGER));
  }

  @Test
  void statusSaysThatAStreamWaitsForItsTable() {
    var topology = Topology.builder();
    var table = topology.table("rows", Source.kafka("rows", Codec.string(), Codec.string()));
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .joinLatest("joined", table, (event, row) -> row)
        .withValueCodec(Codec.string())
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG);
    world.cluster.createTopic("rows", 1);
    world.cluster.produce("rows", 0, 0, new byte[] {1}, new byte[0], List.of());
    world.cluster.setHeldBack(new Partition("rows", 0), true);
    Machine only = start("only");
    step(only);
    assertThat(paused(only))
        .isEqualTo(Map.of("in-0", PauseReason.TABLE_LOADING, "in-1", PauseReason.TABLE_LOADING));

    world.cluster.setHeldBack(new Partition("rows", 0), false);
    machines.settle();
    assertThat(paused(only)).isEmpty();
  }
}
