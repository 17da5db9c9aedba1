package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.copying;
import static io.millrace.testkit.api.Fixtures.reading;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SourcesTest {
  private static final Instant NOON = Instant.parse("2024-05-01T12:00:00Z");
  private static final Source<String, String> LOGS =
      Source.kafka(Pattern.compile("logs-.+"), Codec.string(), Codec.string());

  @OnEveryLayout
  void readsSeveralTopicsOfUnequalPartitionCounts(TestOptions layout) {
    var source = Source.kafka(List.of("a", "b"), Codec.string(), Codec.string());
    var topology = reading(source, in -> in.count("n").to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout.partitions("a", 3).partitions("b", 7))) {
      IntStream.range(0, 3).forEach(p -> driver.input("a").partition(p).send("k", "v"));
      IntStream.range(0, 7).forEach(p -> driver.input("b").partition(p).send("k", "v"));
      driver.output("out").expectLatest(Map.of("k", 10L));
    }
  }

  @OnEveryLayout
  void aPatternMatchesWholeNamesAndReadsLaterTopicsFromTheirStart(TestOptions layout) {
    try (var driver = TestDriver.of(copying(LOGS.startAt(StartAt.latest())), layout)) {
      driver.input("logs-web").send("k", "before the start");
      driver.run();
      driver.input("logs-web").send("k", "web");
      driver.input("logs-db").send("k", "db");
      driver.input("old-logs-db", Codec.string(), Codec.string()).send("k", "other");
      driver.stop();
      driver.input("logs-mail").send("k", "mail");
      driver.restart();
      driver.output("out").expectValues("web", "db", "mail");
    }
  }

  @Test
  void aPatternLeavesOutTheApplicationsOwnTopics() {
    var source = Source.kafka(Pattern.compile("test-.*"), Codec.string(), Codec.string());
    try (var driver = TestDriver.of(reading(source, in -> in.count("n").to(Sink.kafka("out"))))) {
      driver.input("test-in").send("k", "v").send(null, "no key");
      driver.output("out").expectLatest(Map.of("k", 1L));
      assertThat(driver.status().recordsIn()).isEqualTo(2);
    }
  }

  @Test
  void aPatternThatMatchesNothingYetNeedsAWidth() {
    try (var driver = TestDriver.of(copying(LOGS))) {
      assertThatThrownBy(driver::run).hasMessageContaining("set the width");
    }
    var options = TestOptions.defaults().config(config -> config.withWidth(2));
    try (var driver = TestDriver.of(copying(LOGS), options)) {
      driver.run();
      driver.input("logs-web").partition(3).send("k", "web");
      driver.output("out").expectValues("web");
    }
  }

  @OnEveryLayout
  void readsOnlyTheChosenPartitions(TestOptions layout) {
    try (var driver = TestDriver.of(copying(TEXT.partitions(1, 3)), layout)) {
      IntStream.range(0, 4).forEach(p -> driver.input("in").partition(p).send("k", "p" + p));
      driver.output("out").expectValues("p1", "p3");
    }
  }

  @Test
  void refusesAPartitionThatTheTopicLacks() {
    try (var driver = TestDriver.of(copying(TEXT.partitions(1, 4)))) {
      assertThatThrownBy(driver::run).hasMessageContainingAll("'in' has 4 partitions", "[1, 4]");
    }
  }

  @OnEveryLayout
  void startsAtTheOldestRecordByDefault(TestOptions layout) {
    assertThat(readFrom(TEXT, layout)).containsExactly("0a", "0b", "0c", "1a", "1b", "1c", "new");
  }

  @OnEveryLayout
  void startsAtTheEndOnlyOnce(TestOptions layout) {
    assertThat(readFrom(TEXT.startAt(StartAt.latest()), layout)).containsExactly("new");
  }

  @OnEveryLayout
  void startsAtATimestamp(TestOptions layout) {
    assertThat(readFrom(TEXT.startAt(StartAt.timestamp(NOON.plusSeconds(1))), layout))
        .containsExactly("0b", "0c", "1b", "1c", "new");
  }

  @Test
  void aTimestampAfterAllRecordsIsTheEndAndOneBefore1970TheStart() {
    var plain = TestOptions.defaults();
    assertThat(readFrom(TEXT.startAt(StartAt.timestamp(NOON.plusSeconds(9))), plain))
        .containsExactly("new");
    assertThat(readFrom(TEXT.startAt(StartAt.timestamp(Instant.ofEpochMilli(-1))), plain))
        .hasSize(7);
    assertThat(readFrom(TEXT.startAt(StartAt.timestamp(Instant.MIN)), plain)).hasSize(7);
  }

  @OnEveryLayout
  void startsAtGivenOffsetsAndElsewhereAtTheOldest(TestOptions layout) {
    assertThat(readFrom(TEXT.startAt(StartAt.offsets(Map.of("in", Map.of(0, 2L)))), layout))
        .containsExactly("0c", "1a", "1b", "1c", "new");
  }

  @Test
  void refusesAStartThatDoesNotExist() {
    Map.of(
            StartAt.offsets(Map.of("in", Map.of(0, 4L))), "offset 4 of in-0",
            StartAt.offsets(Map.of("in", Map.of(9, 0L))), "offset 0 of in-9",
            StartAt.group("nobody"), "'nobody'")
        .forEach(
            (start, cause) ->
                assertThatThrownBy(() -> readFrom(TEXT.startAt(start), TestOptions.defaults()))
                    .isInstanceOf(MillraceException.class)
                    .hasMessageContaining(cause));
  }

  @OnEveryLayout
  void readsAnAddedPartitionWholeWhereverTheSourceStarted(TestOptions layout) {
    var source = TEXT.startAt(StartAt.latest());
    try (var driver =
        TestDriver.of(reading(source, in -> in.count("n").to(Sink.kafka("out"))), layout)) {
      driver.stop();
      driver.addPartitions("in", 2);
      IntStream.range(0, 6).forEach(p -> driver.input("in").partition(p).send("k", "v"));
      driver.restart();
      driver.output("out").expectLatest(Map.of("k", 6L));
    }
  }

  @Test
  void theClaimToBePartitionedIsCheckedForEachRecord() {
    var topology = reading(TEXT.alreadyPartitioned(), in -> in.count("n").to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology)) {
      driver.input("in").send("k", "v");
      int home = driver.output("out").records().get(0).partition();
      driver.input("in").partition((home + 1) % 4).send("k", "v");
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll("count 'n'", "offset 0 of in-", "alreadyPartitioned()");
      driver.output("out").expectLatest(Map.of("k", 1L));
    }
  }

  /** Starts on a backlog, stops, and starts again with one more record. Sorts what it read. */
  private static List<String> readFrom(Source<String, String> source, TestOptions layout) {
    try (var driver = TestDriver.of(copying(source), layout)) {
      for (int partition = 0; partition < 2; partition++) {
        for (int i = 0; i < 3; i++) {
          String value = partition + "abc".substring(i, i + 1);
          driver.input("in").partition(partition).send("k", value, NOON.plusSeconds(i));
        }
      }
      driver.stop();
      driver.input("in").partition(2).send("k", "new", NOON);
      driver.restart();
      return driver.<String, String>output("out").values().stream().sorted().toList();
    }
  }
}
