package io.millrace.state.internal.backend;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Numbered puts and deletes, packed into a few arrays: as millions of objects they would outlive
 * the young generation, and take twice the room. A value follows its key.
 */
final class Writes implements KeyOrder.Keys {
  // Under half of G1's smallest region, so that a chunk is never a humongous object.
  private static final int MAX_CHUNK_BYTES = 256 << 10;
  private static final int DELETE = -1;
  private static final byte[] NO_PREFIX = {};

  /** For each write: its chunk, where its key starts and ends, and its value's length. */
  private static final int FIELDS = 4;

  private int[] places = new int[0];
  private byte[][] chunks = {new byte[0]};
  private int chunk;
  private int used;
  private int size;

  void add(byte[] key, byte @Nullable [] value) {
    add(NO_PREFIX, key, value);
  }

  /** The same for a key in two parts. */
  void add(byte[] prefix, byte[] rest, byte @Nullable [] value) {
    int keyLength = prefix.length + rest.length;
    int length = keyLength + (value == null ? 0 : value.length);
    if (chunks[chunk].length - used < length) {
      startChunk(length);
    }
    if (places.length == FIELDS * size) {
      places = Arrays.copyOf(places, FIELDS * (size + size / 2 + 8));
    }
    int place = FIELDS * size++;
    places[place] = chunk;
    places[place + 1] = used;
    places[place + 2] = used + keyLength;
    places[place + 3] = value == null ? DELETE : value.length;
    System.arraycopy(prefix, 0, chunks[chunk], used, prefix.length);
    System.arraycopy(rest, 0, chunks[chunk], used + prefix.length, rest.length);
    if (value != null) {
      System.arraycopy(value, 0, chunks[chunk], used + keyLength, value.length);
    }
    used += length;
  }

  private void startChunk(int atLeast) {
    int grown = Math.min(MAX_CHUNK_BYTES, 2 * used + 64);
    if (++chunk == chunks.length) {
      chunks = Arrays.copyOf(chunks, 2 * chunk);
    }
    // A large value gets a chunk of its own, or up to half of each would stay empty.
    chunks[chunk] = new byte[atLeast > MAX_CHUNK_BYTES / 8 ? atLeast : Math.max(grown, atLeast)];
    used = 0;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public byte[] array(int write) {
    return chunks[places[FIELDS * write]];
  }

  @Override
  public int from(int write) {
    return places[FIELDS * write + 1];
  }

  @Override
  public int to(int write) {
    return places[FIELDS * write + 2];
  }

  boolean isDelete(int write) {
    return valueLength(write) == DELETE;
  }

  int valueLength(int write) {
    return places[FIELDS * write + 3];
  }

  byte[] key(int write) {
    return Arrays.copyOfRange(array(write), from(write), to(write));
  }

  byte @Nullable [] value(int write) {
    return isDelete(write)
        ? null
        : Arrays.copyOfRange(array(write), to(write), to(write) + valueLength(write));
  }

  /** Brings the write into the processor's cache, if the result is used. */
  int touch(int write) {
    byte[] array = array(write);
    return array.length == 0
        ? 0
        : array[Math.min(from(write), array.length - 1)]
            + array[Math.min(to(write), array.length - 1)];
  }

  long heapBytes() {
    long bytes = (long) Integer.BYTES * places.length;
    for (int i = 0; i <= chunk; i++) {
      bytes += chunks[i].length;
    }
    return bytes;
  }
}
