package io.millrace.testkit.simulation;

import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StateBatch;
import io.millrace.state.internal.backend.Storage;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;

/** Local state that calls back around each write, where a fault may strike. */
record Disk(MemoryStorage contents, IntConsumer aroundWrite) implements Storage {
  @Override
  public String id() {
    return contents.id();
  }

  @Override
  public Set<Integer> tasks() {
    return contents.tasks();
  }

  @Override
  public Backend open(int task) {
    Backend backend = contents.open(task);
    return backend == null ? null : new Watched(backend, () -> aroundWrite.accept(task));
  }

  @Override
  public void wipe(int task) {
    contents.wipe(task);
  }

  @Override
  public void close() {
    contents.close();
  }

  private record Watched(Backend backend, Runnable aroundWrite) implements Backend {
    @Override
    public byte[] get(byte[] key) {
      return backend.get(key);
    }

    @Override
    public List<byte[]> getAll(List<byte[]> keys) {
      return backend.getAll(keys);
    }

    @Override
    public List<Entry> range(byte[] from, byte[] to, int limit) {
      return backend.range(from, to, limit);
    }

    @Override
    public void write(StateBatch batch) {
      aroundWrite.run();
      backend.write(batch);
      aroundWrite.run();
    }

    @Override
    public void flush() {
      backend.flush();
    }

    @Override
    public void close() {
      backend.close();
    }
  }
}
