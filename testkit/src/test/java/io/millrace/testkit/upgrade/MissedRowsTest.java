package io.millrace.testkit.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.connect.internal.Specs;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Seed;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.testkit.connect.Destination;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No operator may run on a table of which it has not seen every change. */
@SuppressWarnings("UnnecessaryLambda") // They are the arguments of the tests.
class MissedRowsTest {
  private static final Codec<String> TEXT = Codec.string();
  private static final Codec<Long> LONGS = Codec.longs();

  /** One version while it is being built. */
  private record Parts(Topology.Builder topology, EventStream<String, Long> in) {
    Table<String, Long> table(String name, String topic) {
      return topology.table(name, Source.kafka(topic, TEXT, LONGS).eventTime(Duration.ZERO));
    }
  }

  private interface Maker extends Function<Parts, Table<String, Long>> {}

  private interface Use extends BiConsumer<Parts, Table<String, Long>> {}

  private static final Maker SOURCE = p -> p.table("rows", "rows");
  private static final Maker SUMS = p -> p.in.reduce("sums", Long::sum);
  private static final Use NOTHING = (p, table) -> {};
  private static final Use TOTAL =
      (p, table) ->
          table
              .groupBy(n -> "total", TEXT)
              .reduce("new", Long::sum, (sum, n) -> sum - n)
              .to(Sink.kafka("out"));
  private static final Use LOOK_UP =
      (p, table) ->
          p.in
              .leftJoinLatest("new", table, (n, row) -> row.orElse(-1L))
              .to(Sink.kafka("out", TEXT, LONGS));
  private static final Use AS_OF = (p, table) -> p.in.joinAsOf("new", table, Long::sum);

  private final Shop shop = new Shop();

  MissedRowsTest() {
    List.of("rows", "other", "old-sums-changelog")
        .forEach(topic -> shop.cluster.createTopic(topic, 3));
  }

  static Stream<Arguments> newUsesOfTables() {
    List<Named<Maker>> withVersions =
        List.of(
            named("a source", SOURCE),
            named("a filtered source", p -> SOURCE.apply(p).filter((key, n) -> n > 0)),
            named("toTable", p -> p.in.toTable("latest")),
            named("an aggregate", SUMS));
    List<Named<Maker>> others =
        List.of(
            named(
                "a join",
                p -> SOURCE.apply(p).join("both", SUMS.apply(p), Long::sum).withValueCodec(LONGS)),
            named("a groupBy", p -> SUMS.apply(p).groupBy(n -> "all", TEXT).count("groups")));
    List<Named<Use>> uses =
        List.of(
            named("groupBy", TOTAL),
            named("leftJoinLatest", LOOK_UP),
            named("join", (p, t) -> p.table("other", "other").join("new", t, Long::sum)),
            named(
                "foreign key",
                (p, t) -> p.table("other", "other").join("new", t, (k, n) -> "k" + n, Long::sum)),
            named("keepRows", (p, t) -> t.keepRows("new")),
            named("changes", (p, t) -> t.changes("new")),
            named("complete output", (p, t) -> t.toStream(OutputMode.COMPLETE)),
            named("a new table of it", (p, t) -> TOTAL.accept(p, t.toStream().toTable("copy"))),
            named("a database", (p, t) -> t.to(Sink.into("new", Destination.storingOffsets()))));
    return Stream.concat(
        Stream.concat(withVersions.stream(), others.stream())
            .flatMap(table -> uses.stream().map(use -> Arguments.of(table, use))),
        withVersions.stream().map(table -> Arguments.of(table, named("joinAsOf", AS_OF))));
  }

  @ParameterizedTest
  @MethodSource("newUsesOfTables")
  void aNewOperatorOnAnExistingTableIsRefused(Maker table, Use use) {
    Topology before = version(table, NOTHING);
    Topology after = version(table, use);
    send("rows", "ann", 5);
    send("in", "ann", 7);
    shop.run(before);

    expectRefused(after, "is new, and would miss the rows", "new application id");
    assertThatThrownBy(() -> after.checkUpgradeFrom(before.manifest()))
        .hasMessageContaining("is new, and would miss the rows");
    assertThat(after.checkUpgradeFrom(after.manifest())).isEmpty();
  }

