package io.millrace.internal.input;

import io.millrace.internal.context.Activity;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
import io.millrace.status.PauseReason;
import org.jspecify.annotations.Nullable;

/** A partition that a worker reads, and what it does with the records. That worker owns it. */
public abstract class Feed implements Pausable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public final Partition partition;

  /** The next offset to process. */
  public long position;

  /** Offsets that the reader has yet to fetch, as last heard; -1 if not known yet. */
  public long unfetched = -1;

  /** Whether fetched records are waiting to be processed. */
  public boolean waiting;

  private @Nullable PauseReason pause;

  /** What the reader was last told. */
  boolean pausedInReader;

  /** No record from this offset on is processed, even if it has been fetched. */
  public long limit = NO_LIMIT;

  /** The offset after the last that has been fetched. */
  public long fetchedUpTo;

  public Feed(Partition partition, long position) {
    this.partition = partition;
    this.position = position;
  }

  /** The id of the stage that takes its records. */
  public int stage() {
    return Activity.NO_STAGE;
  }

  /** Takes the record that the cursor is on, and does not keep the cursor. */
  public abstract void process(RecordCursor record);

  @Override
  public String name() {
    return partition.toString();
  }

  @Override
  public @Nullable PauseReason pause() {
    return pause;
  }

  @Override
  public void setPause(@Nullable PauseReason reason) {
    pause = reason;
  }

  @Override
  public long lag() {
    return Math.max(0, unfetched) + Math.max(0, fetchedUpTo - position);
  }

  /** Called when all that one poll fetched has been processed, and the position is past it. */
  public void batchEnded(int records) {}

  /** A feed whose position is committed to the group. */
  public abstract static class Committing extends Feed {
    private @Nullable Committed sealed;

    Committing(Partition partition, long position) {
      super(partition, position);
    }

    public boolean hasMoved() {
      return sealed == null || sealed.offset() != committable();
    }

    public Committed seal() {
      sealed = new Committed(committable(), note());
      return sealed;
    }

    /** The offset before which nothing needs to be read again. */
    public long committable() {
      return position;
    }

    String note() {
      return "";
    }
  }
}
