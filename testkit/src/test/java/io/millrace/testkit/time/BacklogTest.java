package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.ONE_PARTITION;
import static io.millrace.testkit.time.Ticks.source;
import static io.millrace.testkit.time.Ticks.topology;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.joins.Within;
import io.millrace.process.KeyValue;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.internal.Fleet;
import io.millrace.testkit.internal.MemoryVenue;
import io.millrace.testkit.internal.VirtualClock;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Input that has waited in Kafka gives what it would have given live. */
class BacklogTest {
  private static final Source<String, Long> UNTIMED =
      Source.kafka("in", Codec.string(), Codec.longs());
  private static final Duration FIVE_SECONDS = ofSeconds(5);

  private static Topology countsBy(Source<String, Long> source, Duration window) {
    return topology(
        source,
        in ->
            in.window(Windows.tumbling(window))
                .count("counts")
                .toStream(OutputMode.APPEND)
                .mapValues(WindowResult::value)
                .to(Sink.kafka("out", Codec.string(), Codec.longs())));
  }

  private static Processor<String, Long, Long> timeouts(
      Function<ProcessContext<Long>, Timer> timer) {
    return new Processor<>() {
      @Override
      public void onRecord(String key, Long value, ProcessContext<Long> context) {
        context.setTimer(timer.apply(context));
      }

      @Override
      public void onTimer(String key, Timer fired, ProcessContext<Long> context) {
        context.emit(fired.time().toEpochMilli());
      }
    };
  }

  @ParameterizedTest
  @ValueSource(ints = {30, 240})
  void aRecordThatWasAheadOfTheClockWhenItWasWrittenMakesNoOtherLate(int minutesAhead) {
    try (var driver = TestDriver.of(countsBy(source(60_000), ofHours(6)), ONE_PARTITION)) {
      Instant start = driver.now().minus(ofHours(6));
      for (int minute = 0; minute < 360; minute++) {
        Instant written = start.plus(ofMinutes(minute));
        driver
            .input("in")
            .send(
                "k",
                written.plus(ofMinutes(minute == 60 ? minutesAhead : 0)).toEpochMilli(),
                written);
      }
      driver.closeTime();
      driver.output("out").expectValues(minutesAhead > 60 ? 359L : 360L);
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .isEqualTo(minutesAhead > 60 ? List.of(BadRecord.BAD_TIMESTAMP) : List.of());
    }
  }

