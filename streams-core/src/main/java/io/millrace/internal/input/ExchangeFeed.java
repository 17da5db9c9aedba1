package io.millrace.internal.input;

import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.RecordCursor;
import org.jspecify.annotations.Nullable;

/** A task's partition of an exchange topic. */
public class ExchangeFeed extends Feed.Committing {
  private final Exchange exchange;

  public ExchangeFeed(Exchange exchange, int task, @Nullable Committed committed) {
    // Nothing is purged before an offset has been committed.
    super(exchange.partition(task), committed == null ? 0 : committed.offset());
    this.exchange = exchange;
  }

  @Override
  public void process(RecordCursor record) {
    exchange.receive(record.record());
  }

  @Override
  public int stage() {
    return exchange.stage();
  }

  @Override
  public void batchEnded(int records) {
    exchange.readUpTo(partition.number(), position);
  }
}
