package io.millrace.testkit.upgrade;

import static io.millrace.testkit.upgrade.Shop.version;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Partition;
import io.millrace.process.KeyedState;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Changes to classes whose JSON is stored. */
class JsonChangesTest {
  record Total(Long cents, String note) {}

  record Renamed(Long amount, String note) {}

  record Swapped(String note, Long cents) {}

  record Fewer(Long cents) {}

  record More(Long cents, String note, Long count) {}

  record Primitive(Long cents, String note, long count) {}

  record Unboxed(long cents, String note) {}

  record Timed(Instant cents, String note) {}

  record Fraction(Double cents, String note) {}

  record Annotated(@JsonProperty("cents") Long amount, String note) {}

  record Aliased(@JsonAlias("cents") Long amount, String note) {}

  record Computed(Long cents, String note) {
    public boolean isEmpty() {
      return cents == 0;
    }
  }

  record Nested(Map<String, List<Total>> parts, List<Nested> children) {}

  record NestedRenamed(Map<String, List<Renamed>> parts, List<NestedRenamed> children) {}

  enum Size {
    SMALL,
    LARGE
  }

  enum OtherSize {
    SMALL,
    BIG
  }

  enum MoreSizes {
    HUGE,
    SMALL,
    LARGE
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
  sealed interface Payment {
    record Card(String number) implements Payment {}
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
  sealed interface OtherPayment {
    record Card(String digits) implements OtherPayment {}
  }

  public static final class Bean {
    private Long cents;

    public Long getCents() {
      return cents;
    }
  }

  public static final class RenamedBean {
    public Long amount;
  }

  private static final String RENAME = "the field 'cents' is gone and 'amount' is new";

  private final Shop shop = new Shop();

  static Stream<Arguments> misreadValues() {
    return Stream.of(
        Arguments.of(Total.class, Renamed.class, RENAME),
        Arguments.of(Bean.class, RenamedBean.class, RENAME),
        Arguments.of(Total.class, Primitive.class, "'count' is a primitive now"),
        Arguments.of(Total.class, Unboxed.class, "'cents' is a primitive now"),
        Arguments.of(Total.class, Timed.class, "'cents' has changed from whole number to Instant"),
        Arguments.of(Fraction.class, Total.class, "to whole number"),
        Arguments.of(Nested.class, NestedRenamed.class, "'parts.cents' is gone"),
        Arguments.of(Size.class, OtherSize.class, "the constant 'LARGE' is gone"),
        Arguments.of(Payment.class, OtherPayment.class, "'Card.number' is gone"));
  }

  @ParameterizedTest
  @MethodSource("misreadValues")
  void aChangeThatWouldMisreadStateIsRefused(Class<?> before, Class<?> after, String cause) {
    expectRefused(storing(Codec.json(before)), storing(Codec.json(after)), cause);
  }

  @Test
  void otherChangesRollOut() {
    shop.run(storing(Codec.json(Total.class)));
    Stream.of(
            Swapped.class, Annotated.class, Computed.class, More.class, Fewer.class, Fraction.class)
        .forEach(type -> shop.start(storing(Codec.json(type))).settle());
    assertThat(keyed(MoreSizes.class).checkUpgradeFrom(keyed(Size.class).manifest())).isEmpty();
    assertThat(keyed(Annotated.class).checkUpgradeFrom(keyed(Total.class).manifest())).isEmpty();
  }

  @Test
  void aTypeThatHoldsItselfHasAManifest() {
    record Tree(List<Tree> children, Map<String, Tree> byName) {}
    Topology topology = storing(Codec.json(Tree.class));
    shop.run(topology);
    assertThat(topology.checkUpgradeFrom(topology.manifest())).isEmpty();
  }

  @Test
  void aChangeIsHeldToTheLatestVersionAndNotToTheFirst() {
    shop.run(storing(Codec.json(Fewer.class)));
    expectRefused(storing(Codec.json(Total.class)), storing(Codec.json(Timed.class)), "Instant");
    shop.run(storing(Codec.json(More.class)));
    assertThatThrownBy(() -> shop.start(storing(Codec.json(Primitive.class))))
        .hasMessageContaining("'count' is a primitive now");
  }

