package io.millrace.state.internal.backend;

import java.nio.ByteBuffer;
import org.rocksdb.DirectSlice;

/**
 * A reusable place for bytes that RocksDB is to read. Given an array or a buffer instead, its
 * native code calls back into the JVM several times, which costs as much as writing the entry.
 */
final class NativeBytes implements AutoCloseable {
  private ByteBuffer buffer = ByteBuffer.allocateDirect(256);
  private DirectSlice slice = new DirectSlice(buffer, 0);
  private int length;

  void set(byte[] array, int from, int newLength) {
    if (newLength > buffer.capacity()) {
      slice.close();
      buffer = ByteBuffer.allocateDirect(2 * newLength);
      slice = new DirectSlice(buffer, newLength);
    } else if (newLength != length) {
      slice.setLength(newLength);
    }
    length = newLength;
    buffer.put(0, array, from, length);
  }

  DirectSlice slice() {
    return slice;
  }

  @Override
  public void close() {
    slice.close();
  }
}
