package io.millrace.state.internal.backend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A backend that can hold sorted batches on the heap, where reads find them, and write them to
 * another later. A restored task so runs before its state is on disk, and that state is written
 * once, as one table, and not as several that must then be merged.
 *
 * <p>Staged batches act as one batch. Its range deletes and positions take effect only when it is
 * stored, so a crash or {@link #close} leaves the older positions. Any thread may read. Writers
 * take turns.
 */
public final class StagedBackend implements Backend {
  /** Both oldest first. */
  private record Staged(List<StateBatch> batches, List<SortedWrites> runs, long bytes) {
    static final Staged NOTHING = new Staged(List.of(), List.of(), 0);
  }

  private final Backend stored;

  /** Read before {@link #stored}, which has a batch before this lets go of it. */
  private volatile Staged staged = Staged.NOTHING;

  private volatile @Nullable StorageException failedRead;

  public StagedBackend(Backend stored) {
    this.stored = stored;
  }

  /** Shows the batch's puts and deletes to reads. It must not change from now on. */
  public synchronized void stage(StateBatch batch) {
    List<SortedWrites> added = batch.sorted();
    Staged before = staged;
    staged =
        new Staged(
            Stream.concat(before.batches.stream(), Stream.of(batch)).toList(),
            Stream.concat(before.runs.stream(), added.stream()).toList(),
            before.bytes + batch.sortedBytes());
  }

  /** The heap that staged batches hold. Above zero if there are any. */
  public long stagedBytes() {
    return staged.bytes;
  }

  /** Tells the worker of a failure that a query met, or that user code caught. */
  public void rethrowFailedRead() {
    StorageException failure = failedRead;
    if (failure != null) {
      throw failure;
    }
  }

  private <T extends @Nullable Object> T read(Supplier<T> read) {
    try {
      return read.get();
    } catch (StorageException e) {
      failedRead = e;
      throw e;
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    List<SortedWrites> runs = staged.runs;
    return runs.isEmpty() ? read(() -> stored.get(key)) : getAll(List.of(key)).get(0);
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    List<SortedWrites> runs = staged.runs;
    if (runs.isEmpty()) {
      return read(() -> stored.getAll(keys));
    }
    List<byte @Nullable []> values = Arrays.asList(new byte[keys.size()][]);
    List<Integer> missing = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      if (!find(runs, keys.get(i), values, i)) {
        missing.add(i);
      }
    }
    if (!missing.isEmpty()) {
      List<byte @Nullable []> found =
          read(() -> stored.getAll(missing.stream().map(keys::get).toList()));
      for (int i = 0; i < missing.size(); i++) {
        values.set(missing.get(i), found.get(i));
      }
    }
    return values;
  }

  private static boolean find(
      List<SortedWrites> runs, byte[] key, List<byte @Nullable []> values, int place) {
    for (int i = runs.size() - 1; i >= 0; i--) {
      int write = runs.get(i).find(key);
      if (write != SortedWrites.ABSENT) {
        values.set(place, runs.get(i).writes.value(write));
        return true;
      }
    }
    return false;
  }

  @Override
  public List<Entry> range(byte[] from, byte[] to, int limit) {
    List<SortedWrites> runs = staged.runs;
    List<Entry> page = read(() -> stored.range(from, to, limit));
    if (runs.isEmpty()) {
      return page;
    }
    List<Entry> entries = new ArrayList<>();
    Merge newer = new Merge(runs, from);
    byte[] key = nextBefore(to, newer);
    byte[] more = Backend.resumeAfter(page, limit);
    long bytes = 0;
    for (int at = 0; !Backend.isFull(entries.size(), bytes, limit); ) {
      if (at == page.size() && more != null) {
        byte[] next = more;
        page = read(() -> stored.range(next, to, limit));
        more = Backend.resumeAfter(page, limit);
        at = 0;
      }
      Entry older = at < page.size() ? page.get(at) : null;
      if (older != null && (key == null || Arrays.compareUnsigned(older.key(), key) < 0)) {
        entries.add(older);
        bytes += older.bytes();
        at++;
      } else if (key == null) {
        break;
      } else {
        byte[] value = newer.value();
        if (value != null) {
          entries.add(new Entry(key, value));
          bytes += key.length + value.length;
        }
        at += older != null && Arrays.equals(older.key(), key) ? 1 : 0;
        key = nextBefore(to, newer);
      }
    }
    return entries;
  }

  private static byte @Nullable [] nextBefore(byte[] end, Merge merge) {
    byte[] key = merge.next() ? merge.key() : null;
    return key != null && Arrays.compareUnsigned(key, end) < 0 ? key : null;
  }

  /** Stores what is staged first. */
  @Override
  public synchronized void write(StateBatch batch) {
    store();
    stored.write(batch);
  }

  /** Stores what is staged first. */
  @Override
  public synchronized void flush() {
    store();
    stored.flush();
  }

  private void store() {
    if (!staged.batches.isEmpty()) {
      stored.write(StateBatch.joining(staged.batches));
      staged = Staged.NOTHING;
    }
  }

  @Override
  public void close() {
    staged = Staged.NOTHING;
    stored.close();
  }
}
