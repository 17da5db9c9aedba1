package io.millrace.windowing;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.windowing.internal.Codecs;
import java.math.BigDecimal;
import java.util.Arrays;

/**
 * A sum of doubles that loses nothing, so the order of adding cannot show in it. It is held as
 * terms whose bits do not overlap, least first (Shewchuk's expansions): as a rule one or two. One
 * thread owns it.
 */
final class ExactSum {
  static final Codec<ExactSum> CODEC =
      Codecs.copiedBy(
          Codecs.versioned("exact sum", (out, sum) -> sum.write(out), ExactSum::read),
          sum -> new ExactSum().merge(sum));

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
    if (size <= 2) {
      return (size > 0 ? terms[0] : 0) + (size > 1 ? terms[1] : 0);
    }
    return Arrays.stream(terms, 0, size)
        .mapToObj(BigDecimal::new)
        .reduce(BigDecimal.ZERO, BigDecimal::add)
        .doubleValue();
  }

  double mean() {
    return total() / (double) count;
  }

  private void grow(double number) {
    double sum = number;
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
    if (!Double.isFinite(sum)) {
      throw new ArithmeticException("double overflow");
    }
    if (sum != 0) {
      terms = kept < terms.length ? terms : Arrays.copyOf(terms, 2 * kept);
      terms[kept++] = sum;
    }
    size = kept;
  }

  private void write(ByteWriter out) {
    out.writeSigned(count).writeSigned(positiveInfinities).writeSigned(negativeInfinities);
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
      try {
        sum.grow(Double.longBitsToDouble(in.readOrdered()));
      } catch (ArithmeticException e) {
        throw new CorruptDataException("the terms of an exact sum are not finite", e);
      }
    }
    return sum;
  }
}
