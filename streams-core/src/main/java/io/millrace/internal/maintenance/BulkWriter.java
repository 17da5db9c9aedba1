package io.millrace.internal.maintenance;

import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Outgoing;
import io.millrace.internal.log.Partition;
import org.jspecify.annotations.Nullable;

/** Writes any number of records, in transactions of bounded size. One thread owns it. */
final class BulkWriter {
  private static final long TRANSACTION_BYTES = 16 << 20;

  private final LogWriter writer;
  private final Outgoing outgoing = new Outgoing();

  BulkWriter(LogWriter writer) {
    this.writer = writer;
  }

  void add(Partition to, byte[] key, byte @Nullable [] value) {
    outgoing.lane(to).add(key, value);
    if (outgoing.bytes() >= TRANSACTION_BYTES) {
      commit();
    }
  }

  void commit() {
    if (outgoing.bytes() > 0) {
      writer.begin();
      outgoing.take().forEach(writer::send);
      writer.flush();
      writer.commit();
    }
  }
}
