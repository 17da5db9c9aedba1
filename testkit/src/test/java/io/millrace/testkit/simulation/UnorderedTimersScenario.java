package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * An inactivity timer in event time, without {@code ordered}. It fires before a record if that
 * record's partition had passed it by then, however the partitions are read.
 */
final class UnorderedTimersScenario implements Scenario {

  private static final KeyedState<ValueState<Long>> COUNT =
      KeyedState.value("count", Codec.longs());

  private final int gap;
  private final int delay;

  UnorderedTimersScenario(Random random) {
    gap = 1 + random.nextInt(2000);
    delay = random.nextInt(3) * 100;
  }

  private final class Visits implements Processor<String, Long, String> {
    @Override
    public void onRecord(String key, Long value, ProcessContext<String> context) {
      context.state(COUNT).set(context.state(COUNT).get().orElse(0L) + 1);
      context.setTimer(Timer.eventTime("end", context.eventTime().plusMillis(gap)));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<String> context) {
      context.emit(
          context.state(COUNT).get().orElseThrow() + " until " + timer.time().toEpochMilli());
      context.state(COUNT).clear();
    }
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var in =
        topology.stream(
            Source.kafka("in", Codec.string(), Codec.longs()).eventTime(Duration.ofMillis(delay)));
    // The partition is in the key, since between partitions there is no order.
    in.mapWithMetadata((key, value, about) -> (long) about.origin().orElseThrow().partition())
        .withValueCodec(Codec.longs())
        .keyByWithKey((key, partition) -> key + "/" + partition, Codec.string())
        .process("visits", Codec.string(), new Visits(), COUNT)
        .results()
        .ordered("on-time")
        .to(Sink.kafka("visits"));
    in.process("as-keyed", Codec.string(), new Visits(), COUNT)
        .results()
        .ordered("as-keyed-on-time")
        .to(Sink.kafka("as-keyed"));
    return topology.build();
  }

  /** They move a partition's watermark without a record. */
  @Override
  public Set<Fault> exempt() {
    return Set.of(Fault.IDLENESS, Fault.ADDED_PARTITIONS);
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), 0L, script.nextTime(100, Math.min(delay, gap - 1)));
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<Integer, Long> watermarks = new HashMap<>();
    Map<String, Long> timers = new HashMap<>();
    Map<String, Long> counts = new HashMap<>();
    List<KeyValue<String, ?>> visits = new ArrayList<>();
    for (Outcome.Row<String, Long> row : outcome.<String, Long>sent("in")) {
      String key = row.key() + "/" + row.partition();
      if (timers.containsKey(key) && timers.get(key) < watermarks.get(row.partition())) {
        visits.add(KeyValue.of(key, counts.remove(key) + " until " + timers.get(key)));
      }
      counts.merge(key, 1L, Long::sum);
      timers.put(key, row.time() + gap);
      watermarks.merge(row.partition(), row.time() - delay, Math::max);
    }
    counts.forEach(
        (key, count) -> visits.add(KeyValue.of(key, count + " until " + timers.get(key))));
    outcome.expectRecords("visits", visits);
    if (counts.size() == outcome.sent("in").stream().map(Outcome.Row::key).distinct().count()) {
      outcome.expectRecords(
          "as-keyed",
          visits.stream()
              .map(visit -> KeyValue.of(visit.key().split("/", -1)[0], visit.value()))
              .toList());
    }
  }

  @Override
  public Map<String, Object> results(Outcome outcome) {
    return Map.of("visits", outcome.outputByKey("visits"));
  }
}
