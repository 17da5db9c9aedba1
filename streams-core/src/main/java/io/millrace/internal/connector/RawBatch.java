package io.millrace.internal.connector;

import io.millrace.connect.SourceBatch;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What one read gave. A job fills it, and then a worker owns it. */
public final class RawBatch<R> implements SourceBatch<R> {
  /** A record that its reader could not take apart. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Bad(String why, byte @Nullable [] original) {}

  /** What a record's objects take besides the size that its reader gives. */
  private static final int RECORD_BYTES = 48;

  public final SplitReading<R> reading;

  /** What others had promised before the read began. */
  public final long timeToFollow;

  /** The records that have been processed. */
  public int done;

  /** What its reader wants stored with the position, if that has changed. */
  public byte @Nullable [] memo;

  /** The pages that it has changed. A null deletes one. */
  public final Map<Long, byte @Nullable []> pages = new HashMap<>();

  /** The lowest number of the page that its reader asks for. */
  public OptionalLong wantedPage = OptionalLong.empty();

  SplitReader.Next next = SplitReader.Next.MORE;

  private final Split.Position start;
  private Object[] records = new Object[16];
  private long[] positions = new long[2 * records.length];
  private int size;
  private final long maxBytes;
  private long bytes;

  RawBatch(SplitReading<R> reading, long maxBytes, long timeToFollow) {
    this.reading = reading;
    this.start = reading.readTo;
    this.maxBytes = maxBytes;
    this.timeToFollow = timeToFollow;
  }

  @Override
  public void add(R record, int bytes, long number, long mark) {
    append(record, bytes, number, mark);
  }

  @Override
  public void addBad(String why, byte @Nullable [] original, long number, long mark) {
    append(new Bad(why, original), original == null ? 0 : original.length, number, mark);
  }

  @Override
  public void remember(byte[] memo) {
    this.memo = memo;
  }

  @Override
  public void rememberPage(long number, byte @Nullable [] page) {
    pages.put(number, page);
  }

  @Override
  public void askForPage(long from) {
    wantedPage = OptionalLong.of(from);
  }

  @Override
  public boolean isFull() {
    return bytes + (long) RECORD_BYTES * size >= maxBytes;
  }

  public int size() {
    return size;
  }

  public int bytesPerRecord() {
    return (int) (bytes / size);
  }

  public SplitReader.Next next() {
    return next;
  }

  /** Whether its reader is closed after it. */
  boolean isLast() {
    return next == SplitReader.Next.END || next == SplitReader.Next.CHANGED;
  }

  public @Nullable Bad bad(int index) {
    return records[index] instanceof Bad bad ? bad : null;
  }

  /** A record that is not {@link #bad}. */
  @SuppressWarnings("unchecked")
  public R record(int index) {
    return (R) records[index];
  }

  public long number(int index) {
    return positions[2 * index];
  }

  /** The position after so many of its records. */
  public Split.Position after(int count) {
    return count == 0
        ? start
        : new Split.Position(positions[2 * count - 2], positions[2 * count - 1]);
  }

  private void append(Object record, int bytes, long number, long mark) {
    if (size == records.length) {
      records = Arrays.copyOf(records, 4 * size);
      positions = Arrays.copyOf(positions, 8 * size);
    }
    records[size] = record;
    positions[2 * size] = number;
    positions[2 * size + 1] = mark;
    size++;
    this.bytes += Math.max(0, bytes);
  }
}
