package io.millrace.testkit.windows;

import static java.time.Duration.ofMillis;

import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import io.millrace.windowing.internal.WindowCodecs;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Each kind of window that has code of its own, with random parameters in ticks of its scale. */
public enum WindowKind {
  TUMBLING(1),
  HOPPING(1),
  HOPPING_OF_MANY_PANES(1),
  CALENDAR(3 * 3_600_000),
  SLIDING(1),
  SLIDING_ACROSS_SEGMENTS(700),
  SESSION(1),
  SESSION_WITH_MAX_LENGTH(700),
  COUNT(1);

  final long tickMillis;

  WindowKind(long tickMillis) {
    this.tickMillis = tickMillis;
  }

  Windows pick(Random random) {
    long small = 1L + random.nextInt(6);
    Duration length = ofMillis(tickMillis * (1 + random.nextInt(25)));
    Duration offset = ofMillis(random.nextInt(-9, 9));
    ZoneId zone = ZoneId.of(random.nextBoolean() ? "Europe/Berlin" : "America/Sao_Paulo");
    return switch (this) {
      case TUMBLING -> Windows.tumbling(length).withOffset(offset);
      case HOPPING ->
          Windows.hopping(ofMillis(small + random.nextLong(6 * small)), ofMillis(small))
              .withOffset(offset);
      case HOPPING_OF_MANY_PANES ->
          Windows.hopping(ofMillis(17 * small + random.nextLong(8 * small)), ofMillis(small));
      case CALENDAR ->
          List.of(
                  Windows.daily(zone),
                  Windows.weekly(zone, DayOfWeek.SUNDAY),
                  Windows.monthly(zone))
              .get(random.nextInt(3));
      case SLIDING, SLIDING_ACROSS_SEGMENTS -> Windows.sliding(length);
      case SESSION -> Windows.session(length);
      case SESSION_WITH_MAX_LENGTH ->
          Windows.session(length).withMaxLength(ofMillis(tickMillis * (1 + random.nextInt(50))));
      case COUNT -> Windows.count(small + (random.nextBoolean() ? 0 : random.nextInt(9)), small);
    };
  }

  /**
   * Events with skewed keys and rising ids, each up to so many ticks early, with a few long gaps.
   */
  List<BatchWindows.Event> events(Random random, int count, int disorderTicks, long firstMillis) {
    List<BatchWindows.Event> events = new ArrayList<>();
    long tick = 0;
    for (long id = 0; id < count; id++) {
      tick += random.nextInt(40) == 0 ? random.nextInt(400) : random.nextInt(4);
      long time = firstMillis + tickMillis * (tick - random.nextInt(disorderTicks + 1));
      events.add(new BatchWindows.Event("k" + random.nextInt(1 + random.nextInt(8)), time, id));
    }
    return events;
  }

  /** Gathers ids in a list that it changes in place, so that any missing copy shows. */
  static Aggregator<Long, List<Long>, List<Long>> gathering(boolean merges) {
    Aggregator<Long, List<Long>, List<Long>> gather =
        Aggregator.of(
            WindowCodecs.list(Codec.longs()),
            ArrayList::new,
            (ids, id) -> {
              ids.add(id);
              return ids;
            });
    return !merges
        ? gather
        : gather.withMerge(
            (ids, more) -> {
              ids.addAll(more);
              more.clear();
              return ids;
            });
  }
}