  @Test
  void theWaysOnGiveRightTables() {
    send("in", "ann", 5);
    shop.run(version(SUMS, NOTHING));
    send("in", "bob", 2);
    shop.run(version(SUMS, (p, sums) -> TOTAL.accept(p, p.in.reduce("own", Long::sum))));
    assertThat(shop.out()).isEqualTo(Map.of("total", 2L));

    shop.offline(Offline::reset);
    shop.run(version(SUMS, TOTAL));
    assertThat(shop.out()).isEqualTo(Map.of("total", 7L));
  }

  @Test
  void aTableOnATopicThatWasReadAsAStreamIsRefusedUntilTheTopicIsReadAgain() {
    send("rows", "ann", 5);
    shop.run(version(p -> p.topology.stream(Source.kafka("rows", TEXT, LONGS))));
    expectRefused(version(SOURCE, TOTAL), "'new-rows' is new", "source rows");

    Map<Partition, Committed> offsets =
        new HashMap<>(shop.log.committed("shop", shop.ends().keySet()));
    offsets.replaceAll((at, old) -> at.topic().equals("rows") ? new Committed(0, "") : old);
    shop.cluster.setOffsets("shop", offsets);
    shop.run(version(SOURCE, TOTAL));
    assertThat(shop.out()).isEqualTo(Map.of("total", 5L));
  }

  @Test
  void rowsThatAreReadBetweenTheStartAndTheTakeoverAreNoticed() {
    Topology before = version(p -> p.topology.stream(Source.kafka("rows", TEXT, LONGS)));
    shop.start(before).settle();
    var waiting = shop.prepare(version(SOURCE, TOTAL));
    send("rows", "ann", 5);
    shop.settle();
    assertThatThrownBy(() -> shop.start(waiting).settle()).hasMessageContaining("would miss");
  }

  @Test
  void anOperatorThatComesBackAfterItsTableHasGoneOnIsRefused() {
    for (Maker table : List.of(SOURCE, SUMS)) {
      for (Use use : List.of(TOTAL, LOOK_UP, AS_OF)) {
        Topology with = version(table, use);
        shop.run(with);
        shop.run(
            version(
                table,
                (p, t) ->
                    Stream.of("new", "new-rows", "new-versions").forEach(p.topology::dropState)));
        expectRefused(with, "is back, and has missed the changes");
        shop.offline(Offline::reset);
      }
    }
  }

  @Test
  void aTableAndItsGroupsMayComeAndGoTogether() {
    Topology without = version(SUMS, NOTHING);
    Topology with = version(SUMS, (p, sums) -> TOTAL.accept(p, SOURCE.apply(p)));
    send("rows", "ann", 5);
    shop.run(without);
    shop.run(with);
    send("rows", "bob", 6);
    shop.run(without);
    shop.run(with);
    assertThat(shop.out()).isEqualTo(Map.of("total", 11L));
  }

  @Test
  void anOperatorCannotBeMovedToAnotherTable() {
    Use both = (p, sums) -> p.in.count("counts");
    shop.run(version(SUMS, (p, sums) -> both.andThen(TOTAL).accept(p, sums)));
    expectRefused(
        version(SUMS, (p, sums) -> TOTAL.accept(p, p.in.count("counts"))),
        "'new-rows' has another table than before");
    expectRefused(
        version(
            p -> p.in.reduce("renamed", Long::sum),
            (p, sums) -> {
              p.topology.dropState("sums");
              both.andThen(TOTAL).accept(p, sums);
            }),
        "'new-rows' holds the rows of another table than reduce 'renamed'");
  }

