package io.millrace.benchmarks.millrace;

import static io.millrace.OutputMode.APPEND;
import static io.millrace.OutputMode.COMPLETE;
import static io.millrace.OutputMode.UPDATE;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.benchmarks.millrace.Operators.Inputs;
import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.connect.Source;
import io.millrace.examples.demo.Closing;
import io.millrace.joins.Within;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * The {@link HeapShape}s of windows, joins, {@code ordered} and timers. The watermark's delay is
 * longer than their input, so they hold all of it until the closing records come.
 */
final class TimeShapes {
  private static final long MINUTE = 60_000;
  private static final long DAY = ofDays(1).toMillis();
  private static final Duration DELAY = ofDays(15 * 365);

  /** The input ends before the closing records by more than the delay. */
  private static final long FIRST_MILLIS = -2 * DELAY.toMillis();

  /**
   * Both sides' records. Record {@code i} has the amount {@code i} and comes after so many steps.
   */
  private record Strain(
      String name, int size, IntFunction<String> keyOf, long stepMillis, int noteBytes)
      implements HeapShape.Load {
    @Override
    public void send(int records, HeapShape.Sender to) {
      for (String side : List.of("left", "right")) {
        for (int i = 0; i < records; i++) {
          to.send(
              side,
              keyOf.apply(i),
              new Item(i, "").padded(noteBytes),
              FIRST_MILLIS + i * stepMillis);
        }
        to.closeTime(side);
      }
    }
  }

  /** A year of one sensor. */
  private static final Strain SPARSE = new Strain("time-sparse", 525_600, i -> "hot", MINUTE, 0);

  private static final Strain DENSE = new Strain("time-dense", 500_000, i -> "hot", 1, 0);
  private static final Strain TIED = new Strain("time-tied", 500_000, i -> "hot", 0, 0);
  private static final Strain KEYS = new Strain("time-keys", 500_000, i -> "k" + i, 1, 0);
  private static final Strain LARGE = new Strain("time-large", 5_000, i -> "hot", 1, 50_000);

  private final Map<String, HeapShape> all = new LinkedHashMap<>();

  private TimeShapes() {}

  static Map<String, HeapShape> byName() {
    var shapes = new TimeShapes();
    shapes.addFixedWindows();
    shapes.addOtherWindows();
    List.of(SPARSE, DENSE, KEYS, LARGE).forEach(shapes::addJoins);
    for (Strain strain : List.of(SPARSE, TIED, KEYS, LARGE)) {
      shapes.addOneEach(strain, "ordered", 1, in -> stream(in, "left").ordered("it"));
    }
    shapes.addTimers();
    shapes.addForeignKeyJoin();
    return shapes.all;
  }

  private void addFixedWindows() {
    for (OutputMode mode : List.of(APPEND, UPDATE)) {
      for (int overlap : List.of(1, 3, 100_000)) {
        addHopping(overlap, mode);
      }
      addWindows(
          KEYS,
          "tumbling",
          Windows.tumbling(ofDays(1)),
          mode,
          (size, to) -> {
            for (int i = 0; i < size; i++) {
              expect(to, "k" + i, 0, 1);
            }
          });
    }
    addHopping(1, COMPLETE);
  }

  private void addHopping(int overlap, OutputMode mode) {
    addWindows(
        SPARSE,
        overlap == 1 ? "tumbling" : "hopping-" + overlap,
        Windows.hopping(ofMillis(overlap * MINUTE), ofMillis(MINUTE)),
        mode,
        (size, to) -> {
          for (int first = 1 - overlap; first < size; first++) {
            expect(to, "hot", first * MINUTE, Math.min(size, first + overlap) - Math.max(0, first));
          }
        });
  }

  private void addOtherWindows() {
    for (OutputMode mode : List.of(APPEND, UPDATE)) {
      for (Strain strain : List.of(SPARSE, KEYS)) {
        addWindows(strain, "session", Windows.session(ofSeconds(1)), mode, alone(strain, 0));
        addWindows(strain, "sliding", Windows.sliding(ofSeconds(1)), mode, alone(strain, -999));
      }
    }
    addWindows(
        DENSE,
        "sliding",
        Windows.sliding(ofDays(1)),
        APPEND,
        (size, to) -> {
          for (int i = 1; i <= size; i++) {
            expect(to, "hot", i - DAY, i);
            if (i < size) {
              expect(to, "hot", i, size - i);
            }
          }
        });
    addWindows(
        TIED,
        "sliding",
        Windows.sliding(ofDays(1)),
        APPEND,
        (size, to) -> expect(to, "hot", 1 - DAY, size));
    int length = 100_000;
    addWindows(
        DENSE,
        "count",
        Windows.count(length, 1),
        APPEND,
        (size, to) -> {
          for (int first = 0; first + length <= size; first++) {
            expect(to, "hot", first, length);
          }
        });
  }

