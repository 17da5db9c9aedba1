package io.millrace.state.internal.backend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Local state on the heap, for tests. It outlasts {@link #close}, as a disk would. */
public final class MemoryStorage implements Storage {
  private final String id;
  private final Map<Integer, NavigableMap<byte[], byte[]>> tasks = new TreeMap<>();
  private final Map<Integer, Predicate<byte[]>> unreadable = new ConcurrentHashMap<>();
  private final Set<Integer> open = new HashSet<>();

  public MemoryStorage(String id) {
    this.id = id;
  }

  /** What a crash at this moment would leave behind. */
  public synchronized MemoryStorage copy() {
    MemoryStorage copy = new MemoryStorage(id);
    tasks.forEach((task, data) -> copy.tasks.put(task, new TreeMap<>(data)));
    copy.unreadable.putAll(unreadable);
    return copy;
  }

  /** Until the task is wiped, a read that meets one of these keys reports damage. */
  public void damage(int task, Predicate<byte[]> keys) {
    unreadable.put(task, keys);
  }

  /** The number of entries held, in all tasks. */
  public synchronized long size() {
    return tasks.values().stream().mapToLong(Map::size).sum();
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public synchronized Set<Integer> tasks() {
    return new TreeSet<>(tasks.keySet());
  }

  @Override
  public synchronized @Nullable Backend open(int task) {
    return open.add(task)
        ? new Task(
            task, tasks.computeIfAbsent(task, unused -> new TreeMap<>(Arrays::compareUnsigned)))
        : null;
  }

  @Override
  public synchronized void wipe(int task) {
    if (!open.contains(task)) {
      tasks.remove(task);
      unreadable.remove(task);
    }
  }

  @Override
  public synchronized void close() {
    open.clear();
  }

  private final class Task implements Backend {
    private final int task;
    private final NavigableMap<byte[], byte[]> data;

    Task(int task, NavigableMap<byte[], byte[]> data) {
      this.task = task;
      this.data = data;
    }

    @Override
    public synchronized byte @Nullable [] get(byte[] key) {
      return data.get(readable(key));
    }

    private byte[] readable(byte[] key) {
      Predicate<byte[]> damaged = unreadable.get(task);
      if (damaged != null && damaged.test(key)) {
        throw new StorageException("The local state of task " + task + " is damaged", null, task);
      }
      return key;
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
      List<byte @Nullable []> values = new ArrayList<>();
      keys.forEach(key -> values.add(get(key)));
      return values;
    }

    @Override
    public synchronized List<Entry> range(byte[] from, byte[] to, int limit) {
      List<Entry> entries = new ArrayList<>();
      long bytes = 0;
      for (Map.Entry<byte[], byte[]> entry : data.tailMap(from).entrySet()) {
        if (Backend.isFull(entries.size(), bytes, limit)
            || Arrays.compareUnsigned(entry.getKey(), to) >= 0) {
          break;
        }
        entries.add(new Entry(readable(entry.getKey()), entry.getValue()));
        bytes += entry.getKey().length + entry.getValue().length;
      }
      return entries;
    }

    @Override
    public synchronized void write(StateBatch batch) {
      apply(batch.inOrder());
      batch.ranges.forEach(range -> data.subMap(range.from(), range.to()).clear());
      apply(batch.lastInOrder());
    }

    private void apply(Merge writes) {
      while (writes.next()) {
        byte[] value = writes.value();
        if (value == null) {
          data.remove(writes.key());
        } else {
          data.put(writes.key(), value);
        }
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
      synchronized (MemoryStorage.this) {
        open.remove(task);
      }
    }
  }
}
