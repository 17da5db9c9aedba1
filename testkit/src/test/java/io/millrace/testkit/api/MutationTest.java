package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.reading;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Table;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Aggregator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.type.TypeReference;

/** The cache holds objects, yet results are those of encoding at every write. */
class MutationTest {
  private static final Codec<List<String>> LISTS = Codec.json(new TypeReference<>() {});
  private static final Source<String, List<String>> LIST_SOURCE =
      Source.kafka("in", Codec.string(), LISTS);
  private static final Aggregator<String, List<String>, List<String>> COLLECT =
      Aggregator.of(LISTS, ArrayList::new, (list, value) -> addAll(list, List.of(value)));

  @OnEveryLayout
  void whatALaterOperatorKeptOfAnAccumulatorDoesNotChange(TestOptions layout) {
    List<List<String>> handedOut = new ArrayList<>();
    var topology =
        reading(
            TEXT,
            in ->
                in.aggregate("all", COLLECT)
                    .toStream()
                    .peek((key, list) -> handedOut.add(list))
                    .reduce("first", (first, later) -> first)
                    .to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      for (String value : List.of("a", "b", "c")) {
        driver.input("in").send("k", value);
        driver.output("out").expectLatest(Map.of("k", List.of("a")));
      }
      assertThat(handedOut).extracting(List::size).containsExactly(1, 2, 3);
    }
  }

  @OnEveryLayout
  void changingAResultDoesNotChangeTheState(TestOptions layout) {
    var topology =
        reading(
            TEXT,
            in -> {
              drain(in.aggregate("aggregate", COLLECT), "aggregate");
              drain(
                  in.updateStateByKey(
                      "update",
                      LISTS,
                      (values, state) ->
                          Optional.of(addAll(state.orElseGet(ArrayList::new), values))),
                  "update");
            });
    try (var driver = TestDriver.of(topology, layout)) {
      for (String value : List.of("a", "b", "c")) {
        driver.input("in").send("k", value);
        driver.restart();
        driver.input("in").send("k", value);
        driver.run();
      }
      driver.output("aggregate").expectLatest(Map.of("k", "aabbcc"));
      driver.output("update").expectLatest(Map.of("k", "aabbcc"));
    }
  }

  @OnEveryLayout
  void anOperatorAndTheOtherUsersOfItsInputDoNotSeeEachOthersChanges(TestOptions layout) {
    var topology =
        reading(
            LIST_SOURCE,
            in -> {
              in.reduce("reduce", MutationTest::addAll).to(Sink.kafka("reduce"));
              in.updateStateByKey(
                      "update",
                      LISTS,
                      (values, state) ->
                          Stream.concat(state.stream(), values.stream())
                              .reduce(MutationTest::addAll))
                  .to(Sink.kafka("update"));
              in.to(Sink.kafka("copy"));
              in.to(Sink.foreach((key, list) -> list.clear()));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      for (int p = 0; p < 4; p++) {
        driver.input("in").partition(p).send("k" + p, List.of("a")).send("k" + p, List.of("b"));
      }
      for (String topic : List.of("reduce", "update")) {
        assertThat(driver.output(topic).latest().values())
            .hasSize(4)
            .containsOnly(List.of("a", "b"));
      }
      assertThat(driver.output("copy").values())
          .hasSize(8)
          .containsOnly(List.of("a"), List.of("b"));
    }
  }

  @OnEveryLayout
  void keysDoNotShareAnInitialStateThatUserCodeShares(TestOptions layout) {
    List<String> shared = new ArrayList<>();
    Aggregator<String, List<String>, List<String>> fromShared =
        Aggregator.of(LISTS, () -> shared, (list, value) -> addAll(list, List.of(value)));
    var topology = reading(TEXT, in -> in.aggregate("all", fromShared).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      driver.input("in").send("a", "1").send("b", "2").send("a", "3");
      driver.output("out").expectLatest(Map.of("a", List.of("1", "3"), "b", List.of("2")));
    }
  }

  @OnEveryLayout
  void aMapperMayReuseOneBufferForKeysAndValues(TestOptions layout) {
    byte[] buffer = new byte[1];
    var topology =
        reading(
            TEXT,
            in -> {
              var bytes =
                  in.map(
                          (key, value) -> {
                            buffer[0] = (byte) value.charAt(0);
                            return KeyValue.of(buffer, buffer);
                          })
                      .withKeyCodec(Codec.bytes())
                      .withValueCodec(Codec.bytes());
              bytes.to(Sink.kafka("copy"));
              bytes.reduce("first", (first, later) -> first).to(Sink.kafka("first"));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      driver.input("in").send("k", "a").send("k", "b").send("k", "c");
      for (String topic : List.of("copy", "first")) {
        driver
            .output(topic, Codec.string(), Codec.string())
            .expectLatest(Map.of("a", "a", "b", "b", "c", "c"));
      }
    }
  }

  /** Writes each list as text, and then empties it. */
  private static void drain(Table<String, List<String>> lists, String topic) {
    lists
        .mapValues(list -> String.join("", list))
        .to(Sink.kafka(topic, Codec.string(), Codec.string()));
    lists.to(Sink.foreach((key, list) -> list.clear()));
  }

  private static List<String> addAll(List<String> list, List<String> more) {
    list.addAll(more);
    return list;
  }
}
