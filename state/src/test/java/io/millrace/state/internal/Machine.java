package io.millrace.state.internal;

import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StateBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A store with its changelog and backend, taken through seals, checkpoints and crashes as a worker
 * would.
 */
final class Machine {
  static final String NAME = "op";

  record Logged(long offset, byte[] key, byte[] value) {}

  final List<Logged> changelog = new ArrayList<>();
  Cache cache;
  Store store;
  MemoryStorage disk = new MemoryStorage("disk");

  private final long budgetBytes;
  private final Replica replica = new Replica(NAME);
  private Backend backend;
  private StateBatch inFlight;
  private long end;

  Machine(long budgetBytes) {
    this.budgetBytes = budgetBytes;
    restartOn(disk);
  }

  void commit() {
    store.seal((key, value) -> changelog.add(new Logged(end++, key, value)));
    cache.sealed();
  }

  /** Commits, and takes a checkpoint that stays unwritten until {@link #writeCheckpoint}. */
  void takeCheckpoint() {
    writeCheckpoint();
    commit();
    inFlight = new StateBatch();
    store.checkpoint(inFlight);
    cache.checkpointTaken();
    replica.setPosition(new Replica.Position("topic", end, 0), inFlight);
  }

  void writeCheckpoint() {
    if (inFlight != null) {
      backend.write(inFlight);
      inFlight = null;
      cache.checkpointWritten();
    }
  }

  void checkpoint() {
    takeCheckpoint();
    writeCheckpoint();
  }

  /** Keeps each key's last record. Tombstones go too if no disk will need them. */
  void compact(boolean removeTombstones) {
    Map<Key, Logged> last = new HashMap<>();
    changelog.forEach(record -> last.put(Key.of(record.key()), record));
    changelog.removeIf(
        record ->
            last.get(Key.of(record.key())).offset() != record.offset()
                || (removeTombstones && record.value() == null));
  }

  void restartOn(MemoryStorage left) {
    disk = left.copy();
    backend = disk.open(0);
    inFlight = null;
    Replica.Position position = replica.position(backend);
    replica.completeDirectories(backend);
    StateBatch batch = new StateBatch();
    changelog.stream()
        .filter(record -> position == null || record.offset() >= position.offset())
        .forEach(record -> replica.replay(record.key(), record.value(), batch));
    replica.setPosition(new Replica.Position("topic", end, 0), batch);
    backend.write(batch);
    cache = new Cache(budgetBytes);
    store = new Store(NAME, backend, cache);
  }
}
