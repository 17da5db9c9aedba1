package io.millrace.testkit.custom;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyedState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.SideOutput;
import io.millrace.process.Timer;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A processor from "in" to "timers" with both kinds of timer, and a plain computation of what it
 * should give. Values are their own event times, and are regrouped, so that they cross an exchange.
 */
public final class TimerJob implements Processor<String, Long, String> {
  public static final Duration REPORT_DELAY = Duration.ofMillis(150);

  private static final Codec<String> TEXT = Codec.string();
  private static final long SPAN = 10;
  private static final KeyedState<MapState<Long, Long>> SUMS =
      KeyedState.map("sums", Codec.longs(), Codec.longs());
  private static final KeyedState<ValueState<Long>> SEEN = KeyedState.value("seen", Codec.longs());
  private static final SideOutput<String> REPORTS = SideOutput.of("reports", TEXT);

  private TimerJob() {}

  public static Topology addTo(Topology.Builder topology, String topicPrefix) {
    var processed =
        topology.stream(
                Source.kafka(topicPrefix + "in", TEXT, Codec.longs())
                    .eventTime(Instant::ofEpochMilli, Duration.ZERO))
            .keyBy(TimerJob::group, TEXT)
            .process("spans", TEXT, new TimerJob(), SUMS, SEEN);
    // Through a second exchange, which the end of a run must wait for too.
    processed
        .results()
        .keyBy(line -> "one", TEXT)
        .ordered("in-order")
        .to(Sink.kafka(topicPrefix + "timers"));
    processed.side(REPORTS).to(Sink.kafka(topicPrefix + "timers"));
    return topology.build();
  }

  @Override
  public void onRecord(String key, Long value, ProcessContext<String> context) {
    long end = endOf(value);
    context.state(SUMS).put(end, context.state(SUMS).get(end).orElse(0L) + value);
    context.state(SEEN).set(context.state(SEEN).get().orElse(0L) + 1);
    context.setTimer(Timer.eventTime("span " + end, Instant.ofEpochMilli(end)));
    context.setTimer(Timer.wallClock("report", context.now().plus(REPORT_DELAY)));
  }

  @Override
  public void onTimer(String key, Timer timer, ProcessContext<String> context) {
    if (timer.clock() == Timer.Clock.WALL_CLOCK) {
      context.emit(REPORTS, "seen " + key + " " + context.state(SEEN).get().orElseThrow());
    } else {
      long end = timer.time().toEpochMilli();
      context.emit("span " + key + " " + end + " " + context.state(SUMS).get(end).orElseThrow());
      context.state(SUMS).remove(end);
    }
  }

  /** Each span that ends before the watermark has been told of once, and no other. */
  public static void checkSpans(List<Long> sent, long watermark, List<String> out) {
    Map<String, Long> sums = new HashMap<>();
    sent.stream()
        .filter(value -> endOf(value) < watermark)
        .forEach(
            value -> sums.merge("span " + group(value) + " " + endOf(value), value, Long::sum));
    assertThat(lines("span", out))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            sums.entrySet().stream().map(sum -> sum.getKey() + " " + sum.getValue()).toList());
  }

  /** Each group's highest report counts all of its records once. */
  public static void checkReports(List<Long> sent, List<String> out) {
    Map<String, Long> highest = new HashMap<>();
    lines("seen", out)
        .map(line -> line.split(" ", -1))
        .forEach(words -> highest.merge(words[1], Long.valueOf(words[2]), Math::max));
    assertThat(highest)
        .isEqualTo(
            sent.stream().collect(Collectors.groupingBy(TimerJob::group, Collectors.counting())));
  }

  private static Stream<String> lines(String kind, List<String> out) {
    return out.stream().filter(line -> line.startsWith(kind));
  }

  private static String group(long value) {
    return "g" + value % 7;
  }

  private static long endOf(long time) {
    return time - time % SPAN + SPAN;
  }
}
