package io.millrace.testkit.windows;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.internal.Difference;
import io.millrace.testkit.windows.BatchWindows.Event;
import io.millrace.testkit.windows.BatchWindows.Row;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * A random windowed topology from {@code in} to {@code out} and {@code late}, with input for it and
 * the results that a batch computation gives. The run's thread owns it.
 */
public final class WindowJob {
  /** An event, and the partition that it was sent to. */
  public record Sent(Event event, int partition) {}

  enum Keying {
    AS_SENT,
    ALREADY_PARTITIONED,
    REKEYED,
    NONE
  }

  private static final long IN_2010 = Instant.parse("2010-03-20T00:00:00Z").toEpochMilli();

  final Keying keying;
  private final WindowKind kind;
  private final OutputMode mode;
  private final Windows windows;
  private final boolean merges;
  private final int delayTicks;
  private final int disorderTicks;
  private final boolean lateStream;
  private final boolean audited;

  public WindowJob(WindowKind kind, OutputMode mode, Random random) {
    this.kind = kind;
    this.mode = mode;
    this.windows = kind.pick(random);
    Keying[] keyings = Keying.values();
    this.keying = keyings[random.nextInt(keyings.length)];
    this.merges = random.nextInt(3) > 0;
    this.delayTicks = random.nextInt(4) == 0 ? 0 : random.nextInt(30);
    this.disorderTicks = random.nextBoolean() ? delayTicks : delayTicks + random.nextInt(30);
    this.lateStream = random.nextBoolean();
    this.audited = random.nextBoolean();
  }

  public Topology topology() {
    var topology = Topology.builder();
    var source =
        Source.kafka("in", Codec.string(), Codec.json(Event.class))
            .eventTime(event -> Instant.ofEpochMilli(event.time()), Duration.ofMillis(delay()));
    EventStream<String, Long> ids =
        topology.stream(keying == Keying.ALREADY_PARTITIONED ? source.alreadyPartitioned() : source)
            .mapValues(Event::id)
            .withValueCodec(Codec.longs());
    if (keying == Keying.REKEYED || (keying == Keying.NONE && isOrderedFirst())) {
      ids = ids.keyByWithKey(this::groupOf, Codec.string());
    }
    Consumer<EventStream<String, Long>> onLate = late -> late.to(Sink.kafka("late"));
    if (isOrderedFirst()) {
      ids = lateStream ? ids.ordered("in-order", onLate) : ids.ordered("in-order");
    }
    var windowed = keying == Keying.NONE ? ids.windowAll(windows) : ids.window(windows);
    var results =
        (lateStream && !isOrderedFirst() ? windowed.onLate(onLate) : windowed)
            .aggregate("windows", WindowKind.gathering(merges))
            .toStream(mode);
    results.to(Sink.kafka("out"));
    if (audited && mode != OutputMode.COMPLETE) {
      // A result that is older than its operator had promised becomes a dead letter here.
      results.keyBy(result -> "one", Codec.string()).ordered("audit").to(Sink.kafka("audited"));
    }
    return topology.build();
  }

  /** About so many events, or fewer where every commit repeats all results. */
  public List<Event> events(Random random, int count) {
    return kind.events(
        random,
        mode == OutputMode.COMPLETE ? Math.min(count, 40) : count,
        disorderTicks,
        random.nextBoolean() ? IN_2010 : -100 * kind.tickMillis);
  }

  public boolean mayBeLate() {
    return disorderTicks > delayTicks;
  }

  public boolean hasLateStream() {
    return lateStream;
  }

  /** The events that are late by their own partition's watermark. */
  public List<Sent> late(List<Sent> sent) {
    Map<Integer, Long> watermarks = new HashMap<>();
    List<Sent> late = new ArrayList<>();
    for (Sent next : sent) {
      long time = next.event().time();
      long watermark = watermarks.getOrDefault(next.partition(), Long.MIN_VALUE);
      if (isOrderedFirst() ? time < watermark : BatchWindows.isLate(windows, time, watermark)) {
        late.add(next);
      }
      watermarks.put(next.partition(), Math.max(watermark, time - delay()));
    }
    return late;
  }

