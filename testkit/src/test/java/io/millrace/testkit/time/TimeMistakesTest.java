package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.TENS;
import static io.millrace.testkit.time.Ticks.counts;
import static io.millrace.testkit.time.Ticks.print;
import static io.millrace.testkit.time.Ticks.send;
import static io.millrace.testkit.time.Ticks.source;
import static io.millrace.testkit.time.Ticks.topology;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.testkit.TestDriver;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What cannot work is refused before any record is read, with the operator and the fix. */
class TimeMistakesTest {
  private static final Source<String, Long> UNTIMED =
      Source.kafka("in", Codec.string(), Codec.longs());

  @Test
  void windowsThatWouldNeverCloseAreRefused() {
    Duration second = Duration.ofSeconds(1);
    for (Windows windows : List.of(TENS, Windows.sliding(second), Windows.session(second))) {
      for (OutputMode mode : List.of(OutputMode.APPEND, OutputMode.UPDATE)) {
        expectRefusal(
            () -> counts(UNTIMED, windows, mode),
            "'counts'",
            "eventTime(delay)",
            "OutputMode.COMPLETE");
      }
    }
  }

  @Test
  void appendNeedsEventTimeInEverySource() {
    var topology = Topology.builder();
    var both = topology.stream(UNTIMED).merge(topology.stream(source("timed", 0)));
    print(both.window(TENS).count("counts").toStream(OutputMode.APPEND));
    expectRefusal(topology::build, "'counts'", "each of its sources");
  }

  @Test
  void sessionsThatWaitForOrderNeedEventTimeInAnyMode() {
    Windows capped = Windows.session(Duration.ofSeconds(1)).withMaxLength(Duration.ofSeconds(5));
    expectRefusal(() -> counts(UNTIMED, capped, OutputMode.COMPLETE), "'counts'", "eventTime(...)");
  }

  @Test
  void orderingNeedsEventTime() {
    expectRefusal(
        () -> topology(UNTIMED, in -> in.ordered("sorted").to(Sink.kafka("out"))),
        "'sorted'",
        "eventTime(...)");
  }

  @Test
  void advanceWhenQuietNeedsEventTime() {
    expectRefusal(
        () -> counts(UNTIMED.advanceWhenQuiet(), TENS, OutputMode.COMPLETE),
        "advanceWhenQuiet()",
        "eventTime(...)");
  }

  @Test
  void aTableWithoutWindowsHasNoFinalRows() {
    expectRefusal(
        () ->
            topology(
                source(0),
                in -> in.count("totals").toStream(OutputMode.APPEND).to(Sink.kafka("out"))),
        "'totals'",
        "OutputMode.UPDATE");
  }

  @Test
  void oneAggregateHasOneMode() {
    expectRefusal(
        () ->
            topology(
                source(0),
                in -> {
                  var table = in.window(TENS).count("counts");
                  print(table.toStream(OutputMode.APPEND));
                  print(table.toStream(OutputMode.UPDATE));
                }),
        "'counts'",
        "two output modes");
  }

  @Test
  void aWindowedAggregateThatIsNeverEmittedIsAMistake() {
    expectRefusal(
        () -> topology(source(0), in -> in.window(TENS).count("counts")), "'counts'", "toStream(");
  }

  @Test
  void otherWindowsOrAnotherModeCannotTakeOverStoredState() {
    for (Topology changed :
        List.of(
            counts(source(0), Windows.tumbling(Duration.ofMillis(20))),
            counts(source(0), TENS, OutputMode.UPDATE))) {
      try (var driver = TestDriver.of(counts(source(0), TENS))) {
        send(driver, 0, "a", 1);
        driver.restart(changed);
        expectRefusal(driver::run, "counts", "tumbling PT0.01S, APPEND");
      }
    }
  }

  private static void expectRefusal(Runnable attempt, String... words) {
    assertThatThrownBy(attempt::run)
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(words);
  }
}
