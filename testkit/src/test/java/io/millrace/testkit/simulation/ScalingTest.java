package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScalingTest extends ByHand {
  @Test
  void aTaskRunsOnUntilItsNextOwnerHasCaughtUpAndThenMovesAtOnce() {
    count();
    Machine owner = start("owner");
    sendManyKeys();
    machines.settle();
    holdChangelogBack(true);
    Machine newcomer = start("newcomer");
    rounds(50);
    sendEachKey();
    rounds(50);

    assertThat(status(owner).tasks()).hasSize(2);
    assertThat(status(owner).lag()).isZero();
    assertThat(status(newcomer).standbys()).singleElement().matches(Status.Task::restoring);

    // The clock stands still, so no periodic look can be what moves it.
    holdChangelogBack(false);
    rounds(200);
    assertThat(status(newcomer).tasks()).singleElement().matches(task -> !task.restoring());
  }

  @Test
  void aTaskThatDoesNotMoveNeverStops() {
    count();
    Machine first = start("first");
    sendEachKey();
    machines.settle();
    Set<Integer> alwaysRunning = new HashSet<>(Set.of(0, 1));
    machines.beforeStep = worker -> alwaysRunning.retainAll(running(first));

    Machine second = start("second");
    machines.settle();
    Set<Integer> kept = running(first);
    second.startLeaving();
    rounds(50);
    assertThat(second.isAwaited()).isFalse();
    second.stop();
    machines.settle();

    assertThat(alwaysRunning).hasSize(1).isEqualTo(kept);
    assertThat(running(first)).hasSize(2);
  }

  @Test
  void aTaskRunsOnWhileTheListingOfOpenTransactionsHangsOrFails() {
    AtomicInteger read = new AtomicInteger();
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .peek((key, value) -> read.incrementAndGet())
        .count("counts")
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG);
    Machine survivor = start("survivor");
    Machine doomed = start("doomed");
    machines.settle();
    Set<Integer> own = running(survivor);
    LogWriter departed = world.observer.writer(world.topics.writerPrefix() + "departed:0");
    departed.begin();
    RecordBuffer unfinished = new RecordBuffer("out", 0);
    unfinished.add(RecordBuffer.NOW, null, null, List.of());
    departed.send(unfinished);

    doomed.connection.crashAndExpire();
    doomed.crash();
    Worker worker = survivor.instance.workers().get(0);
    // As while a broker is dead: no background call returns.
    IntStream.range(0, 20).forEach(step -> worker.step(Duration.ZERO));
    sendEachKey();
    IntStream.range(0, 20).forEach(step -> worker.step(Duration.ZERO));

    assertThat(world.observer.openTransactions("")).hasSize(1);
    assertThat(running(survivor)).isEqualTo(own);
    assertThat(read).hasValue(KEYS);

    survivor.connection.failCall(1);
    survivor.instance.runJob(true);
    machines.beforeStep = each -> assertThat(running(survivor)).containsAll(own);
    machines.settle();
    assertThat(world.observer.openTransactions("")).isEmpty();
    expectEachKeyCounted(2);
  }

  @Test
  void aStandbyTakesOverWithoutReadingTheChangelogAgain() {
    count();
    config = config.withStandbys(1);
    Machine survivor = start("survivor");
    Machine doomed = start("doomed");
    sendEachKey();
    machines.settle();

    holdChangelogBack(true);
    doomed.connection.crashAndExpire();
    doomed.crash();
    sendEachKey();
    machines.settle();

    assertThat(running(survivor)).hasSize(2);
    expectEachKeyCounted(4);
  }

  @Test
  void aRestartOnTheSameDiskWaitsForNoSessionAndMovesNothing() {
    count();
    config = config.withStandbys(1);
    Machine other = start("other");
    Machine restarted = start("restarted");
    sendEachKey();
    machines.settle();
    Set<Integer> ofOther = running(other);
    machines.beforeStep = worker -> assertThat(running(other)).isEqualTo(ofOther);

    restart(restarted);
    sendEachKey();
    rounds(100);

    assertThat(running(restarted)).hasSize(1);
    expectEachKeyCounted(4);
  }

  @Test
  void theFolderOfATaskThatHasLeftIsDeletedAfterTenMinutes() {
    count();
    Machine first = start("first");
    sendEachKey();
    machines.settle();
    start("second");
    machines.settle();
    assertThat(first.disk.tasks()).hasSize(2);

    world.clock.advance(Duration.ofMinutes(10).toMillis());
    machines.settle();

    assertThat(first.disk.tasks()).isEqualTo(running(first));
  }

  @Test
  void anOutageOfMinutesIsRiddenOut() {
    count();
    start("one");
    start("other");
    sendEachKey();
    machines.settle();

    sendEachKey();
    machines.all.forEach(machine -> machine.connection.setSilent(true));
    for (int second = 0; second < 600; second++) {
      machines.all.forEach(machine -> machine.connection.failCall(1));
      rounds(1);
      world.clock.advance(1000);
    }
    machines.all.forEach(machine -> machine.connection.setSilent(false));
    expectEachKeyCounted(2);
    machines.settle();

    expectEachKeyCounted(4);
  }

  @Test
  void slowUserCodeKeepsStepsShort() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .mapValues(value -> 1L)
        .withValueCodec(Codec.longs())
        .reduce(
            "counts",
            (a, b) -> {
              world.clock.advance(100);
              return a + b;
            })
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG);
    Machine only = start("only");
    // Enough state for lookups to be batched.
    IntStream.range(0, 10_000).forEach(key -> send(0, "many" + key, 0));
    machines.settle();
    IntStream.range(0, 1000).forEach(key -> send(0, "many" + key, 0));

    // Each task learns in one step that its code is slow.
    assertThat(longSteps(only)).isLessThanOrEqualTo(2);
    assertThat(status(only).recordsIn()).isEqualTo(11_000);
  }

  @Test
  void slowCodeAfterAnAggregateKeepsCommitsSmall() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .count("counts")
        .toStream()
        .peek((key, count) -> world.clock.advance(100))
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG);
    Machine only = start("only");
    machines.settle();

    sendManyKeys();
    assertThat(longSteps(only)).isEqualTo(1);
    sendManyKeys();
    assertThat(longSteps(only)).isZero();
    assertThat(status(only).recordsIn()).isEqualTo(24_000);
  }

  private int longSteps(Machine machine) {
    int count = 0;
    for (int step = 0; step < 5000; step++) {
      long before = world.clock.millis();
      machine.run(machines::stepAll);
      count += world.clock.millis() - before > 5000 ? 1 : 0;
    }
    return count;
  }

  @Test
  void aCommitThatDoesNotEndStopsTheReading() {
    AtomicInteger read = new AtomicInteger();
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .peek((key, value) -> read.incrementAndGet())
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG.withMemoryBudgetBytes(64 << 10));
    Machine only = start("only");
    machines.settle();
    IntStream.range(0, 10_000).forEach(key -> send(0, "k" + key, 0));

    // The committer never gets a turn.
    IntStream.range(0, 1000).forEach(step -> only.instance.workers().get(0).step(Duration.ZERO));
    assertThat(read.get()).isBetween(1, 1000);

    machines.settle();
    assertThat(world.records("out")).hasSize(10_000);
  }
}
