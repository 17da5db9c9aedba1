package io.millrace.internal.log;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Header;
import io.millrace.status.MillraceException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one poll read from one partition: committed records in offset order, or none if the reader
 * only passed markers. A reader fills it, and then hands it to the one thread that walks it.
 *
 * <ul>
 *   <li>A record is an index into columns, and its key and value are slices. So a reader needs no
 *       object for a record, and many records may lie in one array.
 *   <li>Nothing writes to those arrays again. A slice stays valid, but holds its whole array, and
 *       an index holds the whole batch. So what waits for long keeps a {@link #record} instead.
 *   <li>A record that is too large has only its place. Asking for its content fails, so that it is
 *       never taken for a delete.
 * </ul>
 */
public final class Fetched {
  /** Its columns, and the headers of two arrays. */
  public static final int HEAP_BYTES_PER_RECORD = 80;

  static final int KEY = 0;
  static final int VALUE = 1;

  private static final int NULL = -1;
  private static final int TOO_LARGE = -2;

  private final Partition partition;
  private final long[] offsets;
  private final long[] timestamps;

  // Each record has two slices: its key, and then its value.
  private final byte[] @Nullable [] arrays;
  private final int[] starts;
  private final int[] lengths;

  private @Nullable List<Header> @Nullable [] headers;
  private @Nullable LogRecord @Nullable [] made;
  private int size;
  private long bytes;
  private final long nextOffset;

  /** An empty batch with room for so many records. */
  public Fetched(Partition partition, int capacity, long nextOffset) {
    this.partition = partition;
    this.nextOffset = nextOffset;
    offsets = new long[capacity];
    timestamps = new long[capacity];
    arrays = new byte[2 * capacity][];
    starts = new int[2 * capacity];
    lengths = new int[2 * capacity];
  }

  public Fetched(Partition partition, List<LogRecord> records, long nextOffset) {
    this(partition, records.size(), nextOffset);
    records.forEach(it -> add(it.offset(), it.timestamp(), it.key(), it.value(), it.headers()));
  }

  /** Adds a record whose key and value are whole arrays. */
  public void add(
      long offset,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> recordHeaders) {
    setSlice(KEY, key, 0, key == null ? NULL : key.length);
    setSlice(VALUE, value, 0, value == null ? NULL : value.length);
    finish(offset, timestamp, recordHeaders);
  }

  /** Adds a record that lies in a larger array. A length of -1 stands for null. */
  public void add(
      long offset,
      long timestamp,
      byte[] array,
      int keyStart,
      int keyLength,
      int valueStart,
      int valueLength,
      List<Header> recordHeaders) {
    setSlice(KEY, array, keyStart, keyLength);
    setSlice(VALUE, array, valueStart, valueLength);
    finish(offset, timestamp, recordHeaders);
  }

  /** Adds the place of a record that is over the reader's limit. */
  public void addTooLarge(long offset, long timestamp, int limitBytes) {
    setSlice(KEY, null, limitBytes, TOO_LARGE);
    setSlice(VALUE, null, limitBytes, TOO_LARGE);
    finish(offset, timestamp, List.of());
  }

  private void setSlice(int part, byte @Nullable [] array, int start, int length) {
    int slice = 2 * size + part;
    arrays[slice] = array;
    starts[slice] = start;
    lengths[slice] = length;
    bytes += Math.max(0, length);
  }

  private void finish(long offset, long timestamp, List<Header> recordHeaders) {
    offsets[size] = offset;
    timestamps[size] = timestamp;
    if (!recordHeaders.isEmpty()) {
      keepHeaders(recordHeaders);
    }
    size++;
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private void keepHeaders(List<Header> recordHeaders) {
    if (headers == null) {
      headers = new List[offsets.length];
    }
    headers[size] = recordHeaders;
    for (Header header : recordHeaders) {
      byte[] value = header.value();
      bytes += HEAP_BYTES_PER_RECORD + header.name().length() + (value == null ? 0 : value.length);
    }
  }

  public Partition partition() {
    return partition;
  }

  /** The reader's position afterwards, past any markers and aborted records. */
  public long nextOffset() {
    return nextOffset;
  }

  public int size() {
    return size;
  }

  /** About the heap that it holds. */
  public long heapBytes() {
    return bytes + HEAP_BYTES_PER_RECORD * (1L + size);
  }

  /** A cursor that stands before the first record. */
  public RecordCursor cursor() {
    return new RecordCursor(this);
  }

  public long offset(int index) {
    return offsets[index];
  }

  public long timestamp(int index) {
    return timestamps[index];
  }

  public List<Header> headers(int index) {
    List<Header> found = headers == null ? null : headers[index];
    return found == null ? List.of() : found;
  }

  /** A record's key in an array of its own, which is a copy only if it has to be. */
  public byte @Nullable [] key(int index) {
    return whole(index, KEY);
  }

  /** A record's value in an array of its own, which is a copy only if it has to be. */
  public byte @Nullable [] value(int index) {
    return whole(index, VALUE);
  }

  /** The record as an object that holds nothing else of the batch. It is made once, when asked. */
  public LogRecord record(int index) {
    if (made == null) {
      made = new LogRecord[size];
    }
    LogRecord record = made[index];
    if (record == null) {
      record =
          new LogRecord(
              partition,
              offsets[index],
              timestamps[index],
              whole(index, KEY),
              whole(index, VALUE),
              headers(index));
      made[index] = record;
    }
    return record;
  }

  /** All its records as objects, for where speed does not matter. */
  public List<LogRecord> records() {
    return IntStream.range(0, size).mapToObj(this::record).toList();
  }

  void replaceHeaders(int index, List<Header> others) {
    requireNonNull(headers)[index] = others;
    if (made != null) {
      made[index] = null;
    }
  }

  boolean isNull(int index, int part) {
    return length(index, part) == NULL;
  }

  boolean isTooLarge(int index) {
    return length(index, VALUE) == TOO_LARGE;
  }

  String whyTooLarge(int index) {
    return "it is larger than the %d MiB that one record may take. The consumer's max.partition.fetch.bytes raises that limit"
        .formatted(start(index, VALUE) >> 20);
  }

  /** The array of a slice that is not null. */
  byte[] array(int index, int part) {
    byte[] array = arrays[2 * index + part];
    if (array == null) {
      throw new MillraceException(
          "Cannot read the record at offset %d of %s: %s"
              .formatted(offsets[index], partition, whyTooLarge(index)));
    }
    return array;
  }

  int start(int index, int part) {
    return starts[2 * index + part];
  }

  int length(int index, int part) {
    return lengths[2 * index + part];
  }

  byte @Nullable [] whole(int index, int part) {
    if (isNull(index, part)) {
      return null;
    }
    byte[] array = array(index, part);
    int start = start(index, part);
    int length = length(index, part);
    return length == array.length ? array : Arrays.copyOfRange(array, start, start + length);
  }
}
