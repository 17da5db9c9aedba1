package io.millrace.connectors.jdbc;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * All the rows of a range that a poller has read, and has not seen go since. Immutable.
 *
 * @param marks rising
 */
@SuppressWarnings("ArrayRecordComponent")
record ReadMarks(long after, long upTo, long[] marks) {
  private static final int MAX_NUMBER_BYTES = 10;

  static ReadMarks none(long after, long upTo) {
    return new ReadMarks(after, upTo, new long[0]);
  }

  int size() {
    return marks.length;
  }

  boolean contains(long mark) {
    return Arrays.binarySearch(marks, mark) >= 0;
  }

  /** The mark above which there are so many, or the start of the range. */
  long belowLast(int count) {
    return size() > count ? marks[size() - count - 1] : after;
  }

  ReadMarks above(long mark) {
    return new ReadMarks(mark, upTo, Arrays.copyOfRange(marks, countUpTo(mark), size()));
  }

  ReadMarks endingAt(long mark) {
    return new ReadMarks(after, mark, Arrays.copyOf(marks, countUpTo(mark)));
  }

  /** Makes the range longer. */
  ReadMarks plus(long[] higher, long end) {
    long[] all = Arrays.copyOf(marks, size() + higher.length);
    System.arraycopy(higher, 0, all, size(), higher.length);
    return new ReadMarks(after, end, all);
  }

  private int countUpTo(long mark) {
    int index = Arrays.binarySearch(marks, mark);
    return index >= 0 ? index + 1 : -index - 1;
  }

  /** The range, and for each run of consecutive marks the distance to it and its length. */
  byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(2 * MAX_NUMBER_BYTES * (size() + 1));
    out.putLong(after).putLong(upTo);
    for (int first = 0, end; first < size(); first = end) {
      end = first + 1;
      while (end < size() && marks[end] == marks[end - 1] + 1) {
        end++;
      }
      putNumber(out, marks[first] - (first == 0 ? after : marks[first - 1]));
      putNumber(out, end - first);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  static ReadMarks decode(ByteBuffer in) {
    long after = in.getLong();
    long upTo = in.getLong();
    LongStream.Builder marks = LongStream.builder();
    for (long last = after; in.hasRemaining(); ) {
      long first = last + getNumber(in);
      last = first + getNumber(in) - 1;
      LongStream.rangeClosed(first, last).forEach(marks);
    }
    return new ReadMarks(after, upTo, marks.build().toArray());
  }

  private static void putNumber(ByteBuffer out, long unsigned) {
    long rest = unsigned;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  private static long getNumber(ByteBuffer in) {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      byte part = in.get();
      number |= (part & 0x7fL) << shift;
      if (part >= 0) {
        return number;
      }
    }
  }
}
