package io.millrace.testkit.time;

import static io.millrace.internal.log.RecordBuffer.BY_KEY;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.wire.ChainMark;
import io.millrace.joins.Within;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.time.Applications.Application;
import io.millrace.windowing.Windows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A later application counts by the minute what earlier ones pass on. Values are event times. */
class ChainTest {
  private static final long MINUTE = 60_000;
  private static final long DELAY = 1000;
  private static final long STEP = 7000;

  /** Long enough for every partition to become idle. */
  private static final long LULL = 120_000;

  /** How the first application mixes its input. */
  private enum Shape {
    AS_IT_IS,
    NEW_KEY,
    NO_KEY,
    UNION,
    THROUGH_AN_EXCHANGE,
    JOIN,
    WINDOWS
  }

  private static Source<String, Long> source(String topic) {
    return Source.kafka(topic, Codec.string(), Codec.longs());
  }

  private static Source<String, Long> timed(String topic) {
    return source(topic).eventTime(Instant::ofEpochMilli, ofSeconds(1));
  }

  private static Topology passing(
      Source<String, Long> source,
      String to,
      Function<EventStream<String, Long>, EventStream<String, Long>> steps) {
    var topology = Topology.builder();
    steps.apply(topology.stream(source)).to(Sink.kafka(to, Codec.string(), Codec.longs()));
    return topology.build();
  }

  private static EventStream<String, Long> rekeyed(EventStream<String, Long> events) {
    return events.keyBy(time -> "r" + time / STEP % 11, Codec.string());
  }

  /** Gives each window's count under the key of its start. */
  private static EventStream<String, Long> counted(EventStream<String, Long> events) {
    return events
        .keyBy(time -> "all", Codec.string())
        .window(Windows.tumbling(ofMinutes(1)))
        .count("counts")
        .toStream(OutputMode.APPEND)
        .keyBy(result -> "" + result.start().toEpochMilli(), Codec.string())
        .mapValues(result -> result.value());
  }

  private static Topology counting(Source<String, Long> source) {
    return passing(source, "out", ChainTest::counted);
  }

  private static Map<Long, Long> counts(Applications cluster) {
    Map<Long, Long> counts = new TreeMap<>();
    cluster
        .records("out")
        .forEach(
            record ->
                counts.merge(
                    Long.valueOf(Codec.string().decode(record.key())),
                    Codec.longs().decode(record.value()),
                    Long::sum));
    return counts;
  }

  /** The minutes that these times close. */
  private static Map<Long, Long> expected(List<Long> times) {
    long watermark = times.stream().reduce(Math::max).orElseThrow() - DELAY;
    Map<Long, Long> counts = new TreeMap<>();
    times.stream()
        .map(time -> time / MINUTE * MINUTE)
        .filter(start -> start + MINUTE <= watermark)
        .forEach(start -> counts.merge(start, 1L, Long::sum));
    return counts;
  }

  /** One chain and its input, all of which a seed decides. */
  private static final class Case {
    final Random random;
    final Shape shape;
    final boolean declaresTime;
    final boolean bulkLoad;
    final boolean stampedByBroker;
    final boolean hasMiddle;
    final boolean byField;
    final boolean foreignPartitioner;
    final int[] partitions;
    final int[] instances;
    final int size;

    Case(int seed) {
      random = new Random(new Random(seed).nextLong());
      shape = List.of(Shape.values()).get(seed % Shape.values().length);
      declaresTime = shape == Shape.JOIN || shape == Shape.WINDOWS || random.nextBoolean();
      bulkLoad = random.nextBoolean();
      stampedByBroker = random.nextInt(3) == 0;
      hasMiddle = random.nextInt(3) == 0;
      byField = stampedByBroker || (bulkLoad && !declaresTime) || random.nextBoolean();
      foreignPartitioner = random.nextBoolean();
      partitions = random.ints(3, 1, 6).toArray();
      instances = random.ints(3, 1, 4).toArray();
      size = 60 + random.nextInt(60);
    }

    Topology first() {
      var topology = Topology.builder();
      var in = topology.stream(declaresTime ? timed("in") : source("in"));
      var other = topology.stream(declaresTime ? timed("other") : source("other"));
      other.filter((key, time) -> false).to(Sink.kafka("nothing"));
      var events =
          switch (shape) {
            case AS_IT_IS -> in;
            case NEW_KEY -> rekeyed(in);
            case NO_KEY -> in.keyBy(time -> (String) null, Codec.string());
            case UNION -> in.merge(other);
            case THROUGH_AN_EXCHANGE ->
                rekeyed(in).deduplicate("unique", time -> time, Codec.longs(), ofMinutes(5));
            case JOIN -> in.join("pairs", other, Within.of(ofMinutes(5)), Math::max);
            case WINDOWS ->
                rekeyed(
                    in.window(Windows.tumbling(ofSeconds(1)))
                        .count("seconds")
                        .toStream(OutputMode.APPEND)
                        .mapValues(result -> result.end().toEpochMilli() - 1));
          };
      events.to(Sink.kafka("first", Codec.string(), Codec.longs()));
      return topology.build();
    }