  /** Holds the output to the batch computation, once time has been closed. */
  public void checkFinal(List<Sent> sent, List<KeyValue<String, WindowResult<List<Long>>>> output) {
    check(batch(sent), output);
  }

  /** Holds the output, at rest, to what must have been emitted by then: no less and no more. */
  void checkSoFar(
      List<Sent> sent, int partitions, List<KeyValue<String, WindowResult<List<Long>>>> output) {
    long[] watermarks = new long[partitions];
    Arrays.fill(watermarks, Long.MIN_VALUE);
    Map<String, Integer> partitionOf = new HashMap<>();
    for (Sent next : sent) {
      watermarks[next.partition()] =
          Math.max(watermarks[next.partition()], next.event().time() - delay());
      partitionOf.put(next.event().key(), next.partition());
    }
    ToLongFunction<String> watermarkOf =
        key ->
            keying == Keying.ALREADY_PARTITIONED
                ? watermarks[partitionOf.get(key)]
                : Arrays.stream(watermarks).min().orElseThrow();
    List<Event> counted = onTime(sent);
    if (waitsForOrder()) {
      counted.removeIf(event -> event.time() >= watermarkOf.applyAsLong(event.key()));
    }
    List<Row> due = BatchWindows.rows(windows, counted);
    if (mode == OutputMode.APPEND) {
      due.removeIf(row -> row.end() > watermarkOf.applyAsLong(row.key()));
    }
    check(due, output);
  }

  @Override
  public String toString() {
    return "%s, %s, keys %s, %s a merge, delay %d ms"
        .formatted(windows, mode, keying, merges ? "with" : "without", delay());
  }

  private void check(List<Row> expected, List<KeyValue<String, WindowResult<List<Long>>>> output) {
    List<Row> rows = output.stream().map(WindowJob::rowOf).toList();
    if (kind == WindowKind.COUNT) {
      rows = mode == OutputMode.COMPLETE ? rows.stream().distinct().toList() : rows;
    } else {
      rows = rows.stream().map(Row::sorted).toList();
      rows = mode == OutputMode.APPEND ? rows : BatchWindows.applied(rows);
    }
    Difference.between(expected, rows)
        .ifPresent(
            difference -> {
              throw new AssertionError(this + " has other rows than the batch\n" + difference);
            });
  }

  private List<Row> batch(List<Sent> sent) {
    return BatchWindows.rows(windows, onTime(sent));
  }

  private List<Event> onTime(List<Sent> sent) {
    List<Sent> onTime = new ArrayList<>(sent);
    onTime.removeAll(new HashSet<>(late(sent)));
    if (isOrderedFirst()) {
      onTime.sort(
          Comparator.<Sent>comparingLong(next -> next.event().time())
              .thenComparing(Sent::partition));
    }
    return onTime.stream()
        .map(Sent::event)
        .map(event -> new Event(groupOf(event.key(), event.id()), event.time(), event.id()))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private String groupOf(String key, long id) {
    return switch (keying) {
      case AS_SENT, ALREADY_PARTITIONED -> key;
      case REKEYED -> "g" + id % 5;
      case NONE -> "all";
    };
  }

  /** Count windows go by arrival, which between partitions has no order of its own. */
  private boolean isOrderedFirst() {
    return kind == WindowKind.COUNT;
  }

  private boolean waitsForOrder() {
    return isOrderedFirst()
        || (windows instanceof Windows.Session session && (session.hasMaxLength() || !merges));
  }

  private long delay() {
    return delayTicks * kind.tickMillis;
  }

  private static Row rowOf(KeyValue<String, WindowResult<List<Long>>> record) {
    WindowResult<List<Long>> result = record.value();
    return new Row(
        record.key(), result.start().toEpochMilli(), result.end().toEpochMilli(), result.value());
  }
}
