package io.millrace.internal.task;

import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogRecord;
import org.jspecify.annotations.Nullable;

/** A task's partition of an exchange topic. */
class ExchangeFeed extends Feed.Committing {
  private final Exchange exchange;

  ExchangeFeed(Exchange exchange, int task, @Nullable Committed committed) {
    // Nothing is purged before an offset has been committed.
    super(exchange.partition(task), committed == null ? 0 : committed.offset());
    this.exchange = exchange;
  }

  @Override
  void process(LogRecord record) {
    exchange.receive(record);
  }

  @Override
  void batchEnded(boolean hadRecords) {
    exchange.readUpTo(partition.number(), position);
  }
}
