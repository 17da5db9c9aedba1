package io.millrace.ops;

import io.millrace.status.Lag;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The whole application's lag by input, exchange and sink, for ten minutes. Thread-safe. */
final class LagHistory {
  private static final int TREND_POINTS = 30;
  private static final int RISE_POINTS = 12;
  private static final int MIN_TREND_POINTS = 6;
  private static final int MAX_SHOWN_POINTS = 60;

  enum Trend {
    UNKNOWN,
    STEADY,
    GROWING,
    SHRINKING
  }

  /**
   * The partitions of one input, exchange or sink together.
   *
   * @param secondsBehind of the partition that is furthest behind
   * @param furthest that partition
   * @param perSecond how fast it grows or shrinks; 0 for any other trend
   * @param course its records at even steps, oldest first
   */
  record Backlog(
      Lag.Kind kind,
      String name,
      long records,
      double secondsBehind,
      String furthest,
      Trend trend,
      double perSecond,
      List<Long> course,
      long courseSeconds) {}

  private record Name(Lag.Kind kind, String name) {}

  private record Point(long nanos, long records) {}

  private final Map<Name, List<Point>> points = new HashMap<>();

  /** To be called once in each {@link RateHistory#PERIOD}. */
  synchronized void add(long nanos, List<Lag> lags) {
    byName(lags)
        .forEach(
            (name, parts) -> {
              List<Point> past = points.computeIfAbsent(name, any -> new ArrayList<>());
              past.add(new Point(nanos, records(parts)));
              if (past.size() > RateHistory.MAX_POINTS) {
                past.remove(0);
              }
            });
  }

  synchronized List<Backlog> backlogs(List<Lag> now) {
    return byName(now).entrySet().stream()
        .map(it -> backlog(it.getKey(), it.getValue(), points.getOrDefault(it.getKey(), List.of())))
        .sorted(Comparator.comparing(Backlog::kind))
        .toList();
  }

  private static Backlog backlog(Name name, List<Lag> parts, List<Point> past) {
    Lag furthest =
        parts.stream()
            .max(Comparator.comparing(Lag::behind).thenComparingLong(Lag::records))
            .orElseThrow();
    // An unbroken rise counts by itself, or an earlier peak would hide it.
    List<Point> rise = last(RISE_POINTS, past);
    boolean rises =
        rise.size() == RISE_POINTS
            && trend(rise) == Trend.GROWING
            && IntStream.range(1, RISE_POINTS)
                .allMatch(i -> rise.get(i).records() >= rise.get(i - 1).records());
    List<Point> whole = last(TREND_POINTS, past);
    List<Point> recent = rises && trend(whole) != Trend.GROWING ? rise : whole;
    Trend trend =
        records(parts) == 0 && !recent.isEmpty() && trend(recent) == Trend.GROWING
            ? Trend.STEADY
            : trend(recent);
    int step = past.size() / MAX_SHOWN_POINTS + 1;
    return new Backlog(
        name.kind(),
        name.name(),
        records(parts),
        furthest.behind().toMillis() / 1e3,
        furthest.topic() + "-" + furthest.partition(),
        trend,
        trend == Trend.GROWING || trend == Trend.SHRINKING ? perSecond(recent) : 0,
        IntStream.range(0, past.size())
            .filter(i -> (past.size() - 1 - i) % step == 0)
            .mapToObj(i -> past.get(i).records())
            .toList(),
        past.isEmpty() ? 0 : span(past).toSeconds());
  }

  private static List<Point> last(int count, List<Point> points) {
    return points.subList(Math.max(0, points.size() - count), points.size());
  }

  /** Lag rises and falls with each commit, so a trend needs its ends not to overlap at all. */
  private static Trend trend(List<Point> recent) {
    if (recent.size() < MIN_TREND_POINTS) {
      return Trend.UNKNOWN;
    }
    int third = recent.size() / 3;
    LongSummaryStatistics first = range(recent.subList(0, third));
    LongSummaryStatistics middle = range(recent.subList(third, recent.size() - third));
    LongSummaryStatistics last = range(recent.subList(recent.size() - third, recent.size()));
    if (last.getMin() > first.getMax() && last.getAverage() > middle.getAverage()) {
      return Trend.GROWING;
    }
    return last.getMax() < first.getMin() && last.getMin() > 0 ? Trend.SHRINKING : Trend.STEADY;
  }

  /** From the mean of the first third to that of the last. */
  private static double perSecond(List<Point> recent) {
    int third = recent.size() / 3;
    List<Point> first = recent.subList(0, third);
    List<Point> last = recent.subList(recent.size() - third, recent.size());
    return (range(last).getAverage() - range(first).getAverage())
        / ((last.get(0).nanos() - first.get(0).nanos()) / 1e9);
  }

  private static LongSummaryStatistics range(List<Point> points) {
    return points.stream().mapToLong(Point::records).summaryStatistics();
  }

  private static Duration span(List<Point> points) {
    return Duration.ofNanos(points.get(points.size() - 1).nanos() - points.get(0).nanos());
  }

  private static long records(List<Lag> parts) {
    return parts.stream().mapToLong(Lag::records).sum();
  }

  private static Map<Name, List<Lag>> byName(List<Lag> lags) {
    return lags.stream()
        .collect(
            Collectors.groupingBy(
                lag -> new Name(lag.kind(), lag.name()), LinkedHashMap::new, Collectors.toList()));
  }
}
