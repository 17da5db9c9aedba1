package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.engine.ClusterSetup;
import io.millrace.internal.group.Environment;
import io.millrace.internal.input.GlobalTables;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.maintenance.Skips;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.MillraceException;
import io.millrace.status.Skip;
import io.millrace.testkit.Advice;
import io.millrace.testkit.internal.MemoryCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cluster's topics or offsets stop the application, and what its error says repairs that. */
class RepairsTest extends ByHand {
  private int started;

  /** Runs until it stops with these words, and then ends all instances. */
  private Throwable stop(String... parts) {
    return stop(machines::settle, parts);
  }

  private Throwable stop(Runnable work, String... parts) {
    Throwable stop = catchThrowable(work::run);
    assertThat(stop).isInstanceOf(MillraceException.class).hasMessageContainingAll(parts);
    machines.all.forEach(machine -> machine.instance.workers().forEach(Worker::abort));
    machines.all.clear();
    world.clock.advance(MemoryCluster.SESSION_TIMEOUT.toMillis());
    return stop;
  }

  private void startAnother() {
    start("machine" + started++);
  }

  private void countOnceAndStop() {
    count();
    startAnother();
    startAnother();
    machines.settle();
    sendEachKey();
    machines.settle();
    machines.all.forEach(Machine::stop);
    machines.all.clear();
  }

  private void expectItGoesOn(long counted) {
    startAnother();
    sendEachKey();
    machines.settle();
    expectEachKeyCounted(counted);
  }

  /** As the error's {@code kafka-consumer-groups} command does. */
  private void resetToEarliest(Throwable stop) {
    List<Partition> named =
        Pattern.compile("--topic (\\S+):(\\S+)")
            .matcher(stop.getMessage())
            .results()
            .flatMap(
                topic ->
                    Stream.of(topic.group(2).split(",", -1))
                        .map(number -> new Partition(topic.group(1), Integer.parseInt(number))))
            .toList();
    setOffsets(world.observer.startOffsets(named));
  }

