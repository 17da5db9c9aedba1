package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;

/** Keeps the {@link Owner} of each key of a table. The task's worker owns it. */
public final class UpdateOrder {
  private static final long NEVER = -1;

  private record Entry(Owner owner, long forgetAt) {}

  // Versions are offset so that having none takes one byte.
  private static final Codec<Entry> ENTRY =
      new LayoutCodec<>(
          "a row's version",
          true,
          (entry, out) ->
              out.writeSigned(entry.owner().partition())
                  .writeSigned(entry.owner().time())
                  .writeSigned(entry.owner().version() - Owner.NO_VERSION)
                  .writeSigned(entry.forgetAt()),
          in ->
              new Entry(
                  new Owner(in.readSigned(), in.readSigned(), in.readSigned() + Owner.NO_VERSION),
                  in.readSigned()));

  private final StateMap<Entry> entries;
  private final Timers deletes;

  public UpdateOrder(Store store) {
    entries = store.map(1, ENTRY);
    deletes = store.timers(2);
  }

  /** The map that updates read, by their keys. */
  public StateMap<?> rows() {
    return entries;
  }

  /** Whether the update counts. */
  public boolean admit(Key key, Owner update, boolean isDelete, long nowMillis) {
    Cell<Entry> cell = entries.cell(key);
    Entry before = cell.value();
    Owner owner = update.following(before == null ? null : before.owner());
    if (owner == null) {
      return false;
    }
    if (before != null && before.forgetAt() != NEVER) {
      deletes.remove(before.forgetAt(), key);
    }
    long forgetAt = isDelete ? nowMillis + Owner.DELETES_KEPT_MILLIS : NEVER;
    entries.set(cell, new Entry(owner, forgetAt));
    if (isDelete) {
      deletes.add(forgetAt, key);
      forgetOldDeletes(nowMillis);
    }
    return true;
  }

  /** Forgets a key whose latest update was no delete, so that any next one counts. */
  public void forget(Key key) {
    entries.delete(key);
  }

  /** Two for each new one, so that they never pile up and no step has much to do. */
  private void forgetOldDeletes(long nowMillis) {
    Timers.Timer due;
    for (int i = 0; i < 2 && (due = deletes.poll(nowMillis)) != null; i++) {
      entries.delete(due.key());
    }
  }
}