  @Test
  void timestampsThatAreOfAnEarlierEventDoNotMakeRecordsBad() {
    try (var driver = TestDriver.of(countsBy(source(0), ofHours(1)), ONE_PARTITION)) {
      for (int hour = 0; hour < 4; hour++) {
        Instant shipped = driver.now().minus(ofHours(10 - hour));
        driver.input("in").send("k", shipped.toEpochMilli(), shipped.minus(ofDays(2)));
      }
      driver.output("out").expectValues(1L, 1L, 1L);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void eventTimeTimersFireBetweenTheRecordsOfABacklog(int instances) {
    var logic = timeouts(context -> Timer.eventTime("idle", context.eventTime().plusSeconds(10)));
    var topology =
        topology(
            source(0),
            in -> in.process("idle", Codec.longs(), logic).results().to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, TestOptions.defaults().instances(instances))) {
      for (int second = 0; second < 600; second++) {
        for (int partition = 0; partition < 4; partition++) {
          // Each key has two records in every 30 seconds.
          Ticks.send(driver, partition, partition + "/" + second / 2 % 15, second * 1000L);
        }
      }
      driver.closeTime();
      assertThat(driver.output("out").values()).hasSize(4 * 15 * 20);
    }
  }

  @Test
  void aPartitionThatIsReadFirstFiresNoTimerThatAnotherPutsOff() {
    var logic = timeouts(context -> Timer.eventTime("idle", context.eventTime().plusMillis(10)));
    var topology =
        topology(
            source(0),
            in -> in.process("idle", Codec.longs(), logic).results().to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, TestOptions.defaults().partitions(2))) {
      Ticks.send(driver, 0, "a", 0);
      Ticks.send(driver, 0, "b", 15);
      Ticks.send(driver, 0, "a", 16);
      driver.run();
      driver.loseLocalState();
      Ticks.send(driver, 1, "a", 8);
      driver.closeTime();
      driver.output("out").expectValues(25L, 26L);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 0", "1, 30", "2, 7200"})
  void nothingExpiresAheadOfInputThatWaitedThroughAnOutage(int instances, int secondsOfLag) {
    var logic = timeouts(context -> Timer.wallClock("silent", context.now().plus(FIVE_SECONDS)));
    var topology =
        topology(
            UNTIMED,
            in -> {
              in.process("silent", Codec.longs(), logic).results().to(Sink.kafka("timers"));
              in.count("counts").withTimeToLive(FIVE_SECONDS).to(Sink.kafka("counts"));
              in.deduplicate("unique", id -> id, Codec.longs(), FIVE_SECONDS)
                  .to(Sink.kafka("unique"));
            });
    try (var driver = TestDriver.of(topology, TestOptions.defaults().instances(instances))) {
      driver.run();
      for (int beat = 0; beat < 60; beat++) {
        if (beat == 11) {
          driver.stop();
        }
        for (int key = 0; key < 10; key++) {
          // Each id comes twice, and a key's records go to all partitions in turn.
          driver
              .input("in")
              .partition((key + beat / 8) % 4)
              .send("k" + key, beat / 2L, driver.now().minusSeconds(secondsOfLag));
        }
        driver.advanceClock(ofMillis(500));
      }
      driver.restart();
      assertThat(driver.output("timers").values()).isEmpty();
      assertThat(driver.output("counts").values()).doesNotContainNull();
      assertThat(driver.output("counts").latest().values()).hasSize(10).containsOnly(60L);
      assertThat(driver.output("unique").values()).hasSize(10 * 30);

      driver.advanceClock(FIVE_SECONDS);
      assertThat(driver.output("timers").values()).hasSize(10);
      driver.output("counts").expectLatest(Map.of());
    }
  }

  @Test
  void repeatsThatWereWrittenFarApartPassAndCloseOnesDoNot() {
    var topology =
        topology(
            UNTIMED,
            in ->
                in.deduplicate("unique", id -> id, Codec.longs(), FIVE_SECONDS)
                    .to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology)) {
      for (int age = 120; age > 0; age -= 10) {
        driver
            .input("in")
            .send("k", 1L, driver.now().minusSeconds(age))
            .send("k", 1L, driver.now().minusSeconds(age - 1));
      }
      assertThat(driver.output("out").values()).hasSize(12);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void recordsThatANewKeyBringsTogetherComeInTheOrderOfTheirWriting(int instances) {
    var logic =
        timeouts(context -> Timer.eventTime("idle", context.eventTime().plus(FIVE_SECONDS)));
    var topology =
        topology(
            source(0),
            in -> {
              var together = in.keyBy(time -> "all", Codec.string());
              together
                  .deduplicate("unique", time -> 0L, Codec.longs(), FIVE_SECONDS)
                  .to(Sink.kafka("unique"));
              together.process("idle", Codec.longs(), logic).results().to(Sink.kafka("timers"));
            });
    try (var driver = TestDriver.of(topology, TestOptions.defaults().instances(instances))) {
      Random random = new Random(instances);
      Instant start = driver.now().minus(ofHours(1));
      for (int second = 0; second < 3000; second++) {
        Instant written = start.plusSeconds(second);
        driver.input("in").partition(random.nextInt(4)).send("k", written.toEpochMilli(), written);
      }
      driver.closeTime();
      assertThat(driver.<String, Long>output("unique").values())
          .isEqualTo(
              LongStream.range(0, 600).mapToObj(n -> start.toEpochMilli() + 5000 * n).toList());
      driver.output("timers").expectValues(start.plusSeconds(3004).toEpochMilli());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void recordsThatWaitForATimerAfterANewKeyKeepThatOrder(int instances) {
    Processor<String, Long, Long> logic =
        new Processor<>() {
          @Override
          public void onRecord(String key, Long time, ProcessContext<Long> context) {
            context.emit(time);
            context.setTimer(Timer.eventTime("idle", context.eventTime().plus(FIVE_SECONDS)));
          }

          @Override
          public void onTimer(String key, Timer timer, ProcessContext<Long> context) {}
        };
    var topology =
        topology(
            source(1000),
            in ->
                in.keyBy(time -> "k" + time % 10, Codec.string())
                    .process("idle", Codec.longs(), logic)
                    .results()
                    .to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, TestOptions.defaults().instances(instances))) {
      Random random = new Random(instances);
      Instant written = driver.now().minus(ofHours(1));
      for (int i = 0; i < 3000; i++) {
        written = written.plusMillis(1 + random.nextInt(1000));
        driver.input("in").partition(random.nextInt(4)).send("k", written.toEpochMilli(), written);
      }
      driver.closeTime();
      var byKey =
          driver.<String, Long>output("out").keyValues().stream()
              .collect(
                  Collectors.groupingBy(
                      KeyValue::key, Collectors.mapping(KeyValue::value, Collectors.toList())));
      assertThat(byKey).hasSize(10).allSatisfy((key, times) -> assertThat(times).isSorted());
    }
  }

  @Test
  void aRecordThatComesLiveHasAWholeTimeToLiveWhateverItsTimestamp() {
    var topology =
        topology(
            UNTIMED, in -> in.count("counts").withTimeToLive(ofHours(1)).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology)) {
      driver.run();
      driver.input("in").send("k", 1L, driver.now().minus(ofDays(1)));
      driver.advanceClock(ofMinutes(59));
      driver.output("out").expectValues(1L);
      driver.advanceClock(ofMinutes(1));
      driver.output("out").expectValues(1L, null);
    }
  }

  @Test
  void theSameIdFarApartInTwoPartitionsIsNoCopyWhicheverComesFirst() {
    var topology =
        topology(
            source(0),
            in ->
                in.deduplicateWithinWatermark("unique", time -> "id", Codec.string(), FIVE_SECONDS)
                    .to(Sink.kafka("out")));
    long hour = ofHours(1).toMillis();
    try (var driver = TestDriver.of(topology, TestOptions.defaults().partitions(3))) {
      Ticks.send(driver, 0, "a", 0);
      Ticks.send(driver, 0, "b", hour);
      Ticks.send(driver, 1, "b", 0);
      Ticks.send(driver, 1, "a", hour);
      driver.run();
      Ticks.send(driver, 2, "a", 5000, hour - 5000);
      Ticks.send(driver, 2, "b", hour);
      assertThat(driver.output("out").values()).containsExactlyInAnyOrder(0L, 0L, hour, hour);
    }
  }

  @Test
  void aSessionsUpdateHasTheTimeOfItsLastRecord() {
    var topology =
        topology(
            source(0),
            in ->
                in.window(Windows.session(ofMinutes(5)))
                    .count("sessions")
                    .toStream(OutputMode.UPDATE)
                    .mapValues(WindowResult::value)
                    .withValueCodec(Codec.longs())
                    .join("near", in, Within.of(ofMinutes(1)), (count, time) -> count)
                    .to(Sink.kafka("out", Codec.string(), Codec.longs())));
    try (var driver = TestDriver.of(topology, ONE_PARTITION)) {
      Ticks.send(driver, 0, "a", ofHours(12).toMillis());
      driver.output("out").expectValues(1L);
    }
  }

  @Test
  void orderedBeforeASinkKeepsEachOutputPartitionInOrderThroughANewKey() {
    var topology =
        topology(
            source(0),
            in ->
                in.keyBy(time -> "k" + time % 7, Codec.string())
                    .ordered("in-order")
                    .to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, TestOptions.defaults().instances(2))) {
      LongStream.range(0, 2000).forEach(time -> Ticks.send(driver, (int) time % 4, "k", time));
      driver.closeTime();
      var records = driver.<String, Long>output("out").records();
      assertThat(records).hasSize(2000);
      records.stream()
          .collect(Collectors.groupingBy(record -> record.partition()))
          .values()
          .forEach(
              partition ->
                  assertThat(partition).extracting(record -> record.timestamp()).isSorted());
    }
  }

  @Test
  void oldEventsKeepTheirTimesThroughATopicThatWouldDeleteThem() {
    var clock = new VirtualClock(Instant.parse("2100-01-01T00:00:00Z"));
    var venue = new MemoryVenue(clock, null);
    venue.createTopic(new TopicSpec("in", 1, Map.of()));
    venue.createTopic(
        new TopicSpec(
            "middle",
            1,
            Map.of("cleanup.policy", "delete", "retention.ms", "" + ofDays(7).toMillis())));
    venue.createTopic(new TopicSpec("out", 1, Map.of()));
    for (long minute = -6 * 24 * 60; minute <= 0; minute++) {
      long time = clock.millis() + ofMinutes(minute).toMillis();
      venue.produce(
          "in", 0, time, Codec.string().encode("k"), Codec.longs().encode(time), List.of());
    }
    var middle = Source.kafka("middle", Codec.string(), Codec.longs()).eventTime(Duration.ZERO);
    List<Topology> chain =
        List.of(
            topology(source(0), in -> in.to(Sink.kafka("middle"))), countsBy(middle, ofHours(1)));
    for (int i = 0; i < chain.size(); i++) {
      var fleet =
          new Fleet(
              venue, clock, Config.of("app" + i, "memory.invalid:9092"), new Random(0), false);
      fleet.start("only" + i, TopologyPlan.of(chain.get(i)));
      fleet.settle();
      fleet.abortAll();
    }

    assertThat(venue.read(new Partition("out", 0), 0).records())
        .extracting(record -> Codec.longs().decode(record.value()))
        .hasSize(144)
        .containsOnly(60L);
    assertThat(venue.read(new Partition("middle", 0), 0).records())
        .extracting(LogRecord::timestamp)
        .isSorted()
        .allMatch(timestamp -> timestamp > clock.millis() - ofDays(4).toMillis());
  }
}
