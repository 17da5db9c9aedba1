package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.Partition;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.testkit.internal.MemoryCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Schedules that few seeds find, written out so that they outlast changes to the simulator. */
class RareSchedulesTest extends ByHand {
  @Test
  void aDroppedWorkerWhoseExchangeWasPurgedByTheNewOwnerRejoins() {
    count();
    Machine zombie = start("zombie");
    Machine survivor = start("survivor");
    machines.settle();
    sendEachKey();
    step(survivor);

    drop(zombie);
    machines.settle();
    step(zombie);
    readmit(zombie);

    expectEachKeyCounted(2);
  }

  @Test
  void aDroppedWorkerThatSeesTheNewOwnersFirstCommitRejoins() {
    count();
    sendEachKey();
    // An aborted first commit leaves something to read before a task can tell that it is new.
    Machine first = start("first");
    world.cluster.setWriterHook(
        (log, writer, step, phase) -> {
          if (log == first.connection && step == MemoryCluster.Step.COMMIT) {
            log.crashAndExpire();
          }
        });
    step(first);
    machines.all.remove(first);
    List<Partition> progress = world.partitions(world.topics.progress());
    progress.forEach(partition -> world.cluster.setHeldBack(partition, true));
    Machine zombie = start("zombie");
    step(zombie);

    drop(zombie);
    progress.forEach(partition -> world.cluster.setHeldBack(partition, false));
    start("survivor");
    machines.settle();
    step(zombie);
    readmit(zombie);

    expectEachKeyCounted(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void userCodeThatFailsOnlyInADroppedWorkerBlamesNothing(boolean deadLetterFailures) {
    AtomicBoolean inZombie = new AtomicBoolean();
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .peek((key, value) -> assertThat(inZombie).isFalse())
        .count("counts")
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG.withDeadLetterFailures(deadLetterFailures));
    Machine zombie = start("zombie");
    machines.settle();

    drop(zombie);
    sendEachKey();
    inZombie.set(true);
    step(zombie);
    inZombie.set(false);
    readmit(zombie);

    expectEachKeyCounted(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void anIdlePartitionDoesNotFollowAnotherPastItsOwnUnfetchedRecords(int ahead) {
    countByWindow(CONFIG.withWidth(1).withIdleTimeout(Duration.ofSeconds(1)), OutputMode.UPDATE);
    start("only");
    machines.settle();

    // Long enough that an idle partition may follow again, and too short for a fresh look at it.
    world.clock.advance(500);
    world.cluster.setPollSize(1);
    send(ahead, "k", 60_000);
    send(1 - ahead, "k", 0);
    machines.settle();

    assertThat(world.records(world.topics.deadLetters())).isEmpty();
    assertThat(world.records("out")).hasSize(2);
  }

  @Test
  void aWatermarkThatWasTakenBackIsNotBelievedAfterARestart() {
    countByWindow(CONFIG.withWidth(3), OutputMode.APPEND);
    List.of("a", "b", "c").forEach(this::start);
    machines.settle();
    // Task 2 has promised to send nothing, since it had no partition.
    world.cluster.addPartitions("in", 1);
    machines.settle();
    world.cluster.setHeldBack(new Partition("in", 2), true);
    IntStream.range(0, KEYS).forEach(key -> send(2, "k" + key, 0));
    send(0, "k", 60_000);
    send(1, "k", 60_000);
    machines.settle();

    world.cluster.setPollSize(1);
    machines.all.forEach(this::restart);
    machines.settle();
    world.cluster.setHeldBack(new Partition("in", 2), false);
    send(2, "k", 60_000);
    machines.settle();

    assertThat(world.records(world.topics.deadLetters())).isEmpty();
    assertThat(world.records("out")).hasSize(KEYS);
  }

  @Test
  void timeMovesOnAfterTheClockIsSetBack() {
    countByWindow(CONFIG, OutputMode.APPEND);
    start("one");
    start("other");
    machines.settle();
    sendEachKey();
    machines.settle();

    machines.all.forEach(machine -> machine.lagMillis = Duration.ofMinutes(30).toMillis());
    send(0, "k", 60_000);
    send(1, "k", 60_000);
    machines.settle();

    assertThat(world.records("out")).hasSize(KEYS);
  }

  @Test
  void aGlobalTableFindsANewPartitionAfterTheClockIsSetBack() {
    var topology = Topology.builder();
    var source = Source.kafka("in", Codec.string(), Codec.string());
    topology.stream(source.partitions(0))
        .join(topology.globalTable(source), (key, value) -> "row", (value, row) -> row)
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    create(topology.build(), CONFIG);
    Machine only = start("only");
    machines.settle();

    only.lagMillis = Duration.ofMinutes(30).toMillis();
    world.cluster.addPartitions("in", 1);
    send(2, "row", 0);
    machines.settle();
    send(0, "k", 0);
    machines.settle();

    assertThat(world.records("out")).hasSize(1);
  }

  @Test
  void anInstanceThatStartsToLeaveInMidRebalanceIsLetGo() {
    count();
    Machine leaver = start("leaver");
    start("slow");
    machines.settle();
    step(start("newcomer"));
    step(leaver);

    leaver.startLeaving();
    machines.settle();

    assertThat(leaver.isAwaited()).isFalse();
  }

  @Test
  void twoInstancesOnCopiesOfOneStateFolderAreTold() {
    count();
    start("twin");
    start("twin");

    assertThatThrownBy(
            () -> {
              for (int round = 0; round < 100; round++) {
                sendEachKey();
                machines.all.forEach(this::step);
              }
            })
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining("a copy of this state folder");

    // A folder without the file gets an id of its own.
    machines.all.forEach(twin -> twin.instance.workers().forEach(Worker::abort));
    machines.all.clear();
    start("twin");
    start("other");
    machines.settle();
    expectEachKeyCounted(world.records("in").size() / KEYS);
  }

  @Test
  void aCodecsOutageDuringAStopIsNoFailure() {
    var codecs = new FailingCodecsScenario();
    create(codecs.topology(), CONFIG);
    List.of("copies", "greatest", "counts").forEach(topic -> world.cluster.createTopic(topic, 1));
    Machine machine = start("a");
    sendEachKey();
    machines.settle();

    codecs.failCodecs(1);
    machine.stop();

    restart(machine);
    sendEachKey();
    machines.settle();
    new Outcome(world, Map.of()).expectLatest("counts", Map.of("", 4L * KEYS));
  }
}
