package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.Timers;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows through time, as far back as they may still be asked for. The task's worker owns
 * it.
 *
 * <p>A key's newest version lies under the key itself, which answers most questions by one point
 * lookup. Each older one lies under the key and the time at which it was replaced, which is also
 * when it expires. Of two versions with one time, the later to arrive counts.
 */
final class Versions<R> {
  private record Version<R>(long from, @Nullable R row) {}

  private final StateMap<Version<R>> newest;
  private final StateMap<Version<R>> older;
  private final Timers expiries;

  /** No question is for a time before this. */
  private long horizon = Long.MIN_VALUE;

  /** Uses three map numbers. */
  Versions(Store store, int firstMap, Codec<R> rows) {
    Codec<Version<R>> codec =
        new LayoutCodec<>(
            "a version of " + rows.format(),
            false,
            (version, out) ->
                LayoutCodec.write(out.writeSigned(version.from()), rows, version.row()),
            in -> new Version<>(in.readSigned(), LayoutCodec.read(in, rows)));
    newest = store.map(firstMap, codec);
    older = store.map(firstMap + 1, codec, Placement.KEY_FIRST);
    expiries = store.timers(firstMap + 2);
  }

  StateMap<?> newest() {
    return newest;
  }

  @Nullable R at(Key key, long time) {
    Version<R> version = newest.get(key);
    if (version != null && version.from() > time) {
      StateCursor<Version<R>> replaced = replacedAfter(key, time);
      version = replaced.next() ? replaced.value() : null;
    }
    return version != null && version.from() <= time ? version.row() : null;
  }

  /** Adds a version, in any order of time. A null row is a delete. */
  void put(Key key, long time, @Nullable R row) {
    Version<R> added = new Version<>(time, row);
    Version<R> last = newest.get(key);
    if (last == null || last.from() <= time) {
      if (last != null) {
        keep(key, last, time);
      }
      newest.put(key, added);
      if (row == null) {
        expiries.add(time + Owner.DELETES_KEPT_MILLIS, key);
      }
      return;
    }
    StateCursor<Version<R>> replaced = replacedAfter(key, time);
    if (!replaced.next()) {
      keep(key, added, last.from());
    } else if (replaced.value().from() > time) {
      keep(key, added, replaced.value().from());
    } else {
      keep(key, replaced.value(), time);
      older.put(replaced.key(), added);
    }
  }

  /** Deletes the versions that ended by this time. Returns false if it has to go on later. */
  boolean forgetBefore(long time, BooleanSupplier shouldYield) {
    horizon = time;
    Timers.Timer due;
    while ((due = expiries.poll(time)) != null) {
      older.delete(slot(due.key(), due.time()));
      Version<R> last = newest.get(due.key());
      if (last != null
          && last.row() == null
          && last.from() + Owner.DELETES_KEPT_MILLIS <= due.time()) {
        newest.delete(due.key());
      }
      if (shouldYield.getAsBoolean()) {
        return false;
      }
    }
    return true;
  }

  private void keep(Key key, Version<R> version, long until) {
    if (version.from() < until && until > horizon) {
      older.put(slot(key, until), version);
      expiries.add(until, key);
    }
  }

  private StateCursor<Version<R>> replacedAfter(Key key, long time) {
    return older.scan(slot(key, time + 1), slot(key, Long.MAX_VALUE));
  }

  private static Key slot(Key key, long until) {
    return new ByteWriter().writeBytes(key.bytes()).writeOrdered(until).toKey();
  }
}
