package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.SideOutput;
import io.millrace.process.Timer;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Processors with each kind of state and timer. */
final class CustomLogicScenario implements Scenario {
  private static final int DELAY = 300;

  /** Longer than any run, so that the clock's jumps change no answer. */
  private static final Duration AGES = Duration.ofDays(10_000);

  private static final KeyedState<ValueState<Long>> SUM = KeyedState.value("sum", Codec.longs());
  private static final KeyedState<ListState<Long>> ALL =
      KeyedState.list("all", Codec.longs()).withTimeToLive(AGES);
  private static final KeyedState<MapState<Long, Long>> LAST =
      KeyedState.map("last", Codec.longs(), Codec.longs()).withTimeToLive(AGES);
  private static final SideOutput<Long> STARTS = SideOutput.of("starts", Codec.longs());

  private final int gap;

  CustomLogicScenario(Random random) {
    gap = 1 + random.nextInt(random.nextBoolean() ? 200 : 20_000);
  }

  /** Tells of each burst of a key's records, once the gap has followed it. */
  private final class Bursts implements Processor<String, Long, String> {
    @Override
    public void onRecord(String key, Long value, ProcessContext<String> context) {
      if (context.state(ALL).size() == 0) {
        context.emit(STARTS, value);
      }
      context.state(SUM).set(context.state(SUM).get().orElse(0L) + value);
      context.state(ALL).add(value);
      context.state(LAST).put(value % 3, value);
      context.setTimer(Timer.eventTime("end", context.eventTime().plusMillis(gap)));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<String> context) {
      List<Long> all = new ArrayList<>();
      Map<Long, Long> last = new TreeMap<>();
      context.state(ALL).forEach(all::add);
      context.state(LAST).forEach(entry -> last.put(entry.key(), entry.value()));
      long sum = context.state(SUM).get().orElseThrow();
      context.emit(context.eventTime().toEpochMilli() + " " + sum + all + last);
      context.state(SUM).clear();
      context.state(ALL).clear();
      context.state(LAST).clear();
    }
  }

  /** Holds values back for a wall-clock timer, which is due before the run can end. */
  private static final class Gather implements Processor<String, Long, Long> {
    @Override
    public void onRecord(String key, Long value, ProcessContext<Long> context) {
      context.state(SUM).set(context.state(SUM).get().orElse(0L) + value);
      context.setTimer(Timer.wallClock("flush", Instant.EPOCH));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<Long> context) {
      context.emit(context.state(SUM).get().orElseThrow());
      context.state(SUM).clear();
    }
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var in =
        topology.stream(
            Source.kafka("in", Codec.string(), Codec.longs()).eventTime(Duration.ofMillis(DELAY)));
    var ordered = in.ordered("ordered");
    var bursts = ordered.process("bursts", Codec.string(), new Bursts(), SUM, ALL, LAST);
    bursts.results().ordered("on-time").to(Sink.kafka("bursts"));
    bursts.side(STARTS).to(Sink.kafka("starts"));
    in.process("gather", Codec.longs(), new Gather(), SUM)
        .results()
        .reduce("sums", Long::sum)
        .to(Sink.kafka("sums"));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), (long) random.nextInt(1000), script.nextTime(100, DELAY));
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, List<Outcome.Row<String, Long>>> byKey =
        outcome.<String, Long>sent("in").stream()
            .sorted(
                Comparator.<Outcome.Row<String, Long>>comparingLong(Outcome.Row::time)
                    .thenComparing(Outcome.Row::partition)
                    .thenComparing(Outcome.Row::offset))
            .collect(Collectors.groupingBy(Outcome.Row::key));
    List<KeyValue<String, ?>> bursts = new ArrayList<>();
    List<KeyValue<String, ?>> starts = new ArrayList<>();
    Map<String, Long> sums = new HashMap<>();
    byKey.forEach(
        (key, rows) -> {
          List<Long> burst = new ArrayList<>();
          for (int i = 0; i < rows.size(); i++) {
            Outcome.Row<String, Long> row = rows.get(i);
            sums.merge(key, row.value(), Long::sum);
            burst.add(row.value());
            if (i == rows.size() - 1 || rows.get(i + 1).time() > row.time() + gap) {
              starts.add(KeyValue.of(key, burst.get(0)));
              bursts.add(KeyValue.of(key, (row.time() + gap) + " " + describe(burst)));
              burst.clear();
            }
          }
        });
    outcome.expectRecords("bursts", bursts);
    outcome.expectRecords("starts", starts);
    outcome.expectLatest("sums", sums);
  }

  private static String describe(List<Long> burst) {
    Map<Long, Long> last = new TreeMap<>();
    burst.forEach(value -> last.put(value % 3, value));
    return burst.stream().mapToLong(value -> value).sum() + burst.toString() + last;
  }
}
