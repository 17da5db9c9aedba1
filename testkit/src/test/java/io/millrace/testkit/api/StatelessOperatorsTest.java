package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.NUMBERS;
import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.reading;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.Header;
import io.millrace.process.KeyValue;
import io.millrace.process.Metadata;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class StatelessOperatorsTest {
  private static final Sink<String, String> OUT = Sink.kafka("out", Codec.string(), Codec.string());

  @Test
  void eachOperatorDoesWhatItsNameSays() {
    assertThat(through(in -> in.filter((key, value) -> !key.equals("b"))))
        .containsExactly("a=x y", "c=");
    assertThat(through(in -> in.mapValues(value -> value + "!")))
        .containsExactly("a=x y!", "b=z!", "c=!");
    // With an overload for the key, a reference to an overloaded method would not compile.
    assertThat(through(in -> in.mapValues(String::valueOf)))
        .isEqualTo(through(in -> in.mapValues(value -> value)));
    assertThat(through(in -> in.mapValuesWithKey((key, value) -> key + value)))
        .containsExactly("a=ax y", "b=bz", "c=c");
    assertThat(through(in -> in.map((key, value) -> KeyValue.of(value, key))))
        .containsExactly("x y=a", "z=b", "=c");
    assertThat(through(in -> in.keyBy(value -> "" + value.length(), Codec.string())))
        .containsExactly("3=x y", "1=z", "0=");
    assertThat(through(in -> in.keyByWithKey((key, value) -> key + key, Codec.string())))
        .containsExactly("aa=x y", "bb=z", "cc=");
    assertThat(through(in -> in.flatMapValues(StatelessOperatorsTest::words)))
        .containsExactly("a=x", "a=y", "b=z");
    assertThat(
            through(
                in ->
                    in.flatMap(
                        (key, value) ->
                            words(value).stream().map(word -> KeyValue.of(word, key)).toList())))
        .containsExactly("x=a", "y=a", "z=b");
  }

  @Test
  void peekSeesEachRecordAndChangesNone() {
    List<String> seen = new ArrayList<>();
    assertThat(through(in -> in.peek((key, value) -> seen.add(key + "=" + value))))
        .containsExactly("a=x y", "b=z", "c=")
        .isEqualTo(seen);
  }

  @Test
  void aStreamMergedWithItselfHasEachRecordTwice() {
    assertThat(through(in -> in.merge(in)))
        .containsExactly("a=x y", "a=x y", "b=z", "b=z", "c=", "c=");
  }

  @Test
  void aMapperThatReturnsNullMakesATombstoneWhichOnlySomeOperatorsPassOn() {
    UnaryOperator<EventStream<String, String>> deleteB =
        in -> in.mapValuesWithKey((key, value) -> key.equals("b") ? null : key);
    assertThat(through(in -> deleteB.apply(in).mapValues(value -> value.concat("!"))))
        .containsExactly("a=a!", "b=null", "c=c!");
    assertThat(through(in -> deleteB.apply(in).filter((key, value) -> value == null)))
        .containsExactly("b=null");
    assertThat(through(in -> deleteB.apply(in).flatMapValues(value -> List.of(value))))
        .containsExactly("a=a", "c=c");
    assertThat(through(in -> deleteB.apply(in).keyBy(value -> value, Codec.string())))
        .containsExactly("a=a", "c=c");
  }

  @OnEveryLayout
  void branchingAsksOnceAndSendsEachRecordToOneSide(TestOptions layout) {
    var asked = new AtomicInteger();
    var topology =
        reading(
            NUMBERS,
            in -> {
              var bySign = in.branch((key, n) -> asked.incrementAndGet() > 0 && n < 0);
              var byParity = bySign.rest().branch((key, n) -> n % 2 == 0);
              bySign.matched().to(Sink.kafka("negative"));
              byParity.matched().to(Sink.kafka("even"));
              byParity.rest().reduce("sum", Long::sum).to(Sink.kafka("odd"));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      for (long n = -2; n <= 5; n++) {
        driver.input("in").partition((int) (n & 3)).send("k", n);
      }
      driver.output("negative").expectValues(-2L, -1L);
      driver.output("even").expectValues(0L, 2L, 4L);
      driver.output("odd").expectLatest(Map.of("k", 9L));
      assertThat(asked).hasValue(8);
    }
  }

  @OnEveryLayout
  void mergedStreamsMeetByKeyAlthoughTheirCodecsDiffer(TestOptions layout) {
    var topology = Topology.builder();
    var json = Codec.json(String.class);
    topology.stream(TEXT)
        .merge(topology.stream(Source.kafka("json", json, json)))
        .reduce("greatest", BinaryOperator.maxBy(Comparator.<String>naturalOrder()))
        .to(Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build(), layout)) {
      driver.input("in").send("a", "1").send("b", "4");
      driver.input("json").send("a", "2").send("b", "3");
      driver.output("out").expectLatest(Map.of("a", "2", "b", "4"));
    }
  }

  @OnEveryLayout
  void metadataCanBeReadAndHeadersReachTheSink(TestOptions layout) {
    Instant sent = Instant.parse("2024-05-01T12:00:00Z");
    List<Header> headers =
        List.of(Header.of("hop", "first"), new Header("flag", null), Header.of("hop", "last"));
    List<Metadata> seen = new ArrayList<>();
    var topology =
        reading(
            NUMBERS.eventTime(Instant::ofEpochSecond, Duration.ZERO),
            in ->
                in.flatMap((key, n) -> List.of(KeyValue.of("new", n)))
                    .mapWithMetadata(
                        (key, n, metadata) -> {
                          seen.add(metadata);
                          return metadata.header("hop").orElseThrow().text();
                        })
                    .to(OUT));
    try (var driver = TestDriver.of(topology, layout)) {
      var input = driver.input("in").partition(3).send("skipped", null);
      input
          .header(headers.get(0))
          .header(headers.get(1))
          .header(headers.get(2))
          .send("k", 7L, sent);

      driver.output("out").expectValues("last");
      assertThat(driver.output("out").records().get(0).headers()).isEqualTo(headers);
      var origin = new Metadata.Origin("in", 3, 1, sent);
      assertThat(seen)
          .containsExactly(new Metadata(Instant.ofEpochSecond(7), headers, Optional.of(origin)));
    }
  }

  @OnEveryLayout
  void anAggregateHasItsLatestRecordsTimeAndNoOrigin(TestOptions layout) {
    List<Metadata> seen = new ArrayList<>();
    var topology =
        reading(
            TEXT,
            in -> in.count("n").toStream().mapWithMetadata((key, n, about) -> seen.add(about)));
    try (var driver = TestDriver.of(topology, layout)) {
      driver
          .input("in")
          .partition(1)
          .header("h", "v")
          .send("k", "v", Instant.ofEpochSecond(5))
          .send("k", "v", Instant.ofEpochSecond(9));
      driver.run();
      assertThat(seen)
          .last()
          .isEqualTo(new Metadata(Instant.ofEpochSecond(9), List.of(), Optional.empty()));
    }
  }

  private static List<String> words(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split(" "));
  }

  private static List<String> through(UnaryOperator<EventStream<String, String>> stages) {
    var topology = reading(TEXT, in -> stages.apply(in).to(OUT));
    try (var driver = TestDriver.of(topology, TestOptions.defaults().partitions(1))) {
      driver.input("in").send("a", "x y").send("b", "z").send("c", "");
      return driver.output("out").records().stream()
          .map(record -> record.key() + "=" + record.value())
          .toList();
    }
  }
}
