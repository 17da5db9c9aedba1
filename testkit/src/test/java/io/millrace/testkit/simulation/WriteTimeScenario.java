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
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * All that goes by the wall clock, on records whose timestamps are when they were written. Whatever
 * holds their reading up, the results are those of a run that had kept up.
 */
final class WriteTimeScenario implements Scenario {

  private static final KeyedState<ValueState<Long>> COUNT =
      KeyedState.value("count", Codec.longs());

  /** It ends between two beats. */
  private final Duration life;

  WriteTimeScenario(Random random) {
    life =
        Duration.ofMillis(Script.BEAT_MILLIS * (1L + random.nextInt(10)) + Script.BEAT_MILLIS / 2);
  }

  private final class Silences implements Processor<String, Long, String> {
    @Override
    public void onRecord(String key, Long value, ProcessContext<String> context) {
      context.state(COUNT).set(context.state(COUNT).get().orElse(0L) + 1);
      context.setTimer(Timer.wallClock("silent", context.now().plus(life)));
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
    var in = topology.stream(Source.kafka("in", Codec.string(), Codec.longs()));
    in.count("lives").withTimeToLive(life).to(Sink.kafka("lives"));
    in.updateStateByKey(
            "updated", Codec.longs(), (more, count) -> Optional.of(count.orElse(0L) + more.size()))
        .withTimeToLive(life)
        .to(Sink.kafka("updated"));
    in.process("silences", Codec.string(), new Silences(), COUNT)
        .results()
        .to(Sink.kafka("silences"));
    var seen = KeyedState.value("seen", Codec.booleans()).withTimeToLive(life);
    Processor<String, Long, Long> starts =
        (key, value, context) -> {
          if (context.state(seen).get().isEmpty()) {
            context.emit(1L);
          }
          context.state(seen).set(true);
        };
    in.process("starts", Codec.longs(), starts, seen).results().to(Sink.kafka("starts"));
    // Between partitions, arrival decides which copy is the first.
    in.mapWithMetadata((key, value, about) -> StatelessScenario.place(about))
        .withValueCodec(Codec.string())
        .deduplicate(
            "unique", place -> place.substring(0, place.indexOf(':')), Codec.string(), life)
        .to(Sink.kafka("unique"));
    return topology.build();
  }

  @Override
  public Set<Fault> exempt() {
    return Set.of(Fault.CLOCK_JUMP);
  }

  @Override
  public Duration aftermath() {
    return life;
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      if (random.nextInt(8) == 0) {
        script.pause(random.nextInt((int) life.toMillis()));
      }
      script.send("in", script.anyKey(), 0L, Script.NOW);
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, List<Long>> times = new TreeMap<>();
    Map<List<?>, Long> passed = new HashMap<>();
    List<KeyValue<String, ?>> unique = new ArrayList<>();
    for (Outcome.Row<String, Long> row : outcome.<String, Long>sent("in")) {
      times.computeIfAbsent(row.key(), unused -> new ArrayList<>()).add(row.time());
      List<?> id = List.of(row.key(), row.partition());
      if (!passed.containsKey(id) || row.time() - passed.get(id) > life.toMillis()) {
        passed.put(id, row.time());
        unique.add(KeyValue.of(row.key(), row.partition() + ":" + row.offset()));
      }
    }
    Map<String, List<Long>> lives = new HashMap<>();
    List<KeyValue<String, ?>> silences = new ArrayList<>();
    List<KeyValue<String, ?>> starts = new ArrayList<>();
    times.forEach(
        (key, all) -> {
          long count = 0;
          for (int i = 0; i < all.size(); i++) {
            count++;
            long end = all.get(i) + life.toMillis();
            if (i == all.size() - 1 || all.get(i + 1) > end) {
              lives.computeIfAbsent(key, unused -> new ArrayList<>()).add(count);
              silences.add(KeyValue.of(key, count + " until " + end));
              starts.add(KeyValue.of(key, 1L));
              count = 0;
            }
          }
        });
    Outcome.expect("lives", lives, lives(outcome, "lives"));
    Outcome.expect("updated", lives, lives(outcome, "updated"));
    outcome.expectRecords("silences", silences);
    outcome.expectRecords("starts", starts);
    outcome.expectRecords("unique", unique);
  }

  @Override
  public Map<String, Object> results(Outcome outcome) {
    return Map.of(
        "lives",
        lives(outcome, "lives"),
        "updated",
        lives(outcome, "updated"),
        "silences",
        outcome.outputByKey("silences"),
        "starts",
        outcome.outputByKey("starts"));
  }

  /** For each key, the values that its tombstones follow. */
  private static Map<String, List<Long>> lives(Outcome outcome, String topic) {
    Map<String, List<Long>> lives = new HashMap<>();
    outcome
        .<String, Long>outputByKey(topic)
        .forEach(
            (key, values) -> {
              for (int i = 0; i < values.size(); i++) {
                if (values.get(i) == null) {
                  lives.computeIfAbsent(key, unused -> new ArrayList<>()).add(values.get(i - 1));
                }
              }
            });
    return lives;
  }
}
