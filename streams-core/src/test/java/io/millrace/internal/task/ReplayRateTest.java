package io.millrace.internal.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReplayRateTest {
  private final ReplayRate rate = new ReplayRate();
  private long nowMillis;

  @Test
  void theWaitForTheFirstRecordDoesNotCountAndNorDoesOneGlimpse() {
    read(30, 0);
    read(2, 100);
    assertThat(alone(100_000)).isEmpty();

    read(10, 100);
    assertThat(alone(100_000)).contains(Duration.ofSeconds(100));
  }

  @Test
  void aSlowStartIsForgotten() {
    read(10, 1);
    read(40, 100);

    assertThat(alone(100_000)).contains(Duration.ofSeconds(100));
  }

  @Test
  void aTaskSharesTheReaderWithEachOtherUntilOneOfThemEnds() {
    read(20, 100);
    long[] allLeft = {1000, 5000};

    assertThat(rate.timeLeft(1000, allLeft)).contains(Duration.ofSeconds(2));
    assertThat(rate.timeLeft(5000, allLeft)).contains(Duration.ofSeconds(6));
  }

  @Test
  void theTimeBetweenTwoRestoresDoesNotCount() {
    read(20, 1);
    rate.rest();
    assertThat(alone(1000)).isEmpty();

    nowMillis += 60_000;
    read(11, 100);
    assertThat(alone(1000)).contains(Duration.ofSeconds(1));
  }

  private void read(int tenthsOfASecond, long offsetsInEach) {
    for (int i = 0; i < tenthsOfASecond; i++) {
      nowMillis += 100;
      rate.read(offsetsInEach, nowMillis);
    }
  }

  private Optional<Duration> alone(long left) {
    return rate.timeLeft(left, new long[] {left});
  }
}
