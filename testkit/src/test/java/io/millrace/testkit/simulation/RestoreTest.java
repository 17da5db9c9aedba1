package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RestoreTest extends ByHand {
  @Test
  void theStatusShowsProgressAndTimeLeft() {
    count();
    Machine only = start("only");
    sendManyKeys();
    machines.settle();
    only.crash();
    only.disk = new MemoryStorage("only");
    world.cluster.setPollSize(1000);
    restart(only);

    List<Status.Task> seen = new ArrayList<>();
    while (running(only).size() < 2) {
      rounds(1);
      world.clock.advance(10);
      status(only).tasks().stream()
          .filter(task -> task.id() == 0 && task.restored() > 0)
          .forEach(seen::add);
    }

    assertThat(seen)
        .extracting(Status.Task::restored)
        .isSorted()
        .anyMatch(part -> part < 0.2)
        .endsWith(1.0);
    // Two tasks share a thousand records every 10 ms.
    Status.Task half =
        seen.stream().filter(task -> task.restored() >= 0.5).findFirst().orElseThrow();
    assertThat(half.timeLeft().orElseThrow().toMillis())
        .isCloseTo(half.lag() / 50, withinPercentage(60));
  }

  @Test
  void aRestoredTaskRunsBeforeItsStateIsOnDiskAndStoresItSoonAfter() {
    Machine only = runningOnStagedState();
    sendManyKeys();
    rounds(200);

    expectManyKeysCounted(2);
    assertThat(only.disk.size()).isZero();
    long withStaged = status(only).cachedBytes();

    step(only);
    step(only);
    assertThat(only.disk.size()).isGreaterThanOrEqualTo(12_000);
    assertThat(status(only).cachedBytes()).isLessThan(withStaged - 12_000 * 20);
  }

  @Test
  void aCrashAtAnyPointOfStoringWhatWasRestoredLosesNothing() {
    // Before and after each of two tasks' staged batches and checkpoints.
    for (int point = 0; point < 8; point++) {
      Machine only = runningOnStagedState();
      only.crash();
      AtomicInteger untilCrash = new AtomicInteger(point);
      only.start(
          config,
          Tuning.DEFAULT,
          (at, task) -> {
            if (untilCrash.getAndDecrement() == 0) {
              at.crash();
            }
          });
      awaitRunning(only);
      sendManyKeys();
      rounds(200);
      only.stop();
      assertThat(untilCrash).as("point %d", point).hasValue(-1);

      restart(only);
      sendManyKeys();
      machines.settle();
      expectManyKeysCounted(3);
    }
  }

  @Test
  void aWorkerThatGivesUpKeepsWhatItHasRestored() {
    Machine only = runningOnStagedState();

    only.instance.workers().forEach(Worker::abort);

    assertThat(only.disk.size()).isGreaterThanOrEqualTo(12_000);
  }

  @Test
  void stateManyTimesTheBudgetGoesToDiskWhileItIsRestored() {
    long budget = 64 << 10;
    Machine only = onAnEmptyDisk(CONFIG.withMemoryBudgetBytes(budget));
    world.cluster.setPollSize(20);
    long most = 0;
    while (running(only).size() < 2) {
      rounds(1);
      most = Math.max(most, status(only).cachedBytes());
    }

    assertThat(most).isBetween(budget / 8, budget / 2);
    assertThat(only.disk.size()).isGreaterThan(11_000);
    sendManyKeys();
    machines.settle();
    expectManyKeysCounted(2);
  }

  private Machine runningOnStagedState() {
    Machine only = onAnEmptyDisk(CONFIG);
    awaitRunning(only);
    assertThat(only.disk.size()).isZero();
    return only;
  }

  private void awaitRunning(Machine machine) {
    for (int round = 0; round < 1000 && running(machine).size() < 2; round++) {
      rounds(1);
    }
    assertThat(running(machine)).hasSize(2);
  }

  /** With many keys in the changelog, each counted once. */
  private Machine onAnEmptyDisk(Config settings) {
    count();
    Machine only = start("only");
    sendManyKeys();
    machines.settle();
    only.crash();
    only.disk = new MemoryStorage("only");
    config = settings;
    restart(only);
    return only;
  }

  private void expectManyKeysCounted(long times) {
    Map<String, Long> counts = new HashMap<>();
    IntStream.range(0, 12_000).forEach(key -> counts.put("many" + key, times));
    new Outcome(world, Map.of()).expectLatest("out", counts);
  }

  @Test
  void stateFromBeforeTombstonesWereCompactedAwayIsRebuilt() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .updateStateByKey(
            "counts",
            Codec.longs(),
            (values, count) ->
                Optional.of(count.orElse(0L) + values.size()).filter(sum -> sum != 2))
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG);
    Machine only = start("only");
    send(0, "k", 0);
    machines.settle();
    only.stop();
    MemoryStorage old = only.disk.copy();
    restart(only);
    send(0, "k", 0);
    machines.settle();
    only.stop();
    world.cluster.compact(world.topics.changelog("counts"));
    world.clock.advance(Duration.ofDays(30).toMillis());
    world.cluster.compact(world.topics.changelog("counts"));
    assertThat(world.records(world.topics.changelog("counts"))).isEmpty();

    only.disk = old;
    restart(only);
    send(0, "k", 0);
    machines.settle();

    new Outcome(world, Map.of()).expectLatest("out", Map.of("k", 1L));
  }

  @Test
  void stateFromARecreatedTopicIsNotUsed() {
    count();
    Machine only = start("only");
    sendEachKey();
    machines.settle();
    only.stop();
    world.observer.deleteGroup("sim");
    world.observer.topics().stream()
        .filter(topic -> topic.startsWith("sim-"))
        .toList()
        .forEach(world.cluster::deleteTopic);
    // The new changelogs grow past the old disk's offsets, so only their ids tell them apart.
    Machine other = start("other");
    machines.settle();
    sendEachKey();
    machines.settle();
    other.stop();

    restart(only);
    sendEachKey();
    machines.settle();

    expectEachKeyCounted(6);
  }

  @Test
  void aFullDiskStopsTheInstanceAndLosesNothing() {
    count();
    Machine full = new Machine("full", world);
    full.start(
        config,
        Tuning.DEFAULT,
        (at, task) -> {
          throw new StorageException("No space left on device", null);
        });
    machines.all.add(full);
    sendEachKey();
    step(full);
    world.clock.advance(Tuning.DEFAULT.checkpointMillis());

    assertThatThrownBy(machines::settle)
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining("No space left");
    full.instance.workers().forEach(Worker::abort);
    machines.all.remove(full);
    start("other");
    sendEachKey();
    machines.settle();

    expectEachKeyCounted(4);
  }
}
