package io.millrace.internal.output;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.connector.Drain;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.input.ExchangeFeed;
import io.millrace.internal.input.Intake;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.RecordCursor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A task's partition of a sink connector's topic. It is read as far as the writer's queue has room,
 * and committed only as far as has been published.
 */
public final class SinkFeed extends ExchangeFeed {
  private static final long END_CHECK_MILLIS = 1000;

  final Drain<?, ?> drain;
  private final Exchange exchange;
  private boolean full;
  private long knownEnd;
  private long endCheckMillis;

  /** Where its topic ended at a time. A busy one is always a little ahead of the writer. */
  private long goal;

  private long goalMillis = Long.MAX_VALUE;

  /** All that was committed before this has been written. */
  private long caughtUpMillis;

  private long delayMillis;

  SinkFeed(Exchange exchange, int task, @Nullable Committed committed, Drain<?, ?> drain) {
    super(exchange, task, committed);
    this.exchange = exchange;
    this.drain = drain;
    this.position = drain.written();
  }

  @Override
  public void process(RecordCursor record) {
    drain.receive(record.record());
  }

  /** A destination's own offset may be ahead of the reader, whose place must not be purged. */
  @Override
  public long committable() {
    return Math.min(position, drain.published());
  }

  @Override
  public long lag() {
    return drain.unwritten() + Math.max(super.lag(), knownEnd - position);
  }

  String sink() {
    return exchange.planned().name();
  }

  /** Whether the writer's queue has no room. */
  public boolean isFull() {
    return full;
  }

  /** The writer has all the output that is at least this old. */
  Duration delay() {
    return Duration.ofMillis(delayMillis);
  }

  private void measureDelay(long nowMillis) {
    long lag = lag();
    if (lag == 0 || drain.written() >= goal) {
      caughtUpMillis = lag == 0 ? nowMillis : Math.min(goalMillis, nowMillis);
      goal = drain.written() + lag;
      goalMillis = nowMillis;
    }
    delayMillis = nowMillis - caughtUpMillis;
  }

  /** Whether it has received all that this worker has committed to it. */
  public boolean isAtEnd() {
    return !waiting && position >= exchange.written().get(partition.number());
  }

  /** Says whether the writer has got anywhere. */
  public boolean step(Intake intake, Log log, long maxQueuedBytes, WorkerContext worker) {
    long nowMillis = worker.steadyMillis();
    boolean worked = drain.settle(nowMillis);
    if (drain.takeRewind()) {
      intake.stop(List.of(this));
      position = drain.written();

      intake.start(List.of(this));
      batchEnded(0);
    }
    drain.work(nowMillis);
    full = drain.queuedBytes() >= maxQueuedBytes;
    if (!full) {
      endCheckMillis = nowMillis + END_CHECK_MILLIS;
    } else if (nowMillis >= endCheckMillis) {
      // The reader hears nothing of a partition that is paused.
      endCheckMillis = nowMillis + END_CHECK_MILLIS;
      worker
          .adminCalls()
          .ask(
              this,
              () -> log.endOffsets(List.of(partition)),
              ends -> knownEnd = requireNonNull(ends.get(partition)));
    }
    measureDelay(nowMillis);
    return worked;
  }

  /** Has all that it has received published, and says whether it is. */
  public boolean flush() {
    drain.flush();
    return drain.isFlushed();
  }

  public Optional<String> trouble() {
    return drain.trouble();
  }
}
