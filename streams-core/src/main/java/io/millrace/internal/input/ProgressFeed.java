package io.millrace.internal.input;

import io.millrace.internal.context.Blame;
import io.millrace.internal.exchange.ProgressBoard;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
import org.jspecify.annotations.Nullable;

/**
 * One task's progress records. Those that had been replaced when reading began are passed over: a
 * task that has gained a partition since has taken their watermarks back.
 */
public final class ProgressFeed extends Feed {
  private final ProgressBoard board;
  private final Blame blame;
  private final long endAtStart;
  private @Nullable LogRecord latest;

  public ProgressFeed(Partition partition, long start, long end, ProgressBoard board, Blame blame) {
    super(partition, start);
    this.board = board;
    this.blame = blame;
    this.endAtStart = end;
  }

  @Override
  public void process(RecordCursor record) {
    latest = record.record();
  }

  @Override
  public void batchEnded(int records) {
    if (latest != null && position >= endAtStart) {
      if (!blame.isSkipped(partition, latest.offset())) {
        board.receive(latest);
      }
      latest = null;
    }
  }
}