  @Test
  void whatTakesEventsMayBeAddedAnywhere() {
    send("in", "ann", 5);
    shop.run(version(SUMS, NOTHING));
    send("in", "ann", 2);
    shop.run(
        version(
            SUMS,
            (p, sums) -> {
              sums.toStream().keyBy(n -> "updates", TEXT).count("new").to(Sink.kafka("out"));
              sums.to(Sink.kafka("out"));
              p.in.to(Sink.into("events", Destination.storingOffsets()));
            }));
    assertThat(shop.out()).isEqualTo(Map.of("ann", 7L, "updates", 1L));
  }

  @Test
  void aSeedingThatATableDownstreamWouldMissIsRefused() {
    send("old-sums-changelog", "ann", 360);
    var ends = shop.ends();
    for (Use use : List.of(TOTAL, LOOK_UP, AS_OF)) {
      assertThatThrownBy(() -> seed(version(SUMS, use)))
          .hasMessageContainingAll("'sums' cannot be seeded", "would miss the seeded ones");
    }
    assertThat(shop.ends()).isEqualTo(ends);

    seed(version(SUMS, NOTHING));
    expectRefused(version(SUMS, TOTAL), "would miss the rows that reduce 'sums'");
  }

  @Test
  void aSeedingIsRefusedWhileTheOldApplicationRuns() {
    send("old-sums-changelog", "ann", 360);
    shop.config = Shop.config("old");
    shop.start(version(p -> {})).settle();
    send("in", "ann", 1);
    shop.settle().config = Shop.config("shop");

    // It is found by the group that a source starts at, or by the name of its changelog.
    assertThatThrownBy(() -> seed(takingOver(), "other"))
        .hasMessageContaining("the application 'old' is still running");
    assertThatThrownBy(() -> seed(Shop.sums()))
        .hasMessageContaining("the application 'old' is still running");
    assertThat(shop.log.topics()).noneMatch(topic -> topic.startsWith("shop"));

    shop.stop();
    seed(takingOver());
    send("in", "ann", 1);
    shop.run(takingOver());
    assertThat(shop.out()).isEqualTo(Map.of("ann", 361L));
  }

  @Test
  void aSeedingIsRefusedIfItsRowsOrTheOldOffsetsMoveMeanwhile() {
    Partition in = new Partition("in", 0);
    shop.send("in", 0, "ann", LONGS.encode(1L));
    shop.cluster.setOffsets("old", Map.of(in, new Committed(0, "")));
    send("old-sums-changelog", "ann", 360);
    shop.cluster.setWriterHook((log, writer, step, phase) -> send("old-sums-changelog", "bob", 1));
    assertThatThrownBy(() -> seed(takingOver())).hasMessageContaining("is still being written");

    shop.cluster.setWriterHook((log, writer, step, phase) -> {});
    shop.cluster.setOffsets("old", Map.of(in, new Committed(1, "")));
    assertThatThrownBy(() -> seed(takingOver())).hasMessageContaining("would count twice");
    expectRefused(takingOver(), "seeding of 'sums'");
  }

  private static Topology takingOver() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", TEXT, LONGS).startAt(StartAt.group("old")))
        .reduce("sums", Long::sum)
        .to(Sink.kafka("out"));
    return topology.build();
  }

  private static Topology version(Maker table, Use use) {
    return version(parts -> use.accept(parts, table.apply(parts)));
  }

  private static Topology version(Consumer<Parts> body) {
    return Shop.version((topology, in) -> body.accept(new Parts(topology, in)));
  }

  private void send(String topic, String key, long value) {
    shop.send(topic, RecordBuffer.BY_KEY, key, LONGS.encode(value));
  }

  private void seed(Topology topology) {
    seed(topology, "old-sums-changelog");
  }

  private void seed(Topology topology, String topic) {
    shop.offline(
        offline ->
            new Seed(offline, TopologyPlan.of(topology), "sums")
                .from(Specs.of(Source.kafka(topic, TEXT, LONGS))));
  }

  private void expectRefused(Topology topology, String... reasons) {
    var ends = shop.ends();
    assertThatThrownBy(() -> shop.start(topology))
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(reasons);
    assertThat(shop.ends()).isEqualTo(ends);
  }
}