    /** Returns the times that the last application must find. */
    List<Long> run(Applications cluster, boolean live) {
      cluster.topic("in", partitions[0]);
      cluster.topic("other", partitions[2]);
      cluster.topic("nothing", 1);
      cluster.topic("out", 2);
      Map<String, String> settings =
          stampedByBroker ? Map.of("message.timestamp.type", "LogAppendTime") : Map.of();
      cluster.venue.createTopic(new TopicSpec("first", partitions[1], settings));
      cluster.venue.createTopic(new TopicSpec("middle", partitions[2], settings));
      cluster.add("a", first());
      if (hasMiddle) {
        cluster.add("b", passing(source("first"), "middle", events -> events));
      }
      String last = hasMiddle ? "middle" : "first";
      cluster.add("c", counting(byField ? timed(last) : source(last).eventTime(ofSeconds(1))));
      if (live) {
        startAll(cluster);
      }
      List<Long> times = send(cluster, live);
      if (!live) {
        startAll(cluster);
        workUnderFaults(cluster);
      }
      cluster.rest(LULL);
      cluster.rest(LULL);
      return times;
    }

    private void startAll(Applications cluster) {
      IntStream.range(0, cluster.all.size()).forEach(i -> cluster.all.get(i).start(instances[i]));
    }

    private List<Long> send(Applications cluster, boolean live) {
      long start = cluster.clock.millis();
      cluster.clock.advance(live ? 0 : size * STEP);
      List<Long> times = new ArrayList<>();
      for (int i = 0; i < size; i++) {
        long time = start + i * STEP;
        cluster.clock.advance(live ? Math.max(0, time - cluster.clock.millis()) : 0);
        boolean toOther =
            (shape == Shape.UNION && i % 3 == 0) || (shape == Shape.JOIN && i % 2 == 1);
        int key = shape == Shape.JOIN ? i / 2 : i % 9;
        cluster.send(
            toOther ? "other" : "in",
            foreignPartitioner ? key % partitions[toOther ? 2 : 0] : BY_KEY,
            bulkLoad ? cluster.clock.millis() : time,
            "k" + key,
            time);
        if (shape == Shape.WINDOWS ? i < size - 1 : shape != Shape.JOIN || toOther) {
          times.add(shape == Shape.WINDOWS ? time + 999 : time);
        }
        if (live) {
          cluster.settle();
        }
      }
      return times;
    }

    private void workUnderFaults(Applications cluster) {
      for (int turn = 0; turn < 60; turn++) {
        Application any = cluster.all.get(random.nextInt(cluster.all.size()));
        switch (random.nextInt(20)) {
          case 0 -> {
            any.crashOne();
            any.start(1);
          }
          case 1 -> {
            any.stop();
            cluster.rest(LULL);
            any.start(1 + random.nextInt(3));
          }
          default -> any.fleet.work(1 + random.nextInt(12));
        }
        // A commit in mid-backlog takes a second.
        cluster.clock.advance(random.nextInt(800));
      }
    }
  }

