package io.millrace.internal.log;

import io.millrace.process.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record as read from the log. A timestamp below zero means that it has none. */
public record LogRecord(
    Partition partition,
    long offset,
    long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<Header> headers) {
  /** Where it is, for a message. */
  public String place() {
    return "offset " + offset + " of " + partition;
  }

  /** About its size, uncompressed. */
  public int bytes() {
    return RecordBuffer.bytesOf(key, value, headers);
  }
}
