package io.millrace.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.process.Header;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records on their way to one topic, packed into a few large arrays: a commit's worth of separate
 * objects would outlive the young generation. Filled by a worker, then read by its committer.
 */
public final class RecordBuffer {
  /** As a partition: the default partitioner chooses, by key. */
  public static final int BY_KEY = -1;

  /** As a timestamp: the time of writing. */
  public static final long NOW = -1;

  private static final int FIRST_CHUNK_BYTES = 256;
  // Under half of G1's smallest region, so that a chunk is never a humongous object.
  private static final int MAX_CHUNK_BYTES = 256 << 10;
  private static final int FIXED_BYTES = Long.BYTES + 3 * Integer.BYTES;

  /** Receives each record, in arrays of its own. */
  public interface Visitor {
    void visit(
        long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers);
  }

  private final String topic;
  private final int partition;
  private final List<ByteBuffer> chunks = new ArrayList<>();
  private ByteBuffer last = ByteBuffer.allocate(0);
  private int size;

  public RecordBuffer(String topic, int partition) {
    this.topic = topic;
    this.partition = partition;
  }

  public String topic() {
    return topic;
  }

  public int partition() {
    return partition;
  }

  public int size() {
    return size;
  }

  /** The bytes that a record takes here, which is also close to its size in the log. */
  public static int bytesOf(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    int bytes = FIXED_BYTES + length(key) + length(value);
    for (int i = 0; i < headers.size(); i++) {
      Header header = headers.get(i);
      bytes += 2 * Integer.BYTES + header.name().getBytes(UTF_8).length + length(header.value());
    }
    return bytes;
  }

  /** Copies a record in, and returns the bytes that it takes. */
  public int add(
      long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    int bytes = bytesOf(key, value, headers);
    if (last.remaining() < bytes) {
      int grown = Math.min(MAX_CHUNK_BYTES, Math.max(FIRST_CHUNK_BYTES, 2 * last.capacity()));
      last = ByteBuffer.allocate(Math.max(grown, bytes));
      chunks.add(last);
    }
    last.putLong(timestamp);
    put(key);
    put(value);
    last.putInt(headers.size());
    for (int i = 0; i < headers.size(); i++) {
      put(headers.get(i).name().getBytes(UTF_8));
      put(headers.get(i).value());
    }
    size++;
    return bytes;
  }

  /** Visits the records in the order in which they were added. */
  public void forEach(Visitor visitor) {
    for (ByteBuffer chunk : chunks) {
      ByteBuffer in = chunk.duplicate().flip();
      while (in.hasRemaining()) {
        visitor.visit(in.getLong(), take(in), take(in), takeHeaders(in));
      }
    }
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  private void put(byte @Nullable [] bytes) {
    if (bytes == null) {
      last.putInt(-1);
    } else {
      last.putInt(bytes.length).put(bytes);
    }
  }

  private static byte @Nullable [] take(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  private static List<Header> takeHeaders(ByteBuffer in) {
    int count = in.getInt();
    if (count == 0) {
      return List.of();
    }
    List<Header> headers = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      headers.add(new Header(new String(requireNonNull(take(in)), UTF_8), take(in)));
    }
    return headers;
  }
}
