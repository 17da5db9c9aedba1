package io.millrace.testkit.connect;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import io.millrace.testkit.Advice;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.Schedules;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceConnectorsTest {
  private final Folder bounded = new Folder(Folder.Kind.BOUNDED);
  private final Folder watched = new Folder(Folder.Kind.WATCHED);
  private final Folder endless = new Folder(Folder.Kind.ENDLESS);

  static Topology copying(Folder folder) {
    var topology = Topology.builder();
    topology.stream(Source.from("in", folder)).to(Sink.kafka("out"));
    return topology.build();
  }

  /** A line's number is its time in seconds. */
  private static Source<String, Long> timed(Folder folder) {
    return Source.from("in", folder).eventTime(Instant::ofEpochSecond, Duration.ZERO);
  }

  /** Emits "start of the window=count" for windows of ten seconds. */
  private static Topology windowing(Source<String, Long> source) {
    var topology = Topology.builder();
    topology.stream(source)
        .window(Windows.tumbling(ofSeconds(10)))
        .count("n")
        .toStream(OutputMode.APPEND)
        .mapValues(window -> window.start().getEpochSecond() + "=" + window.value())
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    return topology.build();
  }

  private static TestOptions triggered(Trigger trigger) {
    return TestOptions.defaults().config(config -> config.withTrigger(trigger));
  }

  private static List<Object> out(TestDriver driver) {
    return driver.output("out").values();
  }

  /** Twelve files that each span the same 50 seconds. */
  private static void putOverlapping(Folder folder, String prefix, int from) {
    for (int file = 0; file < 12; file++) {
      folder.put(
          prefix + file,
          IntStream.range(from, from + 50).mapToObj(second -> "k," + second).toList());
    }
  }

  @Test
  void theEndOfABoundedSourceClosesEveryWindowWhateverFails() {
    putOverlapping(bounded, "f", 0);
    List<Object> windows =
        Schedules.explore(
            windowing(timed(bounded)),
            driver -> {
              driver.runToEnd();
              assertThat(driver.deadLetters()).isEmpty();
              return out(driver);
            });
    assertThat(windows).containsExactly("0=120", "10=120", "20=120", "30=120", "40=120");
    assertThat(bounded.openReaders).hasValue(0);
  }

  @Test
  void aBoundedRunStopsAndARestartReadsOnlyNewSplits() {
    try (var driver = TestDriver.of(copying(bounded.put("a", "k,1", "k,2")))) {
      driver.runToEnd();
      assertThat(driver.status().state()).isEqualTo(RunState.STOPPED);
      assertThat(driver.status().tasks()).hasSize(4);
      driver.loseLocalState();
      bounded.put("b", "k,3");
      driver.runToEnd();
      assertThat(out(driver)).containsExactly(1L, 2L, 3L);
      assertThat(bounded.linesRead).hasValue(3);
    }
  }

  @Test
  void aSourceWithoutSplitsEnds() {
    try (var driver = TestDriver.of(windowing(timed(bounded)))) {
      driver.runToEnd();
      assertThat(driver.status().state()).isEqualTo(RunState.STOPPED);
    }
  }

  @Test
  void theEndClosesTheLastBatch() {
    putOverlapping(bounded, "f", 0);
    var topology = Topology.builder();
    topology.stream(Source.from("in", bounded))
        .batches("b", Duration.ofHours(1))
        .count("n")
        .toStream()
        .to(Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build(), TestOptions.defaults().instances(2))) {
      driver.runToEnd();
      assertThat(out(driver)).containsExactly(600L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aWatchedFoldersTimeMovesWithItsFilesInWhicheverTaskTheyAre(int instances) {
    try (var driver =
        TestDriver.of(windowing(timed(watched)), TestOptions.defaults().instances(instances))) {
      watched.put("first", "k,1", "k,12");
      assertThat(out(driver)).containsExactly("0=1");
      putOverlapping(watched, "f", 20);
      assertThat(out(driver))
          .containsExactly("0=1", "10=1", "20=120", "30=120", "40=120", "50=120");
      assertThat(driver.deadLetters()).isEmpty();
      watched.put("old", "k,65", "k,3");
      assertThat(driver.lateRecords())
          .extracting(DeadLetter::topic, DeadLetter::offset)
          .containsExactly(tuple("in:old", 2L));
    }
  }

  @Test
  void theClockMovesASilentFolderOnlyIfAsked() {
    watched.put("a", "k,1");
    for (boolean asked : List.of(false, true)) {
      try (var driver =
          TestDriver.of(windowing(asked ? timed(watched).advanceWhenQuiet() : timed(watched)))) {
        driver.advanceClock(ofSeconds(20));
        assertThat(out(driver)).isEmpty();
        driver.advanceClock(ofSeconds(20));
        assertThat(out(driver)).hasSize(asked ? 1 : 0);
      }
    }
  }

  @Test
  void aQuietSplitHoldsTimeUntilItIsIdle() {
    endless.put("busy", "k,1").put("quiet", "k,2");
    try (var driver = TestDriver.of(windowing(timed(endless)))) {
      driver.advanceClock(ofSeconds(20));
      endless.append("busy", "k,25");
      assertThat(out(driver)).isEmpty();
      driver.advanceClock(ofSeconds(15));
      assertThat(out(driver)).containsExactly("0=2");
    }
  }

  @Test
  void aBadRowIsADeadLetterWithItsSplitAndLine() {
    try (var driver =
        TestDriver.of(copying(bounded.put("a.csv", "k,1", "junk", "k,x", "k,", "k,5")))) {
      assertThat(out(driver)).containsExactly(1L, null, 5L);
      assertThat(driver.deadLetters())
          .extracting(
              DeadLetter::reason,
              DeadLetter::topic,
              DeadLetter::offset,
              letter -> letter.value(Codec.string()))
          .containsExactly(
              tuple(BadRecord.UNDECODABLE, "in:a.csv", 2L, "junk"),
              tuple(BadRecord.UNDECODABLE, "in:a.csv", 3L, "k,x"));
      assertThat(driver.status().skippedNulls()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "table", "global"})
  void aBadRowOrASplitThatCannotBeReadIsSkippedWithOneDeadLetter(String as) {
    Folder folder = new Folder(Folder.Kind.WATCHED).put("a", "k,1", "no comma", "l,2");
    folder.put("it's b", "m,3").put("c", "n,4").unreadable = "it's b";
    var builder = Topology.builder();
    var rows = Source.from("rows", folder);
    var keys = builder.stream(Source.kafka("in", Codec.string(), Codec.string()));
    (switch (as) {
          case "stream" -> builder.stream(rows);
          case "table" -> keys.joinLatest("j", builder.table("t", rows), (none, row) -> row);
          default -> keys.join(builder.globalTable(rows), (key, none) -> key, (none, row) -> row);
        })
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    keys.to(Sink.kafka("keys"));
    try (var driver = TestDriver.of(builder.build(), TestOptions.defaults().partitions(1))) {
      for (int stops = as.equals("stream") ? 1 : 2; stops > 0; stops--) {
        Advice.follow(driver, driver::run, "--source rows --split");
      }
      driver.restart();
      driver.advanceClock(ofSeconds(5));
      List.of("k", "l", "m", "n").forEach(key -> driver.input("in").send(key, ""));

      assertThat(driver.output("out").values()).containsExactlyInAnyOrder(1L, 2L, 4L);
      assertThat(driver.deadLetters()).hasSize(2);
    }
  }

  @Test
  void aRowThatUserCodeFailsOnIsNamedAndCanBeDeadLettered() {
    var builder = Topology.builder();
    builder.stream(Source.from("in", bounded.put("a\n", "k,1", "k,0", "k,2")))
        .mapValues(n -> 2 / n)
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    Topology topology = builder.build();
    try (var driver = TestDriver.of(topology)) {
      Advice.follow(driver, driver::runToEnd, "offset 2 of in:a\\n:", "--split a%0A --offset 2");
      assertThat(out(driver)).containsExactly(2L, 1L);
    }
    try (var driver =
        TestDriver.of(
            topology,
            TestOptions.defaults().config(config -> config.withDeadLetterFailures(true)))) {
      assertThat(out(driver)).containsExactly(2L, 1L);
      assertThat(driver.deadLetters())
          .extracting(letter -> letter.value(Codec.string()))
          .containsExactly("k,0");
    }
  }

  @Test
  void finishedSplitsAreForgottenADayAfterTheyHaveGone() {
    try (var driver = TestDriver.of(copying(watched))) {
      driver.run();
      long empty = driver.stateBytes("in");
      putOverlapping(watched, "f", 0);
      driver.run();
      List<String> lines = watched.remove("f0");
      driver.advanceClock(Duration.ofHours(23));
      watched.put("f0", lines);
      assertThat(out(driver)).hasSize(600);
      IntStream.range(0, 12).forEach(file -> watched.remove("f" + file));
      driver.advanceClock(Duration.ofHours(25));
      assertThat(driver.stateBytes("in")).isEqualTo(empty);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void aSplitThatChangesIsReportedAndOneThatReplacesAGoneOneIsRead() {
    try (var driver = TestDriver.of(copying(watched.put("a", "k,1")))) {
      driver.run();
      watched.append("a", "k,2");
      assertThat(out(driver)).containsExactly(1L);
      watched.remove("a");
      driver.run();
      watched.put("a", "k,3");
      assertThat(out(driver)).containsExactly(1L, 3L);
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason, DeadLetter::topic)
          .containsExactly(tuple(BadRecord.UNREAD, "in:a"));
    }
  }

  @Test
  void aSplitThatGoesWhenPartlyReadIsReportedAndTheRunEnds() {
    bounded.put("a", "k,1", "k,2", "k,3").linesPerRead = 1;
    bounded.hazard =
        () -> {
          if (bounded.linesRead.get() == 2 && bounded.remove("a") != null) {
            throw ConnectorException.retriable("it is gone", null);
          }
        };
    try (var driver = TestDriver.of(copying(bounded))) {
      driver.runToEnd();
      assertThat(out(driver)).containsExactly(1L);
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason, DeadLetter::offset)
          .containsExactly(tuple(BadRecord.UNREAD, 1L));
      assertThat(driver.status().tasks()).allMatch(task -> task.failures().isEmpty());
    }
  }

  @Test
  void aPassingFailureShowsInTheStatusAndAnotherStops() {
    try (var driver = TestDriver.of(copying(endless.put("a", "k,1")))) {
      driver.run();
      endless.append("a", "k,2");
      endless.hazard =
          () -> {
            throw ConnectorException.retriable("the server is down", null);
          };
      assertThat(driver.status().tasks())
          .flatMap(Status.Task::failures)
          .containsOnly("source 'in' failed: the server is down");
      endless.hazard = () -> {};
      driver.advanceClock(ofSeconds(5));
      assertThat(out(driver)).containsExactly(1L, 2L);
      endless.hazard =
          () -> {
            throw new IllegalStateException("a secret");
          };
      assertThatThrownBy(driver::run)
          .hasMessage("source 'in' failed: java.lang.IllegalStateException")
          .hasRootCauseMessage("a secret");
      assertThat(endless.openReaders).hasValue(0);
      endless.hazard = () -> {};
      endless.append("a", "k,3");
      driver.restart();
      assertThat(out(driver)).containsExactly(1L, 2L, 3L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theStaticSideOfAJoinIsLoadedFirst(boolean global) {
    bounded.linesPerRead = 1;
    bounded
        .put("rows", IntStream.range(0, 30).mapToObj(n -> "k" + n + "," + n).toList())
        .put("more", "z,100", "y,1", "y,");
    var topology = Topology.builder();
    var events = topology.stream(Source.kafka("events", Codec.string(), Codec.longs()));
    var rows = Source.from("rows", bounded);
    (global
            ? events.join(topology.globalTable(rows), (key, event) -> key, Long::sum)
            : events.joinLatest("join", topology.table("table", rows), Long::sum))
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    List<Object> joined =
        Schedules.explore(
            topology.build(),
            TestOptions.defaults(),
            15,
            driver -> {
              driver.input("events").send("k29", 1L).send("z", 1L).send("y", 1L);
              return out(driver);
            });
    assertThat(joined).containsExactlyInAnyOrder(30L, 101L);
  }

  @Test
  void tablesFollowAFolderAndReadAChangedSplitAgain() {
    var topology = Topology.builder();
    topology.table("table", Source.from("rows", watched.put("a", "k,1"))).to(Sink.kafka("out"));
    topology.stream(Source.kafka("events", Codec.string(), Codec.longs()))
        .join(
            topology.globalTable(Source.from("all", watched, n -> n % 2, Codec.longs())),
            (key, event) -> event,
            (event, row) -> row)
        .to(Sink.kafka("joined", Codec.string(), Codec.longs()));
    try (var driver = TestDriver.of(topology.build())) {
      driver.run();
      watched.put("a", "k,3").put("b", "l,4");
      driver.output("out").expectLatest(Map.of("k", 3L, "l", 4L));
      driver.input("events").send("odd", 1L).send("even", 0L);
      driver.output("joined").expectLatest(Map.of("odd", 3L, "even", 4L));
    }
  }

  @Test
  void aTimedTriggerReadsWhatIsThereWhenItFires() {
    for (Folder folder : List.of(watched, endless)) {
      folder.put("a", "k,1");
      try (var driver =
          TestDriver.of(copying(folder), triggered(Trigger.processingTime(ofSeconds(60))))) {
        assertThat(out(driver)).containsExactly(1L);
        if (folder == watched) {
          folder.put("b", "k,2");
        } else {
          folder.append("a", "k,2");
        }
        driver.advanceClock(ofSeconds(59));
        assertThat(out(driver)).containsExactly(1L);
        driver.advanceClock(ofSeconds(1));
        assertThat(out(driver)).containsExactly(1L, 2L);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void availableNowClosesOnlyTheWindowsThatTheDataHasPassed(int instances) {
    watched.put("a", "k,1", "k,12");
    try (var driver =
        TestDriver.of(
            windowing(timed(watched)), triggered(Trigger.availableNow()).instances(instances))) {
      driver.runToEnd();
      watched.put("b", "k,15", "k,21");
      assertThat(out(driver)).containsExactly("0=1");
      driver.restart();
      driver.runToEnd();
      assertThat(out(driver)).containsExactly("0=1", "10=2");
    }
  }

  @Test
  void mistakesShowAtBuildAndGuaranteesInTheDescription() {
    assertThat(copying(bounded).describe().text())
        .contains("source 'in' (lists of lines, bounded, exactly once)");
    var topology = Topology.builder();
    topology.stream(Source.from("in", bounded).startAt(StartAt.latest())).count("in");
    assertThatThrownBy(topology::build)
        .hasMessageContainingAll("has no partitions or offsets", "the name of another operator");
  }
}
