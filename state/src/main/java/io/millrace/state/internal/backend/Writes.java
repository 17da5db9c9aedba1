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

  /** For each write: its chunk, where its key starts and ends, and its value's length. */
  private static final int FIELDS = 4;

  private int[] places = new int[0];
  private byte[][] chunks = {new byte[0]};
  private int chunk;
  private int used;
  private int size;

  void add(byte[] key, byte @Nullable [] value) {
    int length = key.length + (value == null ? 0 : value.length);
    if (chunks[chunk].length - used < length) {
      startChunk(length);
    }
    if (places.length == FIELDS * size) {
      places = Arrays.copyOf(places, FIELDS * (size + size / 2 + 8));
    }
    int place = FIELDS * size++;
    places[place] = chunk;
    places[place + 1] = used;
    places[place + 2] = used + key.length;
    places[place + 3] = value == null ? DELETE : value.length;
    System.arraycopy(key, 0, chunks[chunk], used, key.length);
    if (value != null) {
      System.arraycopy(value, 0, chunks[chunk], used + key.length, value.length);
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

  /** The latest write for each key, in key order, which RocksDB takes several times faster. */
  int[] latestInOrder() {
    int[] order = KeyOrder.of(this);
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (i + 1 == size || compare(order[i], order[i + 1]) != 0) {
        order[kept++] = order[i];
      }
    }
    return Arrays.copyOf(order, kept);
  }
}
