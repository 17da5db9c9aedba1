package io.millrace.state.internal.backend;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One task's sorted byte store. One thread may write while another reads; closing waits for
 * neither, so its owner does. Failures are {@link StorageException}s, and never look like an absent
 * key or the end of a range.
 */
public interface Backend extends AutoCloseable {
  /** Values may be of any size, so a number of entries alone does not bound a read. */
  int MAX_RUN_BYTES = 1 << 20;

  /** A stored key and its value. */
  record Entry(byte[] key, byte[] value) {
    int bytes() {
      return key.length + value.length;
    }
  }

  byte @Nullable [] get(byte[] key);

  /** The keys' values, in the same order. */
  List<byte @Nullable []> getAll(List<byte[]> keys);

  /**
   * The first entries from one key up to, and without, another. It stops as soon as they are {@link
   * #isFull full}.
   */
  List<Entry> range(byte[] from, byte[] to, int limit);

  /** Whether a {@link #range} stopped at a limit, so that more may follow it. */
  static boolean isFull(List<Entry> run, int limit) {
    long bytes = 0;
    for (Entry entry : run) {
      bytes += entry.bytes();
    }
    return isFull(run.size(), bytes, limit);
  }

  static boolean isFull(int entries, long bytes, int limit) {
    return entries >= limit || bytes >= MAX_RUN_BYTES;
  }

  /** Where to go on after a {@link #range}; null if nothing follows it. */
  static byte @Nullable [] resumeAfter(List<Entry> run, int limit) {
    if (!isFull(run, limit)) {
      return null;
    }
    byte[] last = run.get(run.size() - 1).key();
    return Arrays.copyOf(last, last.length + 1);
  }

  /** Passes on all of a range, in runs that are not empty. */
  default void forEachRun(byte[] from, byte[] to, int limit, Consumer<List<Entry>> action) {
    for (byte[] next = from; next != null; ) {
      List<Entry> run = range(next, to, limit);
      if (!run.isEmpty()) {
        action.accept(run);
      }
      next = resumeAfter(run, limit);
    }
  }

  /**
   * Applies a batch in the order that {@link StateBatch} gives. A crash may lose the latest writes.
   */
  void write(StateBatch batch);

  /** Makes what was written outlast a crash. */
  void flush();

  @Override
  void close();
}
