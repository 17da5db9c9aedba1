package io.millrace.testkit.connect;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Requirements;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.status.Status;
import io.millrace.testkit.Advice;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SinkConnectorsTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final Destination<String, Long> database = Destination.storingOffsets();
  private final Destination<String, Long> files = Destination.publishing(HOUR);

  private static EventStream<String, Long> events(Topology.Builder topology) {
    return topology.stream(Source.kafka("in", Codec.string(), Codec.longs()));
  }

  private static Topology copyingTo(Destination<String, Long> destination) {
    var topology = Topology.builder();
    events(topology).to(Sink.into("copy", destination));
    return topology.build();
  }

  @Test
  void aRunEndsOnlyWhenAllIsPublishedOnceWhateverFails() {
    Folder folder = new Folder(Folder.Kind.BOUNDED);
    IntStream.range(0, 5)
        .forEach(
            file ->
                folder.put(
                    "f" + file,
                    IntStream.range(0, 60)
                        .mapToObj(n -> "k" + n % 3 + "," + (60 * file + n))
                        .toList()));
    for (int seed = 1; seed <= 30; seed++) {
      Destination<String, Long> rows = Destination.publishing(HOUR);
      Destination<String, Long> counts = Destination.storingOffsets();
      rows.oneWriter = seed % 2 == 0;
      var topology = Topology.builder();
      var stream = topology.stream(Source.from("in", folder));
      stream.to(Sink.into("rows", rows));
      stream.count("n").to(Sink.into("counts", counts));
      try (var driver =
          TestDriver.of(topology.build(), TestOptions.defaults().seed(seed).withFaults())) {
        driver.runToEnd();
        assertThat(rows.values())
            .as("seed %d", seed)
            .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 300).boxed().toList());
        assertThat(counts.latest()).isEqualTo(Map.of("k0", 100L, "k1", 100L, "k2", 100L));
      }
      assertThat(rows.openWriters).hasValue(0);
    }
  }

  @Test
  void aWriterRollsWhenItChoosesAndACleanCloseFlushes() {
    try (var driver = TestDriver.of(copyingTo(files))) {
      for (long n = 0; n < 3; n++) {
        driver.input("in").send("k", n);
        driver.run();
      }
      driver.crash();
      driver.advanceClock(HOUR.minusSeconds(60));
      assertThat(files.values()).isEmpty();
      driver.advanceClock(ofSeconds(60));
      assertThat(files.values()).containsExactly(0L, 1L, 2L);
      assertThat(files.publications()).isOne();
      driver.input("in").send("k", 3L);
      driver.stop();
      assertThat(files.values()).containsExactly(0L, 1L, 2L, 3L);
    }
  }

  @Test
  void aFailingSinkShowsInTheStatusAndHoldsTheInputsBack() {
    database.hazard =
        () -> {
          throw ConnectorException.retriable("the database is down", null);
        };
    try (var driver = TestDriver.of(copyingTo(database))) {
      List<Long> sent = LongStream.range(0, 1_200).boxed().toList();
      for (long n : sent) {
        driver.input("in").send("k", n);
        driver.run();
      }
      assertThat(driver.status().tasks())
          .flatMap(Status.Task::failures)
          .containsOnly("sink 'copy' failed: the database is down");
      assertThat(driver.status().lag()).isGreaterThan(2_000);
      assertThat(driver.status().recordsIn()).isBetween(900L, 1_100L);
      database.hazard = () -> {};
      driver.advanceClock(ofSeconds(5));
      assertThat(database.values()).isEqualTo(sent);
      assertThat(driver.status().lag()).isZero();
    }
  }

  @Test
  void thePackWithARowThatIsRefusedIsFoundAmongManyAndSkipped() {
    for (Destination<String, Long> to :
        List.of(database, Destination.<String, Long>publishing(Duration.ofHours(1)))) {
      try (var driver = TestDriver.of(copyingTo(to), TestOptions.defaults().partitions(1))) {
        to.hazard =
            () -> {
              throw ConnectorException.retriable("the server is down", null);
            };
        for (long n = 0; n < 20; n++) {
          driver.input("in").send("k", n);
          driver.run();
        }
        to.hazard = () -> {};
        to.refuses = n -> n == 13;
        Advice.follow(
            driver,
            () -> {
              driver.advanceClock(Duration.ofMinutes(1));
              driver.stop();
            },
            "sink 'copy'",
            "-copy-exchange-0");
        driver.stop();

        assertThat(to.values())
            .isEqualTo(LongStream.range(0, 20).filter(n -> n != 13).boxed().toList());
        assertThat(driver.deadLetters())
            .extracting(letter -> letter.value(Codec.longs()))
            .containsExactly(13L);
      }
    }
  }

  @Test
  void aLastingFailureStopsWithItsCauseAndLosesNothing() {
    try (var driver = TestDriver.of(copyingTo(database))) {
      driver.run();
      database.hazard =
          () -> {
            throw ConnectorException.fatal("the table is missing", null);
          };
      driver.input("in").send("k", 1L);
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll(
              "sink 'copy' failed on", ": the table is missing. Remove the cause");
      database.hazard = () -> {};
      driver.restart();
      driver.run();
      assertThat(database.values()).containsExactly(1L);
    }
  }

  @Test
  void anotherRunOfOffsetsIsNotMistakenForTheLast() {
    for (long n = 0; n < 2; n++) {
      try (var driver = TestDriver.of(copyingTo(database))) {
        driver.input("in").send("k", n);
        driver.run();
      }
    }
    assertThat(database.values()).containsExactly(0L, 1L);
  }

  @Test
  void deletesArriveAsTombstonesUnderEveryTrigger() {
    for (Trigger trigger :
        List.of(Trigger.continuous(ofSeconds(1)), Trigger.processingTime(ofSeconds(1)))) {
      Destination<String, Long> rows = Destination.storingOffsets();
      var topology = Topology.builder();
      topology
          .table("table", Source.kafka("in", Codec.string(), Codec.longs()))
          .to(Sink.into("rows", rows));
      try (var driver =
          TestDriver.of(
              topology.build(),
              TestOptions.defaults().config(config -> config.withTrigger(trigger)))) {
        driver.input("in").send("k", 1L).send("k", null);
        driver.trigger();
        assertThat(rows.records()).containsExactly(KeyValue.of("k", 1L), KeyValue.of("k", null));
      }
    }
  }

  @Test
  void oneWriterHearsOfTheModeAndOfWhereTasksAndCommitsEnd() {
    database.oneWriter = true;
    var topology = Topology.builder();
    events(topology)
        .count("n")
        .toStream(OutputMode.COMPLETE)
        .filter((key, n) -> true)
        .to(Sink.into("all", database));
    try (var driver = TestDriver.of(topology.build())) {
      IntStream.range(0, 40).forEach(key -> driver.input("in").send("k" + key, 1L));
      driver.run();
      assertThat(database.contexts)
          .extracting(SinkConnector.Context::partition, SinkConnector.Context::complete)
          .containsExactly(tuple(0, true));
      assertThat(database.batches)
          .extracting(SinkBatch::task)
          .containsExactlyInAnyOrder(0, 1, 2, 3);
      assertThat(database.batches)
          .extracting(SinkBatch::end)
          .containsExactly(
              SinkBatch.End.TASK, SinkBatch.End.TASK, SinkBatch.End.TASK, SinkBatch.End.COMMIT);
    }
  }

  @Test
  void requirementsAndUpgradesKnowOfConnectors() {
    var builder = Topology.builder();
    builder.stream(Source.from("lines", new Folder(Folder.Kind.WATCHED)))
        .to(Sink.into("copy", files));
    Topology topology = builder.build();
    assertThat(topology.describe().text()).contains("sink 'copy' (a list, exactly once)");
    Requirements needs = Requirements.of(topology, Config.of("app", "localhost:9092").withWidth(2));
    assertThat(needs.internalTopics())
        .extracting(Requirements.Topic::name)
        .contains("app-lines-changelog", "app-copy-exchange", "app-copy-changelog");
    assertThat(needs.commands("User:app")).containsPattern("app-copy-exchange.*--operation Delete");

    var without = Topology.builder();
    events(without).to(Sink.kafka("out"));
    assertThatThrownBy(() -> without.build().checkUpgradeFrom(topology.manifest()))
        .hasMessageContainingAll("dropState(\"lines\")", "dropState(\"copy\")");
    var dropping = Topology.builder().dropState("lines").dropState("copy");
    events(dropping).to(Sink.kafka("out"));
    assertThat(dropping.build().checkUpgradeFrom(topology.manifest()))
        .contains("The earlier version must first drain the exchange of 'copy'");
  }
}
