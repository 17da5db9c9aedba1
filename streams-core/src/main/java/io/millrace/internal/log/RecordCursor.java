package io.millrace.internal.log;

import io.millrace.process.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a batch, and stands for the record that it is on. Whoever is given it must not keep it,
 * since it moves on: {@link #record} gives what may be kept. One thread owns it.
 */
public final class RecordCursor {
  /** The key or the value of the record that the cursor is on. */
  public final class Slice {
    private final int part;

    private Slice(int part) {
      this.part = part;
    }

    public boolean isNull() {
      return batch.isNull(index, part);
    }

    /** Only for a slice that is not null. Other records may lie in the same array. */
    public byte[] array() {
      return batch.array(index, part);
    }

    public int start() {
      return batch.start(index, part);
    }

    public int length() {
      return batch.length(index, part);
    }

    /** Whether it is there, and is text that any decoding and encoding leaves as it is. */
    public boolean isAscii() {
      if (isNull()) {
        return false;
      }
      byte[] array = array();
      int all = 0;
      for (int at = start(), end = at + length(); at < end; at++) {
        all |= array[at];
      }
      return all >= 0;
    }

    /** Its bytes in an array of their own, which is a copy only if it has to be. */
    public byte @Nullable [] bytes() {
      return batch.whole(index, part);
    }
  }

  private final Fetched batch;
  private final Slice key = new Slice(Fetched.KEY);
  private final Slice value = new Slice(Fetched.VALUE);
  private int index = -1;

  RecordCursor(Fetched batch) {
    this.batch = batch;
  }

  /** Moves to the next record, and says whether there is one. */
  public boolean next() {
    return nextBefore(Long.MAX_VALUE);
  }

  /** The same, but it stays where it is if the next record is not before this offset. */
  public boolean nextBefore(long offset) {
    if (index + 1 == batch.size() || batch.offset(index + 1) >= offset) {
      return false;
    }
    index++;
    return true;
  }

  public Fetched batch() {
    return batch;
  }

  /** The record's index in its batch. */
  public int index() {
    return index;
  }

  public Partition partition() {
    return batch.partition();
  }

  public long offset() {
    return batch.offset(index);
  }

  /** Below zero if the record has none. */
  public long timestamp() {
    return batch.timestamp(index);
  }

  public Slice key() {
    return key;
  }

  public Slice value() {
    return value;
  }

  public List<Header> headers() {
    return batch.headers(index);
  }

  /** Call before the record is handed on. */
  public void replaceHeaders(List<Header> headers) {
    batch.replaceHeaders(index, headers);
  }

  /** Whether it is over the reader's limit, so that asking for its content would fail. */
  public boolean isTooLarge() {
    return batch.isTooLarge(index);
  }

  public String whyTooLarge() {
    return batch.whyTooLarge(index);
  }

  /** The record as an object that may outlive the batch. */
  public LogRecord record() {
    return batch.record(index);
  }

  /** The same without its key, value and headers. */
  public LogRecord place() {
    return new LogRecord(partition(), offset(), timestamp(), null, null, List.of());
  }
}