  private void setOffsets(Map<Partition, Long> to) {
    Map<Partition, Committed> offsets = new HashMap<>(world.observer.lastCommitted("sim"));
    to.forEach((partition, offset) -> offsets.put(partition, new Committed(offset, "")));
    world.cluster.setOffsets("sim", offsets);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sim-counts-exchange", "sim-counts-changelog", "sim-progress"})
  void aRecordOfAnInternalTopicThatCannotBeReadIsSkipped(String topic) {
    countOnceAndStop();
    world.cluster.produce(topic, 1, 0, new byte[] {99, 99}, new byte[] {99}, List.of());
    startAnother();

    new Skips(world.observer, "sim").add(Advice.skipIn(stop(topic + "-1")));

    expectItGoesOn(4);
    assertThat(world.records("sim-dead-letters")).hasSize(topic.endsWith("exchange") ? 1 : 0);
  }

  @Test
  void partitionsThatAreAddedToInternalTopicsStopNothing() {
    countOnceAndStop();
    Stream.of("sim-counts-exchange", "sim-counts-changelog", "sim-progress", "sim-meta")
        .forEach(topic -> world.cluster.addPartitions(topic, 3));
    expectItGoesOn(4);
  }

  @Test
  void aDiskThatKeepsDamagingATaskStopsItsInstanceAndAnotherGoesOn() {
    count();
    Machine broken = new Machine("broken", world);
    broken.start(
        config,
        Tuning.DEFAULT,
        (at, task) -> {
          throw new StorageException("Its files are damaged", null, task);
        });
    machines.all.add(broken);
    sendEachKey();
    stop(
        () -> {
          for (int round = 0; round < 20; round++) {
            step(broken);
            world.clock.advance(Tuning.DEFAULT.checkpointMillis());
          }
        },
        "damaged",
        "another disk");
    expectItGoesOn(4);
  }

  @Test
  void exchangeRecordsThatAreDeletedUnreadStopTheApplicationUntilTheyAreGivenUp() {
    count();
    start("receiver");
    Machine sender = start("sender");
    machines.settle();
    sendEachKey();
    step(sender);
    world.observer.purge(world.observer.endOffsets(world.partitions("sim-counts-exchange")));

    resetToEarliest(stop("sim-counts-exchange", "records are gone"));

    startAnother();
    send(0, "new", 0);
    send(1, "new", 0);
    machines.settle();
    assertThat(world.records("out"))
        .filteredOn(row -> Codec.string().decode(row.key()).equals("new"))
        .last()
        .extracting(row -> Codec.longs().decode(row.value()))
        .isEqualTo(2L);
  }

  @Test
  void anInputThatIsDeletedStopsItUntilTheTopicIsBackAndHasOffsets() {
    countOnceAndStop();
    world.cluster.deleteTopic("in");
    assertThatThrownBy(this::startAnother).hasMessageContaining("'in' does not exist");
    world.cluster.createTopic("in", 2);
    startAnother();
    stop("deleted and created again");

    setOffsets(world.observer.startOffsets(world.partitions("in")));
    expectItGoesOn(4);
  }

  @Test
  void aSkipEndsWithItsTopicOrWhenItIsUndone() {
    countOnceAndStop();
    Skip first = Skip.ofTopic("in", 0, 0, 0);
    Skip second = Skip.ofTopic("in", 1, 0, 5);
    Skips skips = new Skips(world.observer, "sim");
    skips.add(first);
    assertThat(skips.add(second)).containsExactly(first, second);
    assertThat(skips.undo(first)).containsExactly(second);

    world.cluster.deleteTopic("in");
    world.cluster.createTopic("in", 2);
    assertThat(new Skips(world.observer, "sim").all()).isEmpty();
  }

  /** What release 0.1.0 reads from a record of this kind. It stops at any kind that is new. */
  record StartOfTheFirstRelease(String topic, String topicId, Map<Integer, Long> offsets) {}

  @Test
  void anEarlierReleaseTakesASkipForTheStartOfNoTopic() {
    countOnceAndStop();
    new Skips(world.observer, "sim").add(Skip.ofTopic("in", 0, 0, 0));

    assertThat(world.records("sim-meta"))
        .last()
        .satisfies(
            note -> {
              assertThat(Codec.string().decode(note.key())).isEqualTo("start-1");
              assertThat(Codec.json(StartOfTheFirstRelease.class).decode(note.value()))
                  .isEqualTo(new StartOfTheFirstRelease("", "", Map.of()));
            });
  }

  @Test
  void anOutputWithoutAKeyForACompactedTopicIsNamedAndSkipped() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string())).to(Sink.kafka("rows"));
    create(topology.build(), CONFIG);
    world.cluster.createTopic(new TopicSpec("rows", 1, Map.of("cleanup.policy", "compact")));
    world.cluster.produce("in", 0, 0, null, new byte[0], List.of());
    send(0, "k", 0);
    startAnother();

    new Skips(world.observer, "sim").add(Advice.skipIn(stop("offset 0 of in-0", "compacted")));

    startAnother();
    machines.settle();
    assertThat(world.records("rows")).hasSize(1);
  }

  private void lookUpGlobally() {
    var topology = Topology.builder();
    var rows = topology.globalTable(Source.kafka("rows", Codec.string(), Codec.string()));
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .join(rows, (key, event) -> key, (event, row) -> row)
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    create(topology.build(), CONFIG);
    createRows();
  }

  private void createRows() {
    world.cluster.createTopic("rows", 1);
    world.cluster.produce("rows", 0, 0, Codec.string().encode("k"), new byte[1000], List.of());
  }

  @Test
  void aGlobalTableWhoseTopicIsDeletedStopsItUntilThatIsBack() {
    lookUpGlobally();
    startAnother();
    machines.settle();
    world.cluster.deleteTopic("rows");
    world.clock.advance(Tuning.DEFAULT.discoveryMillis());
    stop("'rows' has been deleted");

    createRows();
    startAnother();
    send(0, "k", 0);
    machines.settle();
    assertThat(world.records("out")).hasSize(1);
  }

  @Test
  void globalTablesThatOutgrowTheirShareOfTheHeapLoadIntoALargerOne() {
    lookUpGlobally();
    var deployment = ClusterSetup.deploy(world.plan, config, Tuning.DEFAULT, world.observer);
    var environment =
        new Environment(world.observer, new MemoryStorage("any"), world.clock, Runnable::run);
    LongFunction<GlobalTables> load =
        bytes -> {
          var tables =
              new GlobalTables(
                  deployment, world.observer, environment.connectorThreads(), Runnable::run, bytes);
          tables.advance(Duration.ZERO);
          return tables;
        };

    assertThatThrownBy(() -> load.apply(1000)).hasMessageContaining("Give the JVM more");
    assertThat(load.apply(10_000).isLoaded()).isTrue();
  }
}
