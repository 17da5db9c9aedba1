package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;
import java.time.Duration;

/**
 * Decides which updates of a table count when one key's come from several partitions. The task's
 * worker owns it.
 *
 * <p>A key belongs to the partition that has shown the highest version for it, and all of that
 * partition's updates count, in their order. So the last to count is the same however the
 * partitions interleave. Times stand in where either side has no version.
 */
public final class UpdateOrder {
  public static final long NO_VERSION = Long.MIN_VALUE;

  /**
   * How long a delete can still turn away an older update. Kafka itself keeps a tombstone for one
   * day by default.
   */
  static final long DELETES_KEPT_MILLIS = Duration.ofDays(7).toMillis();

  private static final long NEVER = -1;

  /** The highest time and version that the key's partition has shown. */
  private record Owner(long partition, long time, long version, long forgetAt) {}

  private static final Codec<Owner> OWNER =
      new Packed<>(
          "a row's version",
          true,
          (owner, out) ->
              out.writeSigned(owner.partition())
                  .writeSigned(owner.time())
                  .writeSigned(owner.version() - NO_VERSION)
                  .writeSigned(owner.forgetAt()),
          in ->
              new Owner(
                  in.readSigned(), in.readSigned(), in.readSigned() + NO_VERSION, in.readSigned()));

  private final StateMap<Owner> owners;
  private final Timers deletes;

  public UpdateOrder(Store store) {
    owners = store.map(1, OWNER);
    deletes = store.timers(2);
  }

  /** The map that updates read, by their keys. */
  public StateMap<?> rows() {
    return owners;
  }

  /** Whether the update counts. Between equal versions the higher partition wins. */
  public boolean admit(
      Key key, long partition, long time, long version, boolean isDelete, long nowMillis) {
    Cell<Owner> cell = owners.cell(key);
    Owner owner = cell.value();
    long highestTime = time;
    long highestVersion = version;
    if (owner != null && owner.partition() == partition) {
      highestTime = Math.max(time, owner.time());
      highestVersion = version == NO_VERSION ? version : Math.max(version, owner.version());
    } else if (owner != null) {
      int order =
          version == NO_VERSION || owner.version() == NO_VERSION
              ? Long.compare(time, owner.time())
              : Long.compare(version, owner.version());
      if (order < 0 || (order == 0 && partition < owner.partition())) {
        return false;
      }
    }
    if (owner != null && owner.forgetAt() != NEVER) {
      deletes.remove(owner.forgetAt(), key);
    }
    long forgetAt = isDelete ? nowMillis + DELETES_KEPT_MILLIS : NEVER;
    owners.set(cell, new Owner(partition, highestTime, highestVersion, forgetAt));
    if (isDelete) {
      deletes.add(forgetAt, key);
      forgetOldDeletes(nowMillis);
    }
    return true;
  }

  /** Two for each new one, so that they never pile up and no step has much to do. */
  private void forgetOldDeletes(long nowMillis) {
    Timers.Timer due;
    for (int i = 0; i < 2 && (due = deletes.poll(nowMillis)) != null; i++) {
      owners.delete(due.key());
    }
  }
}