  /** Each record is alone in a window that starts so long after it. */
  private static HeapShape.Oracle alone(Strain strain, long offsetMillis) {
    return (size, to) -> {
      for (int i = 0; i < size; i++) {
        expect(to, strain.keyOf().apply(i), i * strain.stepMillis() + offsetMillis, 1);
      }
    };
  }

  private static void expect(Results results, String key, long startMillis, long count) {
    results.add(key + "@" + (SweepTopics.START + FIRST_MILLIS + startMillis), new Item(count, ""));
  }

  private void addWindows(
      Strain strain, String name, Windows windows, OutputMode mode, HeapShape.Oracle oracle) {
    HeapShape.Job job =
        (size, in) ->
            stream(in, "left")
                .window(windows)
                .count("it")
                .toStream(mode)
                .keyByWithKey((key, row) -> key + "@" + row.start().toEpochMilli(), Codec.string())
                .mapValues(row -> new Item(row.value(), ""));
    all.put(
        strain.name()
            + "/"
            + name
            + (mode == APPEND ? "" : mode == UPDATE ? "-update" : "-complete"),
        mode == APPEND
            ? HeapShape.ofEvents(strain.size(), strain, job, oracle)
            : HeapShape.ofTable(strain.size(), strain, job, oracle));
  }

  private void addJoins(Strain strain) {
    Within same = Within.of(Duration.ZERO);
    addOneEach(
        strain,
        "join",
        2,
        in -> stream(in, "left").join("it", stream(in, "right"), same, Item::plus));
    addOneEach(
        strain,
        "antiJoin",
        1,
        in ->
            stream(in, "left")
                .antiJoin("it", stream(in, "right").filter((key, item) -> false), same));
    addOneEach(
        strain,
        "joinAsOf",
        2,
        in ->
            stream(in, "left")
                .joinAsOf("it", in.topology().table("right", source(in, "right")), Item::plus));
  }

  private void addTimers() {
    addOneEach(
        KEYS,
        "timers",
        1,
        in -> stream(in, "left").process("it", Item.JSON, new Alarms()).results());
  }

  /** All rows refer to one that comes last. */
  private void addForeignKeyJoin() {
    addOneEach(
        KEYS,
        "hot-foreign-key",
        1,
        in -> {
          String hot = Closing.keys(in.prefix() + "right", SweepTopics.PARTITIONS).get(0);
          return in.table("left")
              .join("it", in.table("right"), (key, item) -> hot, Item::plus)
              .toStream();
        });
  }

  /** Adds a job that gives a row for each record, with a multiple of its amount. */
  private void addOneEach(
      Strain strain, String name, long multiple, Function<Inputs, EventStream<String, Item>> job) {
    all.put(
        strain.name() + "/" + name,
        HeapShape.ofEvents(
            strain.size(),
            strain,
            (size, in) -> job.apply(in).mapValues(item -> item.padded(0)),
            (size, to) -> {
              for (int i = 0; i < size; i++) {
                to.add(strain.keyOf().apply(i), new Item(multiple * i, ""));
              }
            }));
  }

  private static Source<String, Item> source(Inputs in, String side) {
    return Source.kafka(in.prefix() + side, Codec.string(), Item.JSON).eventTime(DELAY);
  }

  private static EventStream<String, Item> stream(Inputs in, String side) {
    return in.topology().stream(source(in, side));
  }

  /** Sets a timer for each record, a day after it. */
  private static final class Alarms implements Processor<String, Item, Item> {
    @Override
    public void onRecord(String key, Item item, ProcessContext<Item> context) {
      context.setTimer(
          Timer.eventTime(String.valueOf(item.amount()), context.eventTime().plus(ofDays(1))));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<Item> context) {
      context.emit(new Item(Long.parseLong(timer.name()), ""));
    }
  }
}
