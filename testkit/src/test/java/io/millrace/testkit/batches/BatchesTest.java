package io.millrace.testkit.batches;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Batches;
import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.operator.Pair;
import io.millrace.process.Batch;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchesTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Codec<String> TEXT = Codec.string();

  private final Topology.Builder topology = Topology.builder();
  private final EventStream<String, String> stream =
      topology.stream(Source.kafka("in", TEXT, TEXT));
  private final Batches<String, String> batches = stream.batches("seconds", SECOND);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void everyOperatorAgreesWithAPlainComputationThroughCrashes(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Duration interval = Duration.ofMinutes(10);
    BatchJob job = new BatchJob(random, interval, 1);
    Map<String, List<String>> sent = Map.of("left", new ArrayList<>(), "right", new ArrayList<>());
    var options = TestOptions.defaults().partitions(3).instances(1 + seed % 2).seed(seed);
    try (var driver = TestDriver.of(job.topology(), options)) {
      for (int i = 0; i < 70; i++) {
        String topic = random.nextInt(3) == 0 ? "right" : "left";
        String key = "k" + random.nextInt(5);
        long value = 1L + random.nextInt(4);
        driver.input(topic).partition(random.nextInt(3)).send(key, value);
        sent.get(topic).add(key + "=" + value);
        switch (random.nextInt(30)) {
          case 0 -> driver.crash();
          case 1 -> driver.loseLocalState();
          case 2, 3, 4, 5 -> driver.advanceClock(interval.multipliedBy(1 + random.nextInt(2)));
          default -> {}
        }
      }
      driver.advanceClock(interval.multipliedBy(BatchJob.AFTERMATH));
      job.check(sent::get, driver.<String, String>output("out").values());
    }
  }

  @Test
  void anEmptyBatchCountsZero() {
    batches.count("count").toStream().to(Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build(), TestOptions.defaults().instances(2))) {
      driver.advanceClock(SECOND);
      driver.input("in").send("a", "x").send(null, "y");
      driver.advanceClock(SECOND.multipliedBy(2));
      assertThat(driver.output("out").values()).containsExactly(0L, 2L, 0L);
    }
  }

  @Test
  void aStoredKeyWithoutValuesIsUpdatedWithAnEmptyList() {
    batches
        .updateStateByKey("calls", TEXT, (values, old) -> Optional.of(old.orElse("") + values))
        .toStream()
        .to(Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("a", "x").send("a", "y");
      driver.advanceClock(SECOND.multipliedBy(2));
      assertThat(driver.output("out").values()).containsExactly("[x, y]", "[x, y][]");
    }
  }

  @Test
  void aBatchThatFailsComesAgainWithTheSameIdAndRecords() {
    List<Batch<String, String>> calls = new ArrayList<>();
    batches.foreachBatch(
        "store",
        batch -> {
          if (!batch.records().isEmpty() && calls.add(batch) && calls.size() == 1) {
            throw new IllegalStateException("the database is down");
          }
        });
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send(null, "x");
      assertThatThrownBy(() -> driver.advanceClock(SECOND))
          .hasMessageContaining("foreachBatch 'store'");
      driver.restart();
      driver.run();
      assertThat(calls).hasSize(2).containsOnly(calls.get(0));
      assertThat(calls.get(0).records()).containsExactly(KeyValue.of(null, "x"));
    }
  }

  @Test
  void aBatchThatIsOpenWhenARunEndsIsFinishedByTheNext() {
    batches.reduceByKey("joined", String::concat).toStream().to(Sink.kafka("out"));
    var options = TestOptions.defaults().config(c -> c.withTrigger(Trigger.availableNow()));
    try (var driver = TestDriver.of(topology.build(), options)) {
      driver.stop();
      driver.input("in").send("a", "x").send("a", "x");
      driver.restart();
      assertThat(driver.output("out").values()).isEmpty();
      driver.advanceClock(SECOND);
      driver.restart();
      assertThat(driver.output("out").values()).containsExactly("xx");
    }
  }

  @Test
  void noBatchIsSeenBeforeItsRecordsAreCommitted() {
    List<Batch<String, String>> calls = new ArrayList<>();
    batches.foreachBatch("store", calls::add);
    var options =
        TestOptions.defaults()
            .config(c -> c.withTrigger(Trigger.continuous(Duration.ofMinutes(1))));
    try (var driver = TestDriver.of(topology.build(), options)) {
      driver.input("in").send("a", "x");
      driver.advanceClock(SECOND.multipliedBy(5));
      assertThat(calls).isEmpty();
      driver.advanceClock(Duration.ofMinutes(1));
      assertThat(calls).flatMap(Batch::records).containsExactly(KeyValue.of("a", "x"));
    }
  }

  @Test
  void printShowsTenRecords() {
    batches.print("shown");
    PrintStream before = System.out;
    var printed = new ByteArrayOutputStream();
    try (var driver = TestDriver.of(topology.build())) {
      System.setOut(new PrintStream(printed, true, UTF_8));
      IntStream.range(0, 11).forEach(i -> driver.input("in").send("a", "x"));
      driver.advanceClock(SECOND);
      assertThat(printed.toString(UTF_8))
          .contains("shown at " + driver.now() + "\n" + "(a,x)\n".repeat(10) + "...\n");
    } finally {
      System.setOut(before);
    }
  }

  @Test
  void pairsAreStoredAsRecorded() {
    var codec = Pair.codec(TEXT, TEXT);
    assertThat(codec.encode(new Pair<>("a", null))).asHexString().isEqualTo("01026100");
    assertThat(codec.decode(HexFormat.of().parseHex("01000262"))).isEqualTo(new Pair<>(null, "b"));
  }

  @Test
  void lengthsThatDoNotFitAreRefused() {
    assertThatThrownBy(() -> stream.batches("never", Duration.ZERO))
        .hasMessageContaining("batches 'never'");
    assertThatThrownBy(() -> batches.window("odd", Duration.ofMillis(1500), SECOND))
        .hasMessageContaining("multiples of the interval");
    batches
        .union(stream.batches("minutes", Duration.ofMinutes(1)))
        .toStream()
        .to(Sink.kafka("out"));
    assertThatThrownBy(topology::build).hasMessageContaining("1000 ms and of 60000 ms");
  }
}
