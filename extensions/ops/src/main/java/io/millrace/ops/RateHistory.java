package io.millrace.ops;

import io.millrace.status.Measure;
import io.millrace.status.Stage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last ten minutes, at one reading a second. Thread-safe. */
final class RateHistory {
  static final Duration PERIOD = Duration.ofSeconds(1);
  static final int MAX_POINTS = 600;

  /** Rates and diagnoses look this far back: several commits, even in a backlog. */
  static final int RECENT_PERIODS = 10;

  /** A chart's rates are over this many periods, since records count only when they commit. */
  private static final int SMOOTHED_PERIODS = 3;

  /** One moment of the charts. Rates are per second. */
  record Point(long epochMillis, long in, long out, long lag, @Nullable Double commitMillis) {}

  private final List<Stage> stages;
  private final List<Reading> recent = new ArrayList<>();
  private final Deque<Point> points = new ArrayDeque<>();

  RateHistory(List<Stage> stages, Reading first) {
    this.stages = stages;
    recent.add(first);
  }

  synchronized void add(Reading now) {
    Interval last = new Interval(recent.get(Math.max(0, recent.size() - SMOOTHED_PERIODS)), now);
    points.add(
        new Point(
            now.time().toEpochMilli(),
            Math.round(last.perSecond(last.rise(Measure.RECORDS_IN))),
            Math.round(last.perSecond(last.written(stages))),
            Math.round(now.get(Measure.LAG)),
            last.commitMillis()));
    recent.add(now);
    if (points.size() > MAX_POINTS) {
      points.remove();
    }
    if (recent.size() > RECENT_PERIODS) {
      recent.remove(0);
    }
  }

  synchronized List<Point> points() {
    return List.copyOf(points);
  }

  synchronized Interval recentUntil(Reading now) {
    return new Interval(recent.get(0), now);
  }
}
