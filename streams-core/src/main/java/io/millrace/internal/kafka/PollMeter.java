package io.millrace.internal.kafka;

import io.millrace.internal.log.Fetched;
import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Counts a poll's bytes as the consumer unpacks them, and stops it at a limit. It is the
 * deserializer of keys and values, which is the only code of ours that runs inside a poll. The
 * thread that polls owns it.
 *
 * <p>The consumer does not call it for a null, so it cannot see a record that has only headers.
 */
final class PollMeter implements Deserializer<byte[]> {
  /**
   * Ends a poll, whose records are lost, and leaves the consumer fit only to be closed. It is an
   * error because the consumer logs each exception of a deserializer as a fault.
   */
  static final class Overflow extends Error {
    private static final long serialVersionUID = 1;

    Overflow() {
      super(null, null, false, false);
    }
  }

  private final int recordBytes;
  private long limitBytes = Long.MAX_VALUE;
  private long bytes;
  private long largestBytes;

  /** A record's key and its value come with the same object. */
  private @Nullable Headers counted;

  PollMeter(int recordBytes) {
    this.recordBytes = recordBytes;
  }

  /** The limit leaves out the largest part, so that one large record alone never passes it. */
  void startPoll(long limit) {
    limitBytes = limit;
    bytes = 0;
    largestBytes = 0;
    counted = null;
  }

  long bytes() {
    return bytes;
  }

  /** The largest key, value or set of headers in this poll. */
  long largestBytes() {
    return largestBytes;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
    if (headers != counted) {
      Header[] all = headers.toArray();
      if (all.length > 0) {
        counted = headers;
        count(bytesOf(all));
      }
    }
    count(data.remaining());
    byte[] copy = new byte[data.remaining()];
    data.get(data.position(), copy);
    return copy;
  }

  @Override
  public byte[] deserialize(String topic, byte[] data) {
    count(data.length);
    return data;
  }

  private static long bytesOf(Header[] headers) {
    long sum = 0;
    for (Header header : headers) {
      byte[] value = header.value();
      sum += Fetched.HEAP_BYTES_PER_RECORD + header.key().length();
      sum += value == null ? 0 : value.length;
    }
    return sum;
  }

  private void count(long part) {
    if (part > largestBytes) {
      if (part > recordBytes) {
        // The consumer answers with the record's place, once it has given the records before it.
        throw new SerializationException("The record is too large");
      }
      largestBytes = part;
    }
    bytes += part;
    if (bytes - largestBytes > limitBytes) {
      throw new Overflow();
    }
  }

  /** The consumer logs this beside its error for a record that is too large. */
  @Override
  public String toString() {
    return "a limit of " + (recordBytes >> 20) + " MiB on one record";
  }
}
