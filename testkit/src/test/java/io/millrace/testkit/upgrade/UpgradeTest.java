package io.millrace.testkit.upgrade;

import static io.millrace.testkit.upgrade.Shop.sums;
import static io.millrace.testkit.upgrade.Shop.version;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.EventStream;
import io.millrace.KeyOf;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.engine.ClusterSetup;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Resize;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.Gate;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.testkit.connect.Destination;
import io.millrace.testkit.connect.Folder;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class UpgradeTest {
  record Total(long cents, String currency) {}

  private static final Codec<Total> TOTALS =
      Codec.json(Total.class).convertedFrom(Codec.longs(), cents -> new Total(cents, "EUR"));

  private final Shop shop = new Shop();

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of(
            sums(),
            version((t, in) -> in.to(Sink.kafka("out"))),
            "'sums' is gone.*dropState\\(\"sums\"\\)"),
        Arguments.of(
            sums(),
            version((t, in) -> in.count("sums")),
            "was reduce, and is now count.*convertedFrom"),
        Arguments.of(
            sums(),
            version((t, in) -> in.keyBy(n -> n, Codec.longs()).reduce("sums", Long::sum)),
            "had the keys \\[string].*new name"),
        Arguments.of(
            sums(),
            version(
                (t, in) ->
                    in.mapValues(n -> 1.0 * n)
                        .withValueCodec(Codec.doubles())
                        .reduce("sums", Double::sum)),
            "read it as \\[double].*convertedFrom"),
        Arguments.of(
            sums(),
            totals(Codec.json(Total.class).convertedFrom(Codec.ints(), n -> new Total(n, ""))),
            "was reduce, and is now updateStateByKey"),
        Arguments.of(
            version((t, in) -> in.keyBy(Long::intValue, Codec.ints()).count("sums")),
            version((t, in) -> in.keyBy(Object::hashCode, Codec.ints()).count("sums")),
            "keyed by intValue.*keyed by hashCode"),
        Arguments.of(windowed(1), windowed(2), "'sums' was windowed reduce.*new name"),
        Arguments.of(totals(TOTALS), totals(Codec.json(Total.class)), "read it as \\[json]"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void anUnsafeChangeIsRefusedAlikeOfflineAndAtStart(
      Topology before, Topology after, String reason) {
    shop.run(before);
    var ends = shop.ends();
    assertThatThrownBy(() -> after.checkUpgradeFrom(before.manifest()))
        .hasMessageFindingMatch(reason);
    assertThatThrownBy(() -> shop.start(after))
        .isInstanceOf(MillraceException.class)
        .hasMessageFindingMatch(reason);
    assertThat(shop.ends()).isEqualTo(ends);
    shop.run(before);
  }

  @Test
  void anotherFieldAsTheKeyIsRefused() {
    record Order(String customer, String region) {}
    Codec<String> text = Codec.string();
    List<BiConsumer<EventStream<String, Order>, KeyOf<Order, String>>> uses =
        List.of(
            (orders, key) -> orders.keyBy(key, text).filter((k, v) -> true).count("it"),
            (orders, key) -> orders.toTable("rows").groupBy(key, text).count("it"),
            (orders, key) ->
                orders
                    .batches("each", Duration.ofHours(1))
                    .keyBy(key, text)
                    .reduceByKey("it", (a, b) -> a));
    for (var use : uses) {
      Function<KeyOf<Order, String>, Topology> by =
          key ->
              version(
                  (t, in) ->
                      use.accept(
                          in.mapValues(n -> new Order("ann", "north"))
                              .withValueCodec(Codec.json(Order.class)),
                          key));
      shop.run(by.apply(Order::customer));
      assertThatThrownBy(() -> shop.start(by.apply(Order::region)))
          .hasMessageContaining("'it' was keyed by customer(), and is now keyed by region()");

      // The way on for a method that has only been renamed.
      shop.run(by.apply(order -> order.region()));
      shop.run(by.apply(Order::region));
      shop.offline(Offline::reset);
    }
  }

  @Test
  void statelessCodeMayChange() {
    shop.send("a", 1);
    shop.run(sums());
    Topology tenfold =
        version(
            (t, in) ->
                in.mapValues(n -> 10 * n)
                    .withValueCodec(Codec.longs())
                    .reduce("sums", Long::sum)
                    .to(Sink.kafka("out")));
    assertThat(tenfold.checkUpgradeFrom(sums().manifest())).isEmpty();
    shop.send("a", 2);
    shop.run(tenfold);
    assertThat(shop.out()).isEqualTo(Map.of("a", 21L));
  }

  @Test
  void anAddedOperatorCanBeRolledBackAndComeAgain() {
    Topology both =
        version(
            (t, in) -> {
              in.reduce("sums", Long::sum).to(Sink.kafka("out"));
              in.keyBy(n -> "records", Codec.string()).count("count").to(Sink.kafka("out"));
            });
    assertThat(both.checkUpgradeFrom(sums().manifest()))
        .containsExactly("'count' is new, and starts empty");
    for (Topology topology : List.of(sums(), both, sums(), both)) {
      shop.send("a", 5);
      shop.run(topology);
    }
    assertThat(shop.out()).isEqualTo(Map.of("a", 20L, "records", 2L));
  }

  @Test
  void anOlderInstanceTakesOverWhenTheNewerOneLeaves() {

    shop.start(sums()).settle();
    shop.send("a", 1);
    shop.start(
            version(
                (t, in) -> {
                  in.reduce("sums", Long::sum).to(Sink.kafka("out"));
                  in.count("count");
                }))
        .settle()
        .stopNewest();
    shop.send("a", 2);
    assertThat(shop.settle().out()).isEqualTo(Map.of("a", 3L));
  }

  @Test
  void aConversionKeepsStateAndNeverShowsInATopic() {
    shop.send("a", 1);
    shop.send("cold", 7);
    shop.run(sums());
    shop.send("a", 2);
    shop.run(totals(TOTALS));
    assertThatThrownBy(() -> shop.start(sums()))
        .hasMessageContaining("'sums' was updateStateByKey");

    // JSON to JSON, which the bytes alone could not tell apart.
    shop.send("a", 4);
    shop.send("cold", 1);
    Codec<Total> dollars =
        Codec.json(Total.class).convertedFrom(TOTALS, old -> new Total(2 * old.cents(), "USD"));
    shop.run(totals(dollars));
    shop.send("a", 1);
    shop.run(totals(dollars));
    assertThat(shop.out(Codec.string()))
        .isEqualTo(
            Map.of(
                "a",
                "{\"cents\":11,\"currency\":\"USD\"}",
                "cold",
                "{\"cents\":15,\"currency\":\"USD\"}"));
  }

  @Test
  void openWindowsAreConvertedAndTheirResultsAreInTheNewFormat() {
    shop.send("a", 3);
    shop.run(windowed(1));
    Codec<Double> halves = Codec.doubles().convertedFrom(Codec.longs(), n -> n / 2.0);
    Topology converted =
        version(
            (t, in) ->
                in.mapValues(n -> n / 2.0)
                    .withValueCodec(halves)
                    .window(Windows.tumbling(Duration.ofMinutes(1)))
                    .reduce("sums", Double::sum)
                    .toStream(OutputMode.APPEND)
                    .to(Sink.kafka("out")));
    shop.send("a", 4);
    shop.clock.advance(120_000);
    IntStream.range(0, 3)
        .forEach(partition -> shop.send("in", partition, "later", Codec.longs().encode(0L)));
    shop.run(converted);
    assertThat(shop.out(WindowResult.codec(Codec.doubles())).get("a").value()).isEqualTo(3.5);
  }

  @Test
  void aConvertingCodecOnASourceReadsTheTopicInTheNewFormat() {
    Codec<Long> cents = Codec.longs().convertedFrom(Codec.longs(), euros -> 100 * euros);
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), cents))
        .keyByWithKey((key, n) -> "all", Codec.string())
        .updateStateByKey(
            "sums",
            cents,
            (more, sum) -> Optional.of(more.stream().reduce(sum.orElse(0L), Long::sum)))
        .to(Sink.kafka("out"));
    Topology built = topology.build();
    shop.start(built).start(built).settle();
    IntStream.range(0, 20).forEach(i -> shop.send("k" + i, 1));
    assertThat(shop.settle().out()).isEqualTo(Map.of("all", 20L));
  }

  @Test
  void anExchangeIsDrainedBeforeItIsDropped() {
    Topology before =
        version(
            (t, in) ->
                in.keyBy(n -> "n" + n, Codec.string()).toTable("stage").to(Sink.kafka("out")));
    Topology after =
        version(
            (t, in) -> {
              t.dropState("stage");
              in.to(Sink.kafka("out"));
            });
    shop.start(before).start(before).settle();
    List<Partition> exchange =
        IntStream.range(0, 3).mapToObj(task -> new Partition("shop-stage-exchange", task)).toList();
    exchange.forEach(partition -> shop.cluster.setHeldBack(partition, true));
    IntStream.range(0, 30).forEach(i -> shop.send("k" + i, i));
    shop.settle().stop();
    exchange.forEach(partition -> shop.cluster.setHeldBack(partition, false));
    assertThat(shop.out()).hasSizeLessThan(30);

    assertThatThrownBy(() -> shop.start(after))
        .hasMessageContainingAll("[stage]", "Maintenance.drain");
    shop.send("unread", 99);
    shop.offline(offline -> offline.drain(TopologyPlan.of(before)));
    assertThat(shop.out()).hasSize(30);
    shop.run(after);
    assertThat(shop.out()).hasSize(31).containsEntry("unread", 99L);

    shop.offline(offline -> offline.cleanUp(TopologyPlan.of(after)));
    assertThat(shop.log.topics())
        .containsExactlyInAnyOrder("in", "out", "shop-meta", "shop-progress", "shop-dead-letters");
    shop.run(version((t, in) -> in.count("stage")));
  }

  @Test
  void aSinkPublishesAllBeforeALiveUpgradeDropsIt() {
    Destination<String, Long> files = Destination.publishing(Duration.ofHours(1));
    Topology before = version((t, in) -> in.to(Sink.into("files", files)));
    Topology after =
        version(
            (t, in) -> {
              t.dropState("files");
              in.to(Sink.kafka("out"));
            });
    shop.start(before).start(before).workForFiveSeconds();
    IntStream.range(0, 30).forEach(i -> shop.send("k" + i, i));
    shop.workForFiveSeconds();
    assertThat(files.values()).isEmpty();
    shop.start(after).workForFiveSeconds().send("later", 99);
    assertThat(shop.workForFiveSeconds().out()).isEqualTo(Map.of("later", 99L));
    assertThat(files.values()).hasSize(30).doesNotHaveDuplicates();
    assertThat(files.openWriters).hasValue(0);
  }

  @Test
  void aSinkAndASourceKeepEveryRowThroughAResize() {
    Folder folder = new Folder(Folder.Kind.WATCHED);
    Destination<String, Long> files = Destination.publishing(Duration.ofSeconds(30));
    var builder = Topology.builder();
    builder.stream(Source.from("lines", folder)).to(Sink.into("files", files));
    Topology topology = builder.build();
    IntStream.range(0, 9).forEach(i -> folder.put("f" + i, "k," + i));
    shop.config = shop.config.withWidth(2);
    shop.start(topology).workForFiveSeconds().stop();
    shop.offline(offline -> offline.drain(TopologyPlan.of(topology)));
    shop.offline(offline -> new Resize(offline, TopologyPlan.of(topology)).to(3));
    shop.config = shop.config.withWidth(3);
    folder.put("new", "k,9");
    shop.start(topology).workForFiveSeconds().clock.advance(25_000);
    shop.workForFiveSeconds();
    assertThat(files.values()).hasSize(10).doesNotHaveDuplicates();
  }

  @Test
  void mistakenDeclarationsShowAtBuild() {
    assertThatThrownBy(
            () ->
                version(
                    (t, in) -> {
                      t.dropState("sums");
                      in.withKeyCodec(Codec.string().convertedFrom(Codec.longs(), String::valueOf))
                          .count("sums");
                    }))
        .hasMessageContainingAll("also named in dropState", "keys cannot be converted");
  }

  @Test
  void whatIsNoManifestIsRefused() {
    for (String text :
        List.of(
            "",
            "null",
            "[]",
            "{}",
            "{\"version\":2,\"operators\":{}}",
            "{\"version\":1,\"operators\":{\"a\":{}}}",
            "{\"version\":1,\"operators\":{\"a\":null}}")) {
      assertThatThrownBy(() -> sums().checkUpgradeFrom(text)).hasMessageContaining("no manifest");
    }
  }

  @Test
  void storedBytesDoNotChange() throws IOException {
    var topology = Topology.builder();
    var sums =
        topology.stream(Source.kafka("in", Codec.string(), Codec.longs()).startAt(StartAt.latest()))
            .reduce("sums", Long::sum);
    sums.to(Sink.kafka("out"));
    Topology built = topology.build();
    shop.config = shop.config.withWidth(1);
    shop.run(built);
    shop.offline(offline -> new Resize(offline, TopologyPlan.of(built)).to(2));
    shop.config = shop.config.withWidth(2);
    shop.run(version((t, in) -> t.dropState("sums")));
    StringBuilder bytes = new StringBuilder();
    for (LogRecord record : shop.log.readAll(new Partition("shop-meta", 0))) {
      bytes
          .append(new String(record.key(), UTF_8))
          .append(' ')
          .append(new String(record.value(), UTF_8))
          .append('\n');
    }
    bytes
        .append(built.manifest())
        .append(HexFormat.of().formatHex(TOTALS.encode(new Total(1, ""))))
        .append('\n');
    try (InputStream golden = getClass().getResourceAsStream("formats.txt")) {
      assertThat(bytes.toString()).isEqualTo(new String(golden.readAllBytes(), UTF_8));
    }
  }

  private static Topology windowed(int minutes) {
    return version(
        (t, in) ->
            in.window(Windows.tumbling(Duration.ofMinutes(minutes)))
                .reduce("sums", Long::sum)
                .toStream(OutputMode.APPEND));
  }

  private static Topology totals(Codec<Total> codec) {
    return version(
        (t, in) ->
            in.updateStateByKey(
                    "sums",
                    codec,
                    (more, before) -> {
                      Total total = before.orElse(new Total(0, "EUR"));
                      return Optional.of(
                          new Total(
                              more.stream().reduce(total.cents(), Long::sum), total.currency()));
                    })
                .to(Sink.kafka("out")));
  }

  @Test
  void aWorkerThatHasLostItsTasksUnawaresCannotActivateItsManifest() {
    shop.run(sums());
    Gate older = gate(sums());
    Gate newer = gate(totals(TOTALS));
    Gate.View claimed = newer.look(true, -1);
    assertThat(claimed.verdict()).isEqualTo(Gate.Verdict.REJOIN);

    // The newer is given tasks and stalls, and the group gives them to the older.
    assertThat(older.look(true, -1).verdict()).isEqualTo(Gate.Verdict.RUN);
    Gate.View claimedAgain = newer.look(true, claimed.turn());
    assertThat(claimedAgain.verdict()).isEqualTo(Gate.Verdict.REJOIN);

    assertThat(newer.look(true, claimedAgain.turn()).verdict()).isEqualTo(Gate.Verdict.RUN);

    assertThat(older.look(false, -1).revision()).isZero();
    assertThatThrownBy(() -> older.look(true, -1)).hasMessageContaining("can no longer run");
  }

  private Gate gate(Topology topology) {
    return new Gate(
        ClusterSetup.deploy(TopologyPlan.of(topology), shop.config, Tuning.DEFAULT, shop.log),
        shop.log);
  }
}
