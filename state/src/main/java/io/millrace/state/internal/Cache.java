package io.millrace.state.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The memory account of all the state on one worker, which owns it.
 *
 * <p>A change goes through three stages. A <em>seal</em> encodes it for the changelog. A
 * <em>checkpoint</em>, which is taken at some seals and written to the backend only after that seal
 * has committed, stores it. Only then may its cell be evicted. So a key that is not cached has the
 * backend's value, and the backend never holds uncommitted data.
 *
 * <p>All heap that grows with state is counted here: a map's cells by the map, and whatever else by
 * an {@link Account}. What is counted leaves by the next seal, or else by eviction.
 */
public final class Cache {
  /** What gives heap back when the cache is full. */
  interface Evictable {
    long bytes();

    void evictWhile(BooleanSupplier wanted);
  }

  /** One holder's heap beside its cells. */
  public final class Account {
    private long held;
    private long unstored;

    /** Of heap that no checkpoint frees. */
    public void set(long heldBytes) {
      set(heldBytes, 0);
    }

    /** The second is a part of the first, and must be zero when a checkpoint is taken. */
    void set(long heldBytes, long heldUntilStored) {
      worthSweeping |= heldBytes > held;
      bytes += heldBytes - held;
      unstoredBytes += heldUntilStored - unstored;
      held = heldBytes;
      unstored = heldUntilStored;
    }

    long bytes() {
      return held;
    }
  }

  private final long budgetBytes;
  private final Set<Evictable> evictables = new LinkedHashSet<>();

  /** The maps that have deletes in the checkpoint that is being written. */
  final List<StateMap<?>> storingDeletes = new ArrayList<>();

  /** Keys that operators have asked for, and those looked up in a backend. Metrics reset both. */
  public long lookups;

  public long misses;

  /** By the names of their stores. One is added before its store is opened. */
  public final Map<String, Audit> audits = new HashMap<>();

  long bytes;
  long unstoredBytes;
  long unsealedRawBytes;
  boolean hasUnsealed;

  /** The number of the next checkpoint, and of the last that was written. */
  int epoch = 1;

  int storedEpoch;

  /** False from a sweep that found too little to evict until there may be more. */
  boolean worthSweeping;

  public Cache(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  public long bytes() {
    return bytes;
  }

  /** Counts heap that is held beside the maps, or with a negative number, gives it back. */
  public void charge(long more) {
    bytes += more;
  }

  public boolean isOverBudget() {
    return bytes > budgetBytes;
  }

  /** At half the budget, so that work goes on in the other half while the checkpoint is written. */
  public boolean needsCheckpoint() {
    return unstoredBytes > budgetBytes / 2;
  }

  /** So far over that only work which cannot break off has brought it there. */
  public boolean isOverflowing() {
    return bytes > budgetBytes + budgetBytes / 4;
  }

  public long unstoredBytes() {
    return unstoredBytes;
  }

  /** The keys and byte arrays that have changed since the last seal. Storing them doubles them. */
  public long unsealedRawBytes() {
    return unsealedRawBytes;
  }

  public boolean hasUnstored() {
    return unstoredBytes > 0;
  }

  public boolean hasUnsealed() {
    return hasUnsealed;
  }

  /** Call once every store has been sealed. */
  public void sealed() {
    unsealedRawBytes = 0;
    hasUnsealed = false;
  }

  /** Call once every task's state has given its checkpoint. */
  public void checkpointTaken() {
    epoch++;
    unstoredBytes = 0;
  }

  /** Call once the checkpoint last taken is in the backends. */
  public void checkpointWritten() {
    storedEpoch = epoch - 1;
    worthSweeping = true;
    storingDeletes.forEach(StateMap::forgetStoredDeletes);
    storingDeletes.clear();
  }

  /**
   * Evicts until within the budget, if enough has been stored. Never call it inside an operator.
   */
  public void trim() {
    if (!isOverBudget() || !worthSweeping) {
      return;
    }
    // Largest first: a small map that stays whole never has to ask the backend.
    record Sized(Evictable holder, long bytes) {}
    long target = budgetBytes - budgetBytes / 8;
    evictables.stream()
        .map(holder -> new Sized(holder, holder.bytes()))
        .sorted(Comparator.comparingLong(sized -> -sized.bytes()))
        .takeWhile(sized -> bytes > target)
        .forEachOrdered(sized -> sized.holder().evictWhile(() -> bytes > target));
    worthSweeping = !isOverBudget();
  }

  void add(Evictable holder) {
    evictables.add(holder);
  }

  void remove(Evictable holder) {
    evictables.remove(holder);
  }
}
