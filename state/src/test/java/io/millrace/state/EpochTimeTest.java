package io.millrace.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EpochTimeTest {
  @Test
  void aTimeComesBackFromEveryUnit() {
    Random random = new Random(1);
    for (String[] range : List.of(new String[] {"1980", "2200"}, new String[] {"1741", "1960"})) {
      long from = Instant.parse(range[0] + "-01-01T00:00:00Z").getEpochSecond();
      long to = Instant.parse(range[1] + "-01-01T00:00:00Z").getEpochSecond();
      for (int i = 0; i < 1000; i++) {
        Instant time =
            Instant.ofEpochSecond(random.nextLong(from, to), random.nextInt(999_999_999));
        for (ChronoUnit unit :
            List.of(ChronoUnit.SECONDS, ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS)) {
          Instant whole = time.truncatedTo(unit);
          assertThat(EpochTime.of(unit.between(Instant.EPOCH, whole))).isEqualTo(whole);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1700000000.25, 2023-11-14T22:13:20.250Z",
    "1700000000000.5, 2023-11-14T22:13:20.000500Z",
    "1.7e12, 2023-11-14T22:13:20Z",
    "157766400.000000000, 1975-01-01T00:00:00Z",
    "-1.5, 1969-12-31T23:59:58.500Z",
    "1e-999999999, 1970-01-01T00:00:00Z"
  })
  void aFractionIsKept(BigDecimal number, Instant time) {
    assertThat(EpochTime.of(number)).isEqualTo(time);
  }

  @ParameterizedTest
  @ValueSource(
      longs = {
        1000,
        -1000,
        20240131,
        157766400000L,
        253402300799L,
        253402300799000L,
        Long.MIN_VALUE
      })
  void aNumberWithTwoLikelyMeaningsIsRefused(long number) {
    assertThatThrownBy(() -> EpochTime.of(number))
        .isInstanceOf(CodecException.class)
        .hasMessageContaining("milliseconds");
  }

  @Test
  void aHugeExponentIsRefused() {
    assertThatThrownBy(() -> EpochTime.of(new BigDecimal("1e999999999")))
        .isInstanceOf(CodecException.class);
  }
}
