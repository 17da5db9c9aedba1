package io.millrace.testkit.custom;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestInput;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.TestOutput;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random commands give what plain collections give, through crashes and the passing of time. */
class ProcessModelTest {
  private static final Codec<String> TEXT = Codec.string();

  /** Times lie on half hours and the clock moves by hours, so a restart's seconds do not count. */
  private static final Duration LIFE = ofMinutes(150);

  private static final List<String> OPERATIONS =
      List.of(
          "set", "unset", "add", "add", "add", "pop", "put", "put", "put", "remove", "wipe",
          "event", "wall", "cancel", "show", "show");

  record Command(String operation, int number, long hour) {}

  private record Interpreter(
      KeyedState<ValueState<Integer>> value,
      KeyedState<ListState<Integer>> list,
      KeyedState<MapState<Integer, Long>> map,
      Instant start)
      implements Processor<String, Command, String> {
    @Override
    public void onRecord(String key, Command command, ProcessContext<String> context) {
      int number = command.number();
      String timer = "t" + number % 3;
      switch (command.operation()) {
        case "set" -> context.state(value).set(number);
        case "unset" -> context.state(value).clear();
        case "add" -> context.state(list).add(number);
        case "pop" -> context.emit("pop " + context.state(list).removeFirst().orElse(null));
        case "put" -> context.state(map).put(number, command.hour());
        case "remove" -> context.state(map).remove(number);
        case "wipe" -> {
          context.state(list).clear();
          context.state(map).clear();
        }
        case "event" ->
            context.setTimer(Timer.eventTime(timer, Instant.ofEpochMilli(due(command))));
        case "wall" ->
            context.setTimer(
                Timer.wallClock(timer, start.plus(ofHours(due(command))).plus(ofMinutes(30))));
        case "cancel" -> context.cancelTimer(timer);
        default -> {
          List<Integer> items = new ArrayList<>();
          Map<Integer, Long> entries = new LinkedHashMap<>();
          context.state(list).forEach(items::add);
          context.state(map).forEach(entry -> entries.put(entry.key(), entry.value()));
          long size = context.state(list).size();
          context.emit(
              Arrays.asList(
                      context.state(value).get().orElse(null),
                      items,
                      size == 0 ? null : context.state(list).get(number % size),
                      entries,
                      context.state(map).get(number).orElse(null))
                  .toString());
        }
      }
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<String> context) {
      context.emit("fired " + timer.name() + " " + timer.clock());
    }
  }

  private record Written<T>(T value, long hour) {}

  private static final class Model {
    final List<Written<Integer>> value = new ArrayList<>();
    final List<Written<Integer>> list = new ArrayList<>();
    final Map<Integer, Long> map = new TreeMap<>();
    final Map<String, Written<Timer.Clock>> timers = new HashMap<>();
    final List<String> said = new ArrayList<>();

    void apply(Command command) {
      int number = command.number();
      String timer = "t" + number % 3;
      switch (command.operation()) {
        case "set" -> value.add(0, new Written<>(number, command.hour()));
        case "unset" -> value.clear();
        case "add" -> list.add(new Written<>(number, command.hour()));
        case "pop" -> said.add("pop " + (list.isEmpty() ? null : list.remove(0).value()));
        case "put" -> map.put(number, command.hour());
        case "remove" -> map.remove(number);
        case "wipe" -> {
          list.clear();
          map.clear();
        }
        case "event" -> timers.put(timer, new Written<>(Timer.Clock.EVENT_TIME, due(command)));
        case "wall" -> timers.put(timer, new Written<>(Timer.Clock.WALL_CLOCK, due(command)));
        case "cancel" -> timers.remove(timer);
        default ->
            said.add(
                Arrays.asList(
                        value.isEmpty() ? null : value.get(0).value(),
                        list.stream().map(Written::value).toList(),
                        list.isEmpty() ? null : list.get(number % list.size()).value(),
                        map,
                        map.get(number))
                    .toString());
      }
    }

