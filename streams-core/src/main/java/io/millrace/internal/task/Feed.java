package io.millrace.internal.task;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import org.jspecify.annotations.Nullable;

/** A partition that a worker reads, and what it does with the records. That worker owns it. */
abstract class Feed {
  static final long NO_LIMIT = Long.MAX_VALUE;

  final Partition partition;

  /** The next offset to process. */
  long position;

  /** Offsets that the reader has yet to fetch, as last heard; -1 if not known yet. */
  long unfetched = -1;

  /** Whether fetched records are waiting to be processed. */
  boolean waiting;

  boolean paused;

  /** Whether it waits for a trigger. Unlike a paused feed, it may be found idle meanwhile. */
  boolean held;

  /** No record from this offset on is processed, even if it has been fetched. */
  long limit = NO_LIMIT;

  /** The offset after the last that has been fetched. */
  long fetchedUpTo;

  Feed(Partition partition, long position) {
    this.partition = partition;
    this.position = position;
  }

  abstract void process(LogRecord record);

  long lag() {
    return Math.max(0, unfetched) + Math.max(0, fetchedUpTo - position);
  }

  /** Called when all that one poll fetched has been processed, and the position is past it. */
  void batchEnded(boolean hadRecords) {}

  /** A feed whose position is committed to the group. */
  abstract static class Committing extends Feed {
    private @Nullable Committed sealed;

    Committing(Partition partition, long position) {
      super(partition, position);
    }

    boolean hasMoved() {
      return sealed == null || sealed.offset() != committable();
    }

    Committed seal() {
      sealed = new Committed(committable(), note());
      return sealed;
    }

    /** The offset before which nothing needs to be read again. */
    long committable() {
      return position;
    }

    String note() {
      return "";
    }
  }
}
