package io.millrace.state;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;

/**
 * The rule by which a JSON number becomes a time wherever no unit is declared: in {@link
 * Codec#json}, in SQL and in files.
 *
 * <p>The number counts seconds, milliseconds, microseconds or nanoseconds from 1970, whichever puts
 * it between 10 and 230 years from then: in 1980 to 2199, or in 1740 to 1959. At most one unit
 * does. Zero is 1970 itself. Any other number is refused, since it has two likely meanings: the
 * last day of 9999 in milliseconds is also a day of 1978 in microseconds.
 */
public final class EpochTime {
  /** The seconds up to 1980 and up to 2200. */
  private static final long NEAREST = 315_532_800L;

  private static final long FARTHEST = 7_258_118_400L;

  private static final long NANOS_PER_SECOND = 1_000_000_000L;

  private EpochTime() {}

  /**
   * The time that a whole number stands for.
   *
   * @throws CodecException if its unit cannot be told
   */
  public static Instant of(long number) {
    if (number == 0) {
      return Instant.EPOCH;
    }
    long perSecond = unitsPerSecond(number);
    return Instant.ofEpochSecond(
        number / perSecond, number % perSecond * (NANOS_PER_SECOND / perSecond));
  }

  /**
   * The time that a number with a fraction stands for. Within ten years of 1970 it counts seconds,
   * since that is how Jackson and Python write every time.
   *
   * @throws CodecException if its unit cannot be told
   */
  public static Instant of(BigDecimal number) {
    // Comparing is cheap whatever the exponent, and rounding is not.
    if (number.abs().compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
      throw unknownUnit();
    }
    if (number.abs().compareTo(BigDecimal.valueOf(1, 9)) < 0) {
      return Instant.EPOCH;
    }
    long whole = number.longValue();
    long perSecond = Math.abs(whole) < NEAREST ? 1 : unitsPerSecond(whole);
    return Instant.EPOCH.plusNanos(
        number
            .multiply(BigDecimal.valueOf(NANOS_PER_SECOND / perSecond))
            .setScale(0, RoundingMode.FLOOR)
            .longValueExact());
  }

  private static long unitsPerSecond(long number) {
    for (long perSecond = 1; perSecond <= NANOS_PER_SECOND; perSecond *= 1000) {
      long seconds = Math.abs(number / perSecond);
      if (seconds >= NEAREST && seconds < FARTHEST) {
        return perSecond;
      }
    }
    throw unknownUnit();
  }

  private static CodecException unknownUnit() {
    return new CodecException(
        "the unit of a time that is given as a number cannot be told: it is not in 1980 to 2199, or in 1740 to 1959, as seconds, milliseconds, microseconds or nanoseconds since 1970");
  }
}
