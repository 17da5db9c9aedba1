package io.millrace.windowing;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.windowing.internal.WindowCodecs;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/**
 * A sum of doubles that loses nothing, so the order of adding cannot show in it. It is held as
 * terms whose bits do not overlap, least first (Shewchuk's expansions): as a rule one or two. One
 * thread owns it.
 */
final class ExactSum {
  static final Codec<ExactSum> CODEC =
      WindowCodecs.copiedBy(
          WindowCodecs.versioned("exact sum", (out, sum) -> sum.write(out), ExactSum::read),
          sum -> new ExactSum().merge(sum));

  /** Two terms below this cannot overflow, so its multiples are counted apart. */
  private static final double CARRY = 0x1p1022;

  /** Stored in place of a term, before the count of those. */
  private static final long CARRIES_MARK = -1;

  private long carries;
  private double[] terms = new double[2];
  private int size;
  private long count;

  // A NaN counts as both.
  private long positiveInfinities;
  private long negativeInfinities;

  /** Adds the number if the sign is 1, and takes it back if it is -1. */
  ExactSum add(double number, int sign) {
    count += sign;
    if (Double.isFinite(number)) {
      grow(sign * number);
    } else {
      positiveInfinities += number < 0 ? 0 : sign;
      negativeInfinities += number > 0 ? 0 : sign;
    }
    return this;
  }

  ExactSum merge(ExactSum other) {
    for (int i = 0; i < other.size; i++) {
      grow(other.terms[i]);
    }
    carries += other.carries;
    count += other.count;
    positiveInfinities += other.positiveInfinities;
    negativeInfinities += other.negativeInfinities;
    return this;
  }

  double total() {
    if (positiveInfinities > 0 || negativeInfinities > 0) {
      return (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
          + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0);
    }
    if (size <= 2 && carries == 0) {
      return (size > 0 ? terms[0] : 0) + (size > 1 ? terms[1] : 0);
    }
    return finiteTotal().doubleValue();
  }

  double mean() {
    return carries == 0 || positiveInfinities > 0 || negativeInfinities > 0
        ? total() / (double) count
        : finiteTotal().divide(BigDecimal.valueOf(count), MathContext.DECIMAL128).doubleValue();
  }

  private BigDecimal finiteTotal() {
    return Arrays.stream(terms, 0, size)
        .mapToObj(BigDecimal::new)
        .reduce(
            carries == 0
                ? BigDecimal.ZERO
                : new BigDecimal(CARRY).multiply(BigDecimal.valueOf(carries)),
            BigDecimal::add);
  }

  private double withoutCarries(double number) {
    if (Math.abs(number) < CARRY) {
      return number;
    }
    carries += (long) (number / CARRY);
    return number % CARRY;
  }

  private void grow(double number) {
    double sum = withoutCarries(number);
    int kept = 0;
    for (int i = 0; i < size; i++) {
      double term = terms[i];
      double rounded = sum + term;
      double lost =
          Math.abs(sum) >= Math.abs(term) ? term - (rounded - sum) : sum - (rounded - term);
      if (lost != 0) {
        terms[kept++] = lost;
      }
      sum = rounded;
    }
    sum = withoutCarries(sum);
    if (sum != 0) {
      terms = kept < terms.length ? terms : Arrays.copyOf(terms, 2 * kept);
      terms[kept++] = sum;
    }
    size = kept;
  }

  private void write(ByteWriter out) {
    out.writeSigned(count).writeSigned(positiveInfinities).writeSigned(negativeInfinities);
    if (carries != 0) {
      out.writeOrdered(CARRIES_MARK).writeSigned(carries);
    }
    for (int i = 0; i < size; i++) {
      out.writeOrdered(Double.doubleToLongBits(terms[i]));
    }
  }

  private static ExactSum read(ByteReader in) {
    ExactSum sum = new ExactSum();
    sum.count = in.readSigned();
    sum.positiveInfinities = in.readSigned();
    sum.negativeInfinities = in.readSigned();
    while (in.hasMore()) {
      long bits = in.readOrdered();
      if (bits == CARRIES_MARK) {
        sum.carries += in.readSigned();
      } else if (Double.isFinite(Double.longBitsToDouble(bits))) {
        sum.grow(Double.longBitsToDouble(bits));
      } else {
        throw new CorruptDataException("the terms of an exact sum are not finite");
      }
    }
    return sum;
  }
}
