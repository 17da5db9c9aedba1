package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Key;
import java.util.Collection;
import java.util.function.BiConsumer;

/** When each row of a table expires, in write time. */
final class RowLifetimes {
  /** It takes this map number and the next. */
  static final int FIRST_MAP = 3;

  private final OperatorContext context;
  private final long millis;
  private final Deadlines deadlines;
  private final Deadlines.Action expire;

  /**
   * Opens them.
   *
   * @param delete removes a row, and emits its tombstone with this stamp
   */
  RowLifetimes(OperatorContext context, long millis, BiConsumer<Key, Stamp> delete) {
    this.context = context;
    this.millis = millis;
    this.deadlines = new Deadlines(context.store(), FIRST_MAP, key -> key);
    // The tombstone is neither older than its row nor late.
    this.expire =
        (key, due, rowTime) ->
            delete.accept(key, context.stampAt(Math.max(rowTime, context.watermark())));
  }

  /** Call before a row is read: it may have expired since the last sweep. */
  void expireIfDue(Key key, long time) {
    deadlines.takeIfDue(key, context.writeTime(time), expire);
  }

  /** Notes that a row has been written or deleted. */
  void changed(Key key, boolean exists, long eventTime) {
    if (exists) {
      deadlines.renew(
          key, context.writeTime(eventTime) + millis, context.nowMillis() + millis, eventTime);
    } else {
      deadlines.cancel(key);
    }
  }

  void prefetch(Collection<Key> keys) {
    deadlines.prefetch(keys);
  }

  /** Deletes the rows that have expired. Says whether it has finished. */
  boolean sweep() {
    return deadlines.takeUpTo(context.clock(), context, expire);
  }

  long nextDeadline() {
    return deadlines.earliest();
  }

  /** Before this, no row that is there or is yet to be written can end. */
  boolean awaitsClock(long written) {
    return written >= Math.min(deadlines.earliest(), context.clock() + millis);
  }
}