  @Test
  void everyPlaceThatStoresJsonIsChecked() {
    List<BiConsumer<EventStream<String, Object>, Codec<Object>>> places =
        List.of(
            (in, json) -> in.reduce("it", (a, b) -> a),
            (in, json) -> in.ordered("it"),
            (in, json) -> {
              var batches = in.batches("each", Duration.ofMinutes(1));
              batches.join("it", batches, (a, b) -> a);
            },
            (in, json) -> in.toTable("rows").keepRows("it"),
            (in, json) ->
                in.aggregate("it", Aggregators.top(2, Comparator.comparing(String::valueOf), json)),
            (in, json) ->
                in.aggregate(
                    "it",
                    Aggregators.combine(
                        Aggregator.count(), Aggregator.reducing(json, (a, b) -> a), (n, a) -> n)),
            (in, json) ->
                in.mapValues(Optional::of)
                    .withValueCodec(json.optional())
                    .reduce("it", (a, b) -> a),
            (in, json) ->
                in.window(Windows.tumbling(Duration.ofMinutes(1)))
                    .reduce("it", (a, b) -> a)
                    .toStream(OutputMode.APPEND),
            (in, json) -> in.process("it", json, (k, v, c) -> {}, KeyedState.list("all", json)));
    for (var place : places) {
      assertThatThrownBy(
              () ->
                  using(Renamed.class, place)
                      .checkUpgradeFrom(using(Total.class, place).manifest()))
          .hasMessageContaining("'it' would misread its stored JSON: " + RENAME);
    }
  }

  @Test
  void anyChangeToTheFieldsOfAKeyIsRefused() {
    for (Class<?> after :
        List.of(Renamed.class, Aliased.class, More.class, Fewer.class, Swapped.class)) {
      expectRefused(keyed(Total.class), keyed(after), "the fields were [cents, note]");
    }
    expectRefused(keyed(Total.class), keyed(Fraction.class), "to floating-point number");

    List<BiConsumer<EventStream<String, Object>, Codec<Object>>> places =
        List.of(
            (in, json) -> in.deduplicate("it", id -> id, json, Duration.ofDays(1)),
            (in, json) -> in.toTable("rows").groupBy(row -> row, json).count("it"),
            (in, json) ->
                in.process(
                    "it",
                    json,
                    (k, v, c) -> {},
                    KeyedState.value("a", Codec.longs()),
                    KeyedState.map("b", Codec.longs(), Codec.longs()),
                    KeyedState.map("c", json, Codec.longs())));
    for (var place : places) {
      assertThatThrownBy(
              () -> using(More.class, place).checkUpgradeFrom(using(Total.class, place).manifest()))
          .hasMessageContaining("'it' would not find its stored keys");
    }
  }

  @Test
  void aConversionKeepsARenamedFieldIfItReadsTheOldOne() {
    Codec<Total> totals = Codec.json(Total.class);
    shop.send("a", 1);
    shop.run(sums(totals, n -> new Total(n, ""), Total::cents));

    Codec<Renamed> renamed = Codec.json(Renamed.class);
    Function<Codec<Renamed>, Topology> next =
        codec -> sums(codec, n -> new Renamed(n, ""), Renamed::amount);
    assertThatThrownBy(() -> shop.start(next.apply(renamed.convertedFrom(renamed, same -> same))))
        .hasMessageContaining(RENAME);
    shop.send("a", 2);
    shop.run(next.apply(renamed.convertedFrom(totals, old -> new Renamed(old.cents(), ""))));
    assertThat(shop.out()).isEqualTo(Map.of("a", 3L));
  }

