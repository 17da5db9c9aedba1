package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.BadRecordException;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class RowStepsTest {
  private static final Sink<String, String> OUT = Sink.kafka("out", Codec.string(), Codec.string());

  private final Topology.Builder topology = Topology.builder();
  private final Source<String, Long> source = Source.kafka("in", Codec.string(), Codec.longs());

  @Test
  void aChangeHasTheRowThatItReplacesAlsoAfterACrash() {
    topology
        .table("rows", source)
        .changes("changes")
        .mapValues(change -> change.before() + ">" + change.after())
        .to(OUT);
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("never there", null);
      driver.input("in").send("a", 5L);
      driver.run();
      driver.loseLocalState();
      driver.input("in").send("a", 7L);
      driver.input("in").send("a", null);

      assertThat(driver.output("out").values()).containsExactly("null>5", "5>7", "7>null");
    }
  }

  @Test
  void postponingMovesTimeOnlyForward() {
    topology.stream(source.eventTime(Duration.ZERO))
        .postpone(Instant::ofEpochMilli)
        .window(Windows.tumbling(Duration.ofMillis(10)))
        .count("counts")
        .toStream(OutputMode.APPEND)
        .mapValues(count -> count.start().toEpochMilli() + ":" + count.value())
        .to(OUT);
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("a", 35L, Instant.ofEpochMilli(11));
      driver.input("in").send("a", 2L, Instant.ofEpochMilli(12));
      driver.input("in").send("a", 31L, Instant.ofEpochMilli(25));
      driver.closeTime();

      driver.output("out").expectValues("10:1", "30:2");
    }
  }

  @Test
  void aRecordThatAFunctionTurnsAwayIsADeadLetter() {
    topology.stream(source)
        .mapValues(
            number -> {
              if (number < 0) {
                throw new BadRecordException("it is negative");
              }
              return number.toString();
            })
        .to(OUT);
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("a", -1L);
      driver.input("in").send("a", 1L);

      driver.output("out").expectValues("1");
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .containsExactly(BadRecord.FAILED);
    }
  }
}
