package io.millrace.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.ops.LagHistory.Backlog;
import io.millrace.ops.LagHistory.Trend;
import io.millrace.status.Lag;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Trends, from one reading a second. */
class LagHistoryTest {
  @Test
  void theRiseAndFallOfCommitsIsNoTrendAndHidesNone() {
    for (int seconds = 30; seconds < 60; seconds++) {
      for (int period : List.of(2, 3, 5, 10)) {
        IntUnaryOperator saw = second -> 100 * (second % period);
        assertThat(after(seconds, saw).trend()).isEqualTo(Trend.STEADY);
        Backlog growing = after(seconds, second -> 350 * second + saw.applyAsInt(second));
        assertThat(growing.trend()).isEqualTo(Trend.GROWING);
        assertThat(growing.perSecond()).isBetween(345.0, 355.0);
        Backlog shrinking =
            after(seconds, second -> 99_000 - 350 * second + saw.applyAsInt(second));
        assertThat(shrinking.trend()).isEqualTo(Trend.SHRINKING);
      }
    }
  }

  @Test
  void aBurstIsNotGrowthOnceItHasEnded() {
    assertThat(after(30, second -> second < 10 ? 0 : 5000).trend()).isEqualTo(Trend.STEADY);
    assertThat(after(30, second -> second < 10 ? 5000 : 0).trend()).isEqualTo(Trend.STEADY);
    assertThat(after(3, second -> 1000 * second).trend()).isEqualTo(Trend.UNKNOWN);
  }

  @Test
  void anEarlierPeakHidesNoRise() {
    Backlog backlog = after(30, second -> second < 5 ? 4000 : Math.max(0, 200 * (second - 17)));
    assertThat(backlog.trend()).isEqualTo(Trend.GROWING);
    assertThat(backlog.perSecond()).isEqualTo(200);
  }

  @Test
  void anInputIsTheSumOfItsPartitionsOverABoundedPast() {
    Backlog backlog = after(2000, second -> second);
    assertThat(backlog.records()).isEqualTo(1999);
    assertThat(backlog.furthest()).isEqualTo("in-1");
    assertThat(backlog.secondsBehind()).isEqualTo(2.5);
    assertThat(backlog.courseSeconds()).isEqualTo(RateHistory.MAX_POINTS - 1);
    assertThat(backlog.course()).hasSizeBetween(30, 60).isSorted().endsWith(1999L);
  }

  private static Backlog after(int seconds, IntUnaryOperator records) {
    LagHistory history = new LagHistory();
    List<Lag> now = List.of();
    for (int second = 0; second < seconds; second++) {
      int all = records.applyAsInt(second);
      now = List.of(lag(0, all / 2, 100), lag(1, all - all / 2, 2500));
      history.add(Duration.ofSeconds(second).toNanos(), now);
    }
    return history.backlogs(now).get(0);
  }

  private static Lag lag(int partition, int records, int millis) {
    return new Lag(
        Lag.Kind.INPUT,
        "in",
        "in",
        partition,
        partition,
        7,
        7 + records,
        Duration.ofMillis(millis));
  }
}