  @Test
  void anAliasKeepsARenamedFieldOnceTheVersionThatLacksItHasStopped() {
    Topology before = sums(Codec.json(Total.class), n -> new Total(n, ""), Total::cents);
    Topology after = sums(Codec.json(Aliased.class), n -> new Aliased(n, ""), Aliased::amount);
    shop.send("a", 1);
    shop.start(before).settle();
    assertThatThrownBy(() -> shop.start(after)).hasMessageContaining("Stop all instances first");

    shop.stop();
    shop.send("a", 2);
    shop.start(after).start(after).settle();
    assertThat(shop.out()).isEqualTo(Map.of("a", 3L));
    assertThatThrownBy(() -> shop.start(before)).hasMessageContaining("'amount' is gone");
  }

  @Test
  void recordsOnTheirWayAreDrainedBeforeTheirFieldIsRenamed() {
    Topology before = passing(Codec.json(Total.class), n -> new Total(n, ""), Total::cents);
    Topology after = passing(Codec.json(Renamed.class), n -> new Renamed(n, ""), Renamed::amount);
    shop.start(before).start(before).settle();
    List<Partition> exchange =
        IntStream.range(0, 3).mapToObj(task -> new Partition("shop-it-exchange", task)).toList();
    exchange.forEach(partition -> shop.cluster.setHeldBack(partition, true));
    IntStream.range(0, 30).forEach(i -> shop.send("k" + i, 1));
    shop.settle();
    assertThatThrownBy(() -> shop.start(after)).hasMessageContaining("Stop all instances first");

    shop.stop();
    exchange.forEach(partition -> shop.cluster.setHeldBack(partition, false));
    assertThatThrownBy(() -> shop.start(after)).hasMessageContaining("Maintenance.drain");
    shop.offline(offline -> offline.drain(TopologyPlan.of(before)));
    shop.send("k", 1);
    shop.run(after);
    assertThat(shop.out()).isEqualTo(Map.of("all", 31L));
  }

  @Test
  void aFieldOfRecordsThatMayWaitForWriteTimeIsNotRenamed() {
    Function<Class<?>, Topology> deduplicating =
        type ->
            using(
                type,
                (in, json) ->
                    in.deduplicate("it", Object::toString, Codec.string(), Duration.ofSeconds(5)));

    expectRefused(deduplicating.apply(Total.class), deduplicating.apply(Renamed.class), RENAME);
  }

  private void expectRefused(Topology before, Topology after, String cause) {
    shop.run(before);
    var ends = shop.ends();
    assertThatThrownBy(() -> shop.start(after)).hasMessageContainingAll(cause, "dropState");
    assertThatThrownBy(() -> after.checkUpgradeFrom(before.manifest())).hasMessageContaining(cause);
    assertThat(shop.ends()).isEqualTo(ends);
  }

  private static <T> Topology storing(Codec<T> codec) {
    return version((t, in) -> in.updateStateByKey("it", codec, (more, state) -> state));
  }

  private static <T> Topology keyed(Class<T> type) {
    return version((t, in) -> in.keyBy(n -> type.cast(null), Codec.json(type)).count("it"));
  }

  @SuppressWarnings("unchecked")
  private static Topology using(
      Class<?> type, BiConsumer<EventStream<String, Object>, Codec<Object>> place) {
    Codec<Object> json = Codec.json((Class<Object>) type);
    return version(
        (t, in) -> place.accept(in.<Object>mapValues(n -> n).withValueCodec(json), json));
  }

  private static <T> Topology sums(Codec<T> codec, Function<Long, T> of, ToLongFunction<T> sum) {
    return version(
        (t, in) ->
            in.aggregate(
                    "it",
                    Aggregator.of(
                        codec,
                        () -> of.apply(0L),
                        (T old, Long n) -> of.apply(sum.applyAsLong(old) + n)))
                .mapValues(sum::applyAsLong)
                .to(Sink.kafka("out", Codec.string(), Codec.longs())));
  }

  private static <T> Topology passing(Codec<T> codec, Function<Long, T> of, ToLongFunction<T> n) {
    return version(
        (t, in) ->
            in.mapValues(of)
                .withValueCodec(codec)
                .keyBy(value -> "all", Codec.string())
                .aggregate(
                    "it",
                    Aggregator.of(
                        Codec.longs(), () -> 0L, (Long sum, T value) -> sum + n.applyAsLong(value)))
                .to(Sink.kafka("out")));
  }
}
