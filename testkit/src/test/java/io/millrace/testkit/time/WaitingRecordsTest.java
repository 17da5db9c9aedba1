package io.millrace.testkit.time;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Resize;
import io.millrace.internal.wire.Progress;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.testkit.time.Applications.Application;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One of two instances has read its half of a backlog, so those records wait for the other half.
 * Each key has a record every second, in the two partitions by turns, and every fifth passes.
 */
class WaitingRecordsTest {
  private static final int KEYS = 6;
  private static final int SECONDS = 30;

  private final Applications cluster = new Applications(1);
  private Application application;

  private static Topology deduplicating(String name) {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .keyBy(value -> "k" + value % KEYS, Codec.string())
        .deduplicate(name, value -> 0L, Codec.longs(), ofSeconds(4).plusMillis(500))
        .to(Sink.kafka("out"));
    return (name.equals("unique") ? topology : topology.dropState("unique")).build();
  }

  /** Passes each record on, and sets a timer that its key's next record would overtake. */
  private static Topology settingTimers() {
    Processor<String, Long, Long> logic =
        new Processor<>() {
          @Override
          public void onRecord(String key, Long value, ProcessContext<Long> context) {
            context.emit(value);
            context.setTimer(Timer.eventTime("idle", context.eventTime().plusMillis(1500)));
          }

          @Override
          public void onTimer(String key, Timer timer, ProcessContext<Long> context) {}
        };
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()).eventTime(ofSeconds(0)))
        .keyBy(value -> "k" + value % KEYS, Codec.string())
        .process("idle", Codec.longs(), logic)
        .results()
        .to(Sink.kafka("out"));
    return topology.build();
  }

  private void start(Topology topology) {
    cluster.topic("in", 2);
    cluster.topic("out", 1);
    application = cluster.add("app", topology).start(2);
    cluster.rest(0);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private void readHalfOfABacklog() {
    cluster.clock.advance(SECONDS * 1000L);
    sendBacklog();
    application.runOnlyFirst(500);
  }

  private void sendBacklog() {
    for (int second = 0; second < SECONDS; second++) {
      long written = cluster.clock.millis() - (SECONDS - 1 - second) * 1000L;
      for (int key = 0; key < KEYS; key++) {
        cluster.send("in", second % 2, written, "any", second * KEYS + key);
      }
    }
  }

  private List<Long> passed() {
    return cluster.records("out").stream()
        .map(record -> Codec.longs().decode(record.value()) / KEYS)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theyGoOnWaitingThroughADrainOrAResize(boolean resize) {
    start(deduplicating("unique"));
    readHalfOfABacklog();
    application.abort();
    try (Offline offline = cluster.offline("app")) {
      if (resize) {
        new Resize(offline, TopologyPlan.of(deduplicating("unique"))).to(3);
      } else {
        offline.drain(TopologyPlan.of(deduplicating("unique")));
      }
    }
    application.start(2);
    cluster.rest(3000);

    List<Long> everyFifth = new ArrayList<>();
    IntStream.range(0, KEYS).forEach(key -> everyFifth.addAll(List.of(0L, 5L, 10L, 15L, 20L, 25L)));
    assertThat(passed()).containsExactlyInAnyOrderElementsOf(everyFifth);
  }

  @Test
  void noneWaitsWhileATaskIsWithAReleaseThatWouldNotProcessIt() {
    start(settingTimers());
    int other =
        1 - application.fleet.instances().get(0).workers().get(0).snapshot().tasks().get(0).id();
    cluster
        .log()
        .append(
            new Partition("app-progress", other),
            new byte[] {0},
            new Progress(Map.of(), Map.of(), Map.of()).encode());
    application.runOnlyFirst(5);

    readHalfOfABacklog();

    assertThat(application.fleet.status().recordsIn()).isEqualTo(KEYS * SECONDS / 2);
    assertThat(passed()).anyMatch(second -> second >= 24);
  }

  @Test
  void theyAreProcessedBeforeAVersionTakesOverThatDropsTheirOperator() {
    start(deduplicating("unique"));
    holdHalfOfABacklog();

    application.fleet.start("newer", TopologyPlan.of(deduplicating("renamed")));
    cluster.rest(3000);

    assertThat(passed()).hasSize(KEYS * 5);
  }

  @Test
  void aVersionThatDropsTheirOperatorDoesNotStartWithoutTheOneThatCanProcessThem() {
    start(deduplicating("unique"));
    holdHalfOfABacklog();
    application.abort();

    assertThatThrownBy(
            () -> application.fleet.start("newer", TopologyPlan.of(deduplicating("renamed"))))
        .hasMessageContainingAll("Records wait in the state of [unique]", "start it again");

    application.start(1);
    cluster.rest(0);
    application.fleet.start("newer", TopologyPlan.of(deduplicating("renamed")));
    cluster.rest(3000);
    assertThat(passed()).hasSize(KEYS * 5);
  }

  private void holdHalfOfABacklog() {
    cluster.clock.advance(SECONDS * 1000L);
    // An open transaction hides one partition's half.
    LogWriter writer = cluster.log().writer("producer");
    RecordBuffer uncommitted = new RecordBuffer("in", 1);
    uncommitted.add(RecordBuffer.NOW, null, null, List.of());
    writer.begin();
    writer.send(uncommitted);
    sendBacklog();
    cluster.rest(0);
    assertThat(passed()).allMatch(second -> second < 2);
  }
}
