package io.millrace.state.internal.backend;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One task's sorted byte store. One thread may write while another reads; closing waits for
 * neither, so its owner does. Failures are {@link StorageException}s, and never look like an absent
 * key or the end of a range.
 */
public interface Backend extends AutoCloseable {
  /** A stored key and its value. */
  record Entry(byte[] key, byte[] value) {}

  byte @Nullable [] get(byte[] key);

  /** The keys' values, in the same order. */
  List<byte @Nullable []> getAll(List<byte[]> keys);

  /** The first entries from one key up to, and without, another. */
  List<Entry> range(byte[] from, byte[] to, int limit);

  /**
   * Applies a batch in the order that {@link StateBatch} gives. A crash may lose the latest writes.
   */
  void write(StateBatch batch);

  /** Makes what was written outlast a crash. */
  void flush();

  @Override
  void close();
}
