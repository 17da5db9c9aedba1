package io.millrace.testkit.custom;

import static io.millrace.testkit.custom.Jobs.TEXT;
import static io.millrace.testkit.custom.Jobs.drive;
import static io.millrace.testkit.custom.Jobs.said;
import static io.millrace.testkit.custom.Jobs.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Tuning;
import io.millrace.process.Header;
import io.millrace.process.KeyedState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.SideOutput;
import io.millrace.process.Timer;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.internal.Fleet;
import io.millrace.testkit.internal.MemoryVenue;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProcessTest {
  private static final KeyedState<ValueState<String>> VALUE = KeyedState.value("value", TEXT);

  /** Says when a key has had no record for 10 ms. */
  private static final class Timeout implements Processor<String, String, String> {
    @Override
    public void onRecord(String key, String value, ProcessContext<String> context) {
      context.setTimer(Timer.eventTime("quiet", context.eventTime().plusMillis(10)));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<String> context) {
      context.emit("quiet at " + context.eventTime().toEpochMilli());
    }
  }

  private static Topology process(
      Processor<String, String, String> logic, KeyedState<?>... states) {
    return Jobs.of(in -> in.process("logic", TEXT, logic, states).results());
  }

  @Test
  void aTimeoutThatFallsDueInTheStepInWhichARecordExtendsItDoesNotFire() {
    try (var driver = drive(process(new Timeout()))) {
      send(driver, "a", "", 0);
      driver.run();
      send(driver, "a", "", 11);
      assertThat(said(driver)).isEmpty();
      send(driver, "b", "", 21);
      assertThat(said(driver)).isEmpty();
      send(driver, "b", "", 22);
      assertThat(said(driver)).containsExactly("a quiet at 21");
    }
  }

  @Test
  void theFirstActionThatAKeyDefersRunsOnceBeforeTheCommit() {
    Processor<String, String, String> logic =
        (key, value, context) -> {
          context.state(VALUE).set(value);
          context.defer(
              later ->
                  later.emit(
                      value
                          + " to "
                          + later.state(VALUE).get().orElseThrow()
                          + " at "
                          + later.eventTime().toEpochMilli()));
        };
    try (var driver = drive(process(logic, VALUE))) {
      send(driver, "a", "1", 10);
      send(driver, "b", "2", 20);
      send(driver, "a", "3", 40);
      send(driver, "a", "4", 30);
      driver.run();
      driver.crash();
      send(driver, "a", "5", 50);
      assertThat(said(driver))
          .containsExactly("a 1 to 4 at 40", "b 2 to 2 at 20", "a 5 to 5 at 50");
    }
  }

  @Test
  void whatIsDeferredIsNotLateFurtherOnHoweverMuchItIs() {
    Processor<String, String, String> logic =
        (key, value, context) -> context.defer(later -> later.emit(value));
    try (var driver =
        drive(Jobs.of(in -> in.process("logic", TEXT, logic).results().ordered("ordered")))) {
      List<String> expected = new ArrayList<>();
      for (int time = 0; time < 10_000; time++) {
        send(driver, "k" + time, "v", time);
        expected.add("k" + time + " v");
      }
      driver.closeTime();
      assertThat(said(driver)).isEqualTo(expected);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void anActionThatDefersItselfIsRefusedAndDoesNotHoldTheCommitUp() {
    AtomicInteger calls = new AtomicInteger();
    var everyCommit =
        new Consumer<ProcessContext<String>>() {
          @Override
          public void accept(ProcessContext<String> context) {
            if (calls.incrementAndGet() < 1000) {
              context.defer(this);
            }
          }
        };
    try (var driver = drive(process((key, value, context) -> context.defer(everyCommit)))) {
      send(driver, "a", "", 0);
      assertThatThrownBy(driver::run)
          .hasMessageContaining("process 'logic'")
          .hasMessageContaining("a deferred action cannot defer");
    }
  }

  @Test
  void whatALateRecordDefersIsLateWhereverTheCommitsFall() {
    Processor<String, String, String> logic =
        (key, value, context) -> context.defer(later -> later.emit(value + " " + later.isLate()));
    for (boolean commitBetween : List.of(true, false)) {
      try (var driver = drive(process(logic))) {
        send(driver, "a", "new", 100);
        if (commitBetween) {
          driver.run();
        }
        send(driver, "b", "old", 50);
        assertThat(said(driver)).containsExactly("a new false", "b old true");
      }
    }
  }

  @Test
  void afterOrderedTimersFireBetweenTheRecordsOfABacklog() {
    try (var driver =
        drive(
            Jobs.of(in -> in.ordered("ordered").process("logic", TEXT, new Timeout()).results()))) {
      List.of(0, 10, 21, 50).forEach(time -> send(driver, "a", "", time));
      driver.closeTime();
      assertThat(said(driver)).containsExactly("a quiet at 20", "a quiet at 31", "a quiet at 60");
    }
  }

  @Test
  void whatATimerInThePastEmitsIsNotLateFurtherOn() {
    try (var driver =
        drive(
            Jobs.of(in -> in.process("logic", TEXT, new Timeout()).results().ordered("ordered")))) {
      driver.advanceWatermark(Instant.ofEpochMilli(100));
      driver.crash();
      send(driver, "a", "", 0);
      driver.closeTime();
      assertThat(said(driver)).containsExactly("a quiet at 100");
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void aProcessorSeesMetadataAndLatenessAndHeadersReachItsSideOutput() {
    SideOutput<String> late = SideOutput.of("late", TEXT);
    Processor<String, String, String> logic =
        (key, value, context) -> {
          if (context.isLate()) {
            context.emit(late, "offset " + context.metadata().origin().orElseThrow().offset());
          } else {
            context.emit(value);
          }
        };
    try (var driver = drive(Jobs.of(in -> in.process("logic", TEXT, logic).side(late)))) {
      send(driver, "a", "", 5);
      driver.input("in").header("trace", "7").send("a", "", Instant.EPOCH);
      assertThat(said(driver)).containsExactly("a offset 1");
      assertThat(driver.output("out").records().get(0).headers())
          .containsExactly(Header.of("trace", "7"));
    }
  }

  @Test
  void stateSharesNothingWithUserCode() {
    var bytes = KeyedState.value("bytes", Codec.bytes());
    Processor<String, String, String> logic =
        (key, value, context) -> {
          byte[] given = {1};
          context.state(bytes).set(given);
          given[0] = 2;
          context.state(bytes).get().orElseThrow()[0] = 3;
          context.emit("" + context.state(bytes).get().orElseThrow()[0]);
        };
    try (var driver = drive(process(logic, bytes))) {
      send(driver, "a", "", 0);
      assertThat(said(driver)).containsExactly("a 1");
    }
  }

  @Test
  void touchingALargeListOrMapEncodesAndDecodesOnlyWhatIsTouched() {
    AtomicInteger calls = new AtomicInteger();
    Codec<String> counted =
        Codec.of(
            "counted",
            text -> {
              calls.incrementAndGet();
              return TEXT.encode(text);
            },
            bytes -> {
              calls.incrementAndGet();
              return TEXT.decode(bytes);
            });
    var list = KeyedState.list("list", counted);
    var map = KeyedState.map("map", TEXT, counted);
    Processor<String, String, String> logic =
        (key, value, context) -> {
          context.state(list).add(value);
          context.state(map).put(value, value);
          if (value.equals("last")) {
            context.emit(
                context.state(list).size()
                    + " "
                    + context.state(list).get(7)
                    + " "
                    + context.state(map).get("9").orElseThrow());
          }
        };
    try (var driver = drive(process(logic, list, map))) {
      IntStream.range(0, 2000).forEach(i -> send(driver, "a", "" + i, 0));
      driver.restart();
      calls.set(0);
      send(driver, "a", "last", 0);
      assertThat(said(driver)).containsExactly("a 2001 7 9");
      assertThat(calls.get()).isLessThan(20);
    }
  }

  @Test
  void expiredStateIsNotReadEvenBeforeASweepAndLeavesTheDisk() {
    Duration hour = Duration.ofHours(1);
    var value = VALUE.withTimeToLive(hour);
    var list = KeyedState.list("list", TEXT).withTimeToLive(hour);
    var map = KeyedState.map("map", TEXT, TEXT).withTimeToLive(hour);
    // A record waits while the clock jumps, so it comes before the sweep.
    var clock = new VirtualClock(Instant.parse("2100-01-01T00:00:00Z"));
    List<String> seen = new ArrayList<>();
    Processor<String, String, String> logic =
        (key, text, context) -> {
          seen.add(
              context.state(value).get().isPresent()
                  + " "
                  + context.state(list).size()
                  + " "
                  + context.state(map).get("m").isPresent()
                  + " "
                  + context.state(map).iterator().hasNext());
          context.state(value).set(text);
          context.state(list).add(text);
          context.state(map).put("m", text);
        };
    var venue = new MemoryVenue(clock, null);
    Config config = Config.of("test", "memory.invalid:9092");
    var fleet = new Fleet(venue, clock, config, new Random(0), false);
    Stream.of("in", "out").forEach(name -> venue.createTopic(new TopicSpec(name, 1, Map.of())));
    fleet.start("only", TopologyPlan.of(process(logic, value, list, map)));
    List<Long> onDisk = new ArrayList<>();
    long checkpoint = Tuning.DEFAULT.checkpointMillis();
    for (long millis :
        List.of(0L, checkpoint, 2 * hour.toMillis(), 2 * hour.toMillis(), checkpoint)) {
      if (onDisk.size() < 3) {
        venue.produce("in", 0, 0, TEXT.encode("a"), new byte[0], List.of());
      }
      clock.advance(millis);
      fleet.settle();
      onDisk.add((long) ((MemoryStorage) venue.storage("only", config)).size());
    }
    fleet.abortAll();
    assertThat(seen)
        .containsExactly("false 0 false false", "true 1 true true", "false 0 false false");
    assertThat(onDisk.get(1)).isGreaterThan(10);
    assertThat(onDisk.get(4)).as("only two watermarks and a position").isLessThanOrEqualTo(3);
  }

  @Test
  void misuseStopsTheApplicationAndSaysWhatToDo() {
    List<ValueState<String>> kept = new ArrayList<>();
    Map<String, Processor<String, String, String>> misuses =
        Map.of(
            "is not declared",
                (key, value, context) -> context.state(KeyedState.value("other", TEXT)),
            "nothing reads the side output",
                (key, value, context) -> context.emit(SideOutput.of("side", TEXT), ""),
            "has no event time",
                (key, value, context) -> context.setTimer(Timer.eventTime("t", Instant.EPOCH)),
            "35,000 years",
                (key, value, context) -> context.setTimer(Timer.wallClock("t", Instant.MAX)),
            "1000 timers",
                (key, value, context) ->
                    IntStream.rangeClosed(0, 1000)
                        .forEach(i -> context.setTimer(Timer.wallClock("t" + i, context.now()))),
            "kept beyond its call",
                (key, value, context) -> {
                  kept.add(context.state(VALUE));
                  kept.get(0).set(value);
                });
    misuses.forEach(
        (message, logic) -> {
          try (var driver =
              drive(
                  Jobs.of(
                      Source.kafka("in", TEXT, TEXT),
                      in -> in.process("logic", TEXT, logic, VALUE).results()))) {
            send(driver, "a", "", 0);
            send(driver, "b", "", 0);
            assertThatThrownBy(driver::run)
                .hasMessageContaining("process 'logic'")
                .hasMessageContaining(message);
          }
        });
  }

  /** Running applications hold these bytes, so a difference needs a new format version. */
  @Test
  void theChangelogKeepsItsFormat() {
    var list = KeyedState.list("list", TEXT);
    var map = KeyedState.map("map", TEXT, TEXT);
    Processor<String, String, String> logic =
        (key, value, context) -> {
          context.state(VALUE).set("v");
          context.state(list).add("l");
          context.state(map).put("m", "n");
          context.setTimer(Timer.eventTime("e", Instant.ofEpochMilli(9)));
          context.setTimer(Timer.wallClock("w", Instant.ofEpochMilli(1L << 48)));
        };
    Codec<String> hex = Codec.of("hex", HexFormat.of()::parseHex, HexFormat.of()::formatHex);
    try (var driver = drive(process(logic, VALUE, list, map))) {
      send(driver, "k", "", 5);
      driver.run();
      assertThat(new TreeMap<>(driver.output("test-logic-changelog", hex, hex).latest()).entrySet())
          .map(entry -> entry.getKey() + " " + entry.getValue())
          .containsExactly(
              "01006669726564 0000000000000005",
              "010077617465726d61726b2d30 0000000000000005",
              "01016b 011202650000",
              "010280000000000000096b 01",
              "01036b 018080808080808001027700f6ffffffffff7f",
              "010480010000000000006b 01",
              "0105026b8000000000000000 6c",
              "01086b 010001",
              "0109026b6d 6e",
              "010d6b 76");
    }
  }

  @Test
  void mistakesShowAtBuild() {
    assertThatThrownBy(() -> process(new Timeout(), VALUE, VALUE.withTimeToLive(Duration.ZERO)))
        .hasMessageContaining("is declared twice")
        .hasMessageContaining("has a time to live of PT0S");
  }

  @Test
  void statesMayBeReorderedButNotExchanged() {
    var other = KeyedState.value("other", TEXT);
    Processor<String, String, String> logic =
        (key, value, context) -> {
          context.emit(context.state(VALUE).get().orElse("none"));
          context.state(VALUE).set(value);
        };
    try (var driver = drive(process(logic, VALUE, other))) {
      send(driver, "a", "first", 0);
      driver.restart(process(logic, other, VALUE));
      send(driver, "a", "second", 0);
      assertThat(said(driver)).containsExactly("a none", "a first");
      assertThatThrownBy(
              () -> {
                driver.restart(process(logic, VALUE, KeyedState.list("other", TEXT)));
                driver.run();
              })
          .hasMessageContaining("list 'other'");
    }
  }
}
