package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.ONE_PARTITION;
import static io.millrace.testkit.time.Ticks.send;
import static io.millrace.testkit.time.Ticks.source;
import static io.millrace.testkit.time.Ticks.topology;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.internal.Fleet;
import io.millrace.testkit.internal.LoggedState;
import io.millrace.testkit.internal.MemoryVenue;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TimeToLiveTest {
  private static final Source<String, Long> IN = Source.kafka("in", Codec.string(), Codec.longs());
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Config CONFIG = Config.of("test", "memory.invalid:9092");

  /** Unlike the driver, these let the clock move while no worker runs. */
  private final VirtualClock clock = new VirtualClock(Instant.parse("2100-01-01T00:00:00Z"));

  private final MemoryVenue venue = new MemoryVenue(clock, null);
  private final Fleet fleet = new Fleet(venue, clock, CONFIG, new Random(0), false);

  private static Topology counts(Duration timeToLive) {
    return topology(IN, in -> in.count("counts").withTimeToLive(timeToLive).to(Sink.kafka("out")));
  }

  @Test
  void aWriteRenewsARowAndAnExpiredOneStartsAfresh() {
    try (var driver = TestDriver.of(counts(HOUR), ONE_PARTITION)) {
      send(driver, 0, "a", 0);
      send(driver, 0, "b", 0);
      driver.advanceClock(Duration.ofMinutes(40));
      send(driver, 0, "a", 0);
      driver.run();
      driver.loseLocalState();
      driver.advanceClock(Duration.ofMinutes(40));
      driver.output("out").expectLatest(Map.of("a", 2L));
      send(driver, 0, "b", 0);
      driver.advanceClock(Duration.ofMinutes(40));
      driver.output("out").expectLatest(Map.of("b", 1L));
      assertThat(driver.state("counts")).isEqualTo(Map.of("b", 1L));
    }
  }

  static Stream<Trigger> triggers() {
    return Stream.of(Trigger.continuous(HOUR), Trigger.processingTime(Duration.ofMinutes(1)));
  }

  @ParameterizedTest
  @MethodSource("triggers")
  void eachLifeEndsInOneTombstoneWhateverTheTrigger(Trigger trigger) {
    TestOptions options = ONE_PARTITION.config(config -> config.withTrigger(trigger));
    try (var driver = TestDriver.of(counts(Duration.ofMinutes(10)), options)) {
      for (int life = 0; life < 2; life++) {
        send(driver, 0, "a", 0);
        // A row's time starts with the trigger that reads its record.
        driver.advanceClock(Duration.ofMinutes(1));
        driver.advanceClock(Duration.ofMinutes(20));
      }
      assertThat(driver.output("out").values()).containsExactly(1L, null, 1L, null);
    }
  }

  @Test
  void aChangedLengthHoldsFromEachRowsNextWrite() {
    try (var driver = TestDriver.of(counts(HOUR), ONE_PARTITION)) {
      send(driver, 0, "a", 0);
      send(driver, 0, "b", 0);
      driver.run();
      driver.restart(counts(Duration.ofMinutes(10)));
      send(driver, 0, "a", 0);
      driver.advanceClock(Duration.ofMinutes(20));
      driver.output("out").expectLatest(Map.of("b", 1L));
    }
  }

  @Test
  void addingOrRemovingItIsARefusedUpgrade() {
    Topology without = topology(IN, in -> in.count("counts").to(Sink.kafka("out")));
    assertThatThrownBy(() -> counts(HOUR).checkUpgradeFrom(without.manifest()))
        .hasMessageContaining("is now count (with a time to live)");
    assertThatThrownBy(() -> without.checkUpgradeFrom(counts(HOUR).manifest()))
        .hasMessageContaining("was count (with a time to live)");
  }

  @ParameterizedTest
  @CsvSource({"true, 999, 1", "true, 1000, -1", "false, 999, 1", "false, 1000, -1"})
  void aJoinNeverReadsARowThatExpiresInTheStepOfItsEvent(boolean aggregate, long age, long found) {
    var topology = Topology.builder();
    var source = Source.kafka("rows", Codec.string(), Codec.longs());
    Table<String, Long> rows =
        aggregate ? topology.stream(source).count("rows") : topology.table("rows", source);
    topology.stream(IN)
        .leftJoinLatest(
            "join", rows.withTimeToLive(HOUR.plusSeconds(1)), (event, row) -> row.orElse(-1L))
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    start(topology.build());
    long written = clock.millis();
    produce("rows", "a", 1);
    fleet.settle();
    clock.advance(written + HOUR.toMillis() + age - clock.millis());
    produce("in", "a", 0);
    fleet.settle();

    assertThat(venue.read(new Partition("out", 0), 0).records())
        .extracting(record -> Codec.longs().decode(record.value()))
        .containsExactly(found);
    fleet.abortAll();
  }

  @Test
  void whatHasExpiredLeavesTheCacheTheDiskAndTheChangelog() {
    int keys = 500;
    List<String> operators = List.of("count", "update", "table", "by-clock", "by-time");
    long count = operators.size();
    start(
        topology(
            source(0),
            in -> {
              in.count("count").withTimeToLive(HOUR);
              in.updateStateByKey("update", Codec.longs(), (all, old) -> Optional.of(all.get(0)))
                  .withTimeToLive(HOUR);
              in.toTable("table").withTimeToLive(HOUR);
              in.deduplicate("by-clock", n -> n, Codec.longs(), HOUR);
              in.deduplicateWithinWatermark("by-time", n -> n, Codec.longs(), HOUR);
            }));
    MemoryStorage disk = (MemoryStorage) venue.storage("only", CONFIG);
    IntStream.range(0, keys).forEach(key -> produce("in", "k" + key, key));
    waitFor(Duration.ZERO);
    assertThat(disk.size()).isGreaterThan(keys * count);

    fleet.raiseWatermark(0, Watermarks.TIME_LIMIT);
    waitFor(HOUR);
    // An operator keeps its watermark, and its place in the changelog.
    assertThat(disk.size()).isLessThanOrEqualTo(2 * count);
    assertThat(fleet.status().cachedBytes()).isLessThanOrEqualTo(150 * count);
    for (String name : operators) {
      Partition changelog = new Partition("test-" + name + "-changelog", 0);
      assertThat(LoggedState.bytes(venue.read(changelog, 0).records())).as(name).isLessThan(30);
    }
    fleet.abortAll();
  }

  @Test
  void mistakesShowAtBuild() {
    assertThatThrownBy(
            () ->
                topology(
                    source(0),
                    in -> {
                      var counts = in.count("a").withTimeToLive(HOUR);
                      counts.withTimeToLive(HOUR);
                      counts.filter((key, count) -> true).withTimeToLive(HOUR);
                      counts.join("b", counts, Long::sum).withTimeToLive(HOUR);
                      in.joinAsOf("c", counts, Long::sum);
                      in.count("d").withTimeToLive(Duration.ofSeconds(Long.MAX_VALUE));
                    }))
        .hasMessageContainingAll(
            "count 'a' is given a time to live twice",
            "filter at TimeToLiveTest",
            "'b' cannot have a time to live",
            "'c' needs every past version",
            "count 'd' has a time to live of");
  }

  private void start(Topology topology) {
    Stream.of("in", "rows", "out")
        .forEach(name -> venue.createTopic(new TopicSpec(name, 1, Map.of())));
    fleet.start("only", TopologyPlan.of(topology));
    fleet.settle();
  }

  private void produce(String topic, String key, long value) {
    venue.produce(topic, 0, 0, Codec.string().encode(key), Codec.longs().encode(value), List.of());
  }

  /** And then for a checkpoint. */
  private void waitFor(Duration time) {
    clock.advance(time.toMillis());
    fleet.settle();
    clock.advance(Tuning.DEFAULT.checkpointMillis());
    fleet.settle();
  }
}