    void reach(long hour, boolean expires) {
      long oldest = expires ? hour - LIFE.toHours() : 0;
      value.removeIf(item -> item.hour() < oldest);
      list.removeIf(item -> item.hour() < oldest);
      map.values().removeIf(written -> written < oldest);
      for (var timer : Map.copyOf(timers).entrySet()) {
        if (timer.getValue().hour() < hour) {
          timers.remove(timer.getKey());
          said.add("fired " + timer.getKey() + " " + timer.getValue().value());
        }
      }
    }
  }

  /** An hour of the wall clock, or a millisecond of event time. */
  private static long due(Command command) {
    return command.hour() + command.number() % 4;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void stateAndTimersAgreeWithPlainCollections(int seed) {
    Random random = new Random(seed);
    boolean expires = seed % 2 == 0;
    Instant start = Instant.parse("2100-01-01T00:00:00Z");
    var value = KeyedState.value("value", Codec.ints());
    var list = KeyedState.list("list", Codec.ints());
    var map = KeyedState.map("map", Codec.ints(), Codec.longs());
    Interpreter logic =
        expires
            ? new Interpreter(
                value.withTimeToLive(LIFE),
                list.withTimeToLive(LIFE),
                map.withTimeToLive(LIFE),
                start)
            : new Interpreter(value, list, map, start);
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", TEXT, Codec.json(Command.class)).eventTime(ofDays(1)))
        .process("logic", TEXT, logic, logic.value(), logic.list(), logic.map())
        .results()
        .to(Sink.kafka("out"));
    // The larger runs leave too much on disk to be read whole after a crash.
    int keys = seed < 4 ? 6 : 300;
    Map<String, Model> models = new HashMap<>();
    TestOptions options =
        TestOptions.defaults().partitions(seed < 4 ? 3 : 1).clockAt(start).seed(seed);
    try (var driver = TestDriver.of(topology.build(), options)) {
      TestInput<String, Command> in = driver.input("in");
      TestOutput<String, String> out = driver.output("out");
      for (long hour = 0; hour < 12; hour++) {
        for (int i = 0; i < 100 + 3 * keys; i++) {
          String key = "k".repeat(1 + random.nextInt(2)) + random.nextInt(keys / 2);
          var command =
              new Command(
                  OPERATIONS.get(random.nextInt(OPERATIONS.size())), random.nextInt(12), hour);
          in.send(key, command, Instant.ofEpochMilli(hour));
          models.computeIfAbsent(key, unused -> new Model()).apply(command);
        }
        switch (random.nextInt(4)) {
          case 0 -> driver.crash();
          case 1 -> driver.loseLocalState();
          case 2 -> driver.restart();
          default -> {}
        }
        expect(models, out, false);
        driver.advanceWatermark(Instant.ofEpochMilli(hour + 1));
        driver.advanceClock(ofHours(1));
        for (Model model : models.values()) {
          model.reach(hour + 1, expires);
        }
        expect(models, out, true);
      }
      if (expires) {
        driver.closeTime();
        driver.advanceClock(ofDays(1));
        assertThat(driver.stateBytes("logic")).as("only each task's watermarks").isLessThan(3 * 50);
      }
    }
  }

  private static void expect(
      Map<String, Model> models, TestOutput<String, String> out, boolean anyOrder) {
    Map<String, List<String>> said = new HashMap<>();
    out.newRecords()
        .forEach(
            record ->
                said.computeIfAbsent(record.key(), unused -> new ArrayList<>())
                    .add(record.value()));
    models.forEach(
        (key, model) -> {
          List<String> actual = said.getOrDefault(key, new ArrayList<>());
          if (anyOrder) {
            Collections.sort(actual);
            Collections.sort(model.said);
          }
          assertThat(actual).as(key).isEqualTo(model.said);
          model.said.clear();
        });
  }
}
