package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.reading;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.millrace.EventStream;
import io.millrace.GlobalTable;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A null value in a source that is read as a stream. Every function here would fail on one. */
class SourceDeletesTest {

  static List<Named<UnaryOperator<EventStream<String, String>>>> keyPreservingSteps() {
    return List.of(
        named("none", in -> in),
        named("filter", in -> in.filter((key, value) -> !value.isEmpty())),
        named("peek", in -> in.peek((key, value) -> requireNonNull(value))),
        named("mapValues", in -> in.mapValues(String::strip)),
        named("flatMapValues", in -> in.flatMapValues(List::of)),
        named(
            "a global table",
            in ->
                in.join(
                    GlobalTable.of(Map.of("a", 1, "b", 2)),
                    (key, value) -> key,
                    (value, row) -> value.strip())),
        named(
            "branch and merge",
            in -> {
              var parts = in.branch((key, value) -> value.equals("1"));
              return parts.matched().merge(parts.rest());
            }));
  }

  @ParameterizedTest
  @MethodSource("keyPreservingSteps")
  void itDeletesInTablesAndTopics(UnaryOperator<EventStream<String, String>> steps) {
    var topology =
        reading(
            TEXT,
            in -> {
              var after = steps.apply(in).withValueCodec(Codec.string());
              after.toTable("rows").to(Sink.kafka("rows"));
              after.to(Sink.kafka("copy"));
            });
    try (var driver =
        TestDriver.of(topology, TestOptions.defaults().instances(2).partitions("in", 3))) {
      driver.input("in").send("a", "1").send("b", "2").send("a", null);
      driver.output("rows").expectLatest(Map.of("b", "2"));
      assertThat(driver.output("copy").values()).containsExactlyInAnyOrder("1", "2", null);
      assertThat(driver.status().skippedNulls()).isZero();
    }
  }

  @Test
  void noFunctionGetsItAndNoAggregateCountsIt() {
    List<String> seen = new ArrayList<>();
    var topology =
        reading(
            TEXT,
            in -> {
              in.to(Sink.kafka("copy"));
              in.to(Sink.foreach((key, value) -> seen.add(value.strip())));
              in.to(Sink.kafka((key, value) -> value.strip()));
              in.count("counts").to(Sink.kafka("counts"));
            });
    try (var driver = TestDriver.of(topology)) {
      driver.input("in").send("a", "copy").send("a", null).send(null, null);
      driver.output("counts").expectLatest(Map.of("a", 1L));
      assertThat(seen).containsExactly("copy");
      assertThat(driver.status().skippedNulls())
          .as("one without a key deletes nothing")
          .isEqualTo(1);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }
}