  @Test
  void aLaterApplicationWaitsForACallThatOthersOvertakeButNotForAllCallsToEnd() {
    try (var cluster = new Applications(0)) {
      List.of("in", "first", "out").forEach(topic -> cluster.topic(topic, 1));
      TreeMap<Long, CompletableFuture<Long>> slow = new TreeMap<>();
      cluster
          .add(
              "a",
              passing(
                  source("in"),
                  "first",
                  events ->
                      events.mapAsync(
                          "call",
                          Async.concurrency(10),
                          (key, time) ->
                              slow.getOrDefault(time, CompletableFuture.completedFuture(time)))))
          .start(1);
      cluster.add("c", counting(timed("first"))).start(1);
      cluster.settle();

      // Each slow call ends only when a record of six minutes later has passed it.
      for (int i = 0; i < 40; i++) {
        long time = cluster.clock.millis();
        slow.put(time, new CompletableFuture<>());
        cluster.send("in", 0, time, "slow" + i, time);
        cluster.send("in", 0, time + 1, "quick", time + 1);
        for (int turn = 0; turn < 8; turn++) {
          cluster.all.forEach(application -> application.fleet.work(4));
          cluster.clock.advance(MINUTE / 8);
        }
        slow.headMap(time - 5 * MINUTE).forEach((at, call) -> call.complete(at));
      }

      assertThat(cluster.records("c-dead-letters")).isEmpty();
      assertThat(counts(cluster).values()).isNotEmpty().containsOnly(2L);
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("chain.seeds", 14));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aBacklogGivesWhatTheSameInputGaveLive(int seed) {
    for (boolean live : List.of(true, false)) {
      try (var cluster = new Applications(seed)) {
        List<Long> times = new Case(seed).run(cluster, live);

        assertThat(counts(cluster)).as(live ? "live" : "as a backlog").isEqualTo(expected(times));
      }
    }
  }

  /** Two hours of records, one partition's after the other's, up to the present. */
  private static List<Long> backlog(Applications cluster) {
    cluster.topic("in", 2);
    cluster.topic("first", 2);
    cluster.topic("out", 1);
    long start = cluster.clock.millis();
    cluster.clock.advance(1000 * STEP);
    List<Long> times = LongStream.range(0, 1000).mapToObj(i -> start + i * STEP).toList();
    times.forEach(time -> cluster.send("in", (int) (time / STEP % 2), time, "k", time));
    return times;
  }

  private static Topology mixing() {
    return passing(source("in"), "first", ChainTest::rekeyed);
  }

  @Test
  void recordsThatWaitForADeadInstanceAreNotLate() {
    try (var cluster = new Applications(0)) {
      List<Long> times = new ArrayList<>(backlog(cluster));
      Application first = cluster.add("a", mixing()).start(2);
      Application second = cluster.add("b", counting(timed("first"))).start(1);
      cluster.rest(0);

      for (int i = 0; i < 40; i++) {
        cluster.clock.advance(STEP);
        times.add(cluster.clock.millis());
        cluster.send("in", i % 2, cluster.clock.millis(), "k", cluster.clock.millis());
        first.runOnlyFirst(5);
        second.fleet.settle();
      }
      assertThat(cluster.records("first")).hasSize(1020);
      first.crashOne();
      cluster.rest(LULL);

      assertThat(counts(cluster)).isEqualTo(expected(times));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void oneRunAfterAnotherClosesAllItsWindowsAlthoughInputGoesOn(int instances) {
    try (var cluster = new Applications(instances)) {
      List<Long> times = backlog(cluster);
      var once = Trigger.availableNow();
      Application first = cluster.add("a", mixing(), config -> config.withTrigger(once));
      first.start(instances).fleet.finishRun();
      first.stop();
      cluster.send("in", 0, cluster.clock.millis(), "k", cluster.clock.millis());

      cluster
          .add("b", counting(timed("first")), config -> config.withTrigger(once))
          .start(instances)
          .fleet
          .finishRun();

      assertThat(counts(cluster)).isEqualTo(expected(times));
    }
  }

  @Test
  void marksAloneMoveTimeWhenTheFirstApplicationCannotBeAsked() {
    try (var cluster = new Applications(0)) {
      List<Long> times = new ArrayList<>(backlog(cluster));
      Application first = cluster.add("a", mixing()).start(2);
      Map<Long, Long> ofBacklog = expected(times);
      for (int i = 0; i < 40; i++) {
        cluster.rest(STEP);
        times.add(cluster.clock.millis());
        cluster.send("in", i % 2, cluster.clock.millis(), "k", cluster.clock.millis());
      }
      cluster.rest(0);
      first.stop();
      cluster.log().deleteGroup("a");

      cluster.add("b", counting(timed("first"))).start(1);
      cluster.rest(0);
      assertThat(counts(cluster)).containsAllEntriesOf(ofBacklog);

      cluster.rest(LULL);
      assertThat(counts(cluster)).isEqualTo(expected(times));
    }
  }

  /** The first application writes one partition's records, and is then down. */
  private static Application halfWritten(Applications cluster, List<Long> times) {
    times.addAll(backlog(cluster));
    Application first = cluster.add("a", mixing()).start(2);
    cluster.rest(0);
    for (int i = 0; i < 40; i++) {
      cluster.clock.advance(STEP);
      times.add(cluster.clock.millis());
      cluster.send("in", i % 2, cluster.clock.millis(), "k", cluster.clock.millis());
      first.runOnlyFirst(5);
    }
    first.abort();
    return first;
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a-meta a-progress", "a-progress", "in"})
  void aReaderThatMayNotWatchItsWriterStopsUntilItMay(String hidden) {
    try (var cluster = new Applications(0)) {
      List<Long> times = new ArrayList<>();
      Application first = halfWritten(cluster, times);
      cluster.venue.hideFrom("b", Set.of(hidden.split(" ")));
      Application second = cluster.add("b", counting(timed("first")));

      assertThatThrownBy(
              () -> {
                second.start(1);
                cluster.rest(LULL);
              })
          .hasMessageContainingAll("'first'", "Describe the group 'a'", "start with 'a-'");

      second.abort();
      cluster.venue.hideFrom("b", Set.of());
      second.start(1);
      cluster.rest(LULL);
      assertThat(second.fleet.status().watermarks().get(0).heldBy())
          .matches("first-., which waits for the application 'a' to catch up");

      first.start(1);
      cluster.rest(LULL);
      assertThat(counts(cluster)).isEqualTo(expected(times));
    }
  }

  @Test
  void aReaderThatUsesNoTimeNeedsNoPermissionAndPassesTheWaitOn() {
    try (var cluster = new Applications(0)) {
      List<Long> times = new ArrayList<>();
      Application first = halfWritten(cluster, times);
      cluster.topic("middle", 2);
      cluster.venue.hideFrom("b", Set.of("a"));
      cluster.add("b", passing(source("first"), "middle", events -> events)).start(1);
      cluster.rest(LULL);
      cluster.add("c", counting(timed("middle"))).start(1);
      cluster.rest(LULL);
      cluster.rest(LULL);

      first.start(1);
      cluster.rest(LULL);

      assertThat(counts(cluster)).isEqualTo(expected(times));
    }
  }

  @Test
  void aLaterDeduplicationGoesByWhenTheInputWasWritten() {
    try (var cluster = new Applications(0)) {
      cluster.topic("in", 3);
      cluster.topic("out", 1);
      var settings = Map.of("cleanup.policy", "delete", "retention.ms", "" + 60 * MINUTE);
      cluster.venue.createTopic(new TopicSpec("first", 2, settings));
      long start = cluster.clock.millis();
      cluster.clock.advance(100 * MINUTE);
      List<Long> everyThird = new ArrayList<>();
      for (int minute = 0; minute < 100; minute++) {
        for (int key = 0; key < 6; key++) {
          long time = start + minute * MINUTE + key;
          cluster.send("in", key % 3, time, "k" + key, time);
          if (minute % 3 == 0) {
            everyThird.add(time);
          }
        }
      }
      cluster.add("a", passing(source("in"), "first", events -> events)).start(2);
      cluster.rest(0);

      Function<EventStream<String, Long>, EventStream<String, Long>> unique =
          events -> events.deduplicate("unique", time -> 0L, Codec.longs(), ofSeconds(150));
      cluster.add("b", passing(source("first"), "out", unique)).start(2);
      cluster.rest(0);

      assertThat(cluster.records("out"))
          .extracting(record -> Codec.longs().decode(record.value()))
          .containsExactlyInAnyOrderElementsOf(everyThird);
    }
  }

  @Test
  void applicationsThatFeedEachOtherDoNotWaitForEachOther() {
    try (var cluster = new Applications(0)) {
      List<Long> times = backlog(cluster);
      cluster.topic("answers", 3);
      var asking = Topology.builder();
      rekeyed(asking.stream(source("in"))).to(Sink.kafka("first"));
      counted(asking.stream(timed("answers"))).to(Sink.kafka("out", Codec.string(), Codec.longs()));
      cluster.add("a", asking.build()).start(2);
      cluster.add("b", passing(source("first"), "answers", events -> events)).start(1);

      cluster.rest(LULL);

      assertThat(counts(cluster)).isEqualTo(expected(times));
    }
  }

  @Test
  void aCommitMarksOneRecordOfEachPartitionAndNothingIsCommittedAtRest() {
    try (var cluster = new Applications(0)) {
      backlog(cluster);
      Application first = cluster.add("a", mixing()).start(1);
      Application second = cluster.add("b", counting(timed("first"))).start(1);
      cluster.rest(LULL);
      long commits = first.fleet.status().commits() + second.fleet.status().commits();
      cluster.rest(LULL);

      assertThat(first.fleet.status().commits() + second.fleet.status().commits())
          .isEqualTo(commits);
      assertThat(cluster.records("first"))
          .filteredOn(record -> ChainMark.read(record.headers()) != null)
          .hasSizeBetween(2, (int) (2 * first.fleet.status().commits()));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aTopologyThatReadsItsOwnOutputIsAChainToo(int instances) {
    var topology = Topology.builder();
    rekeyed(topology.stream(source("in"))).to(Sink.kafka("first"));
    counted(topology.stream(timed("first"))).to(Sink.kafka("out", Codec.string(), Codec.longs()));

    try (var driver =
        TestDriver.of(
            topology.build(), TestOptions.defaults().partitions("first", 3).instances(instances))) {
      long start = driver.now().toEpochMilli() / MINUTE * MINUTE - 100 * MINUTE;
      for (int second = 0; second < 3000; second++) {
        driver.input("in").partition(second % 4).send("k", start + 1000L * second);
      }

      assertThat(driver.output("out").values()).hasSizeGreaterThan(47).containsOnly(60L);
      assertThat(driver.deadLetters()).isEmpty();
      assertThat(driver.output("first").records()).allMatch(record -> record.headers().isEmpty());
    }
  }
}
