package io.millrace.internal.log;

import java.util.Map;

/**
 * Writes transactions, one at a time, from one thread at a time. After any failure the outcome is
 * unknown: close the writer, open another of the same id, and ask the log what was committed.
 */
public interface LogWriter extends AutoCloseable {
  void begin();

  void send(RecordBuffer records);

  /**
   * Waits until all that was sent is stored. A refused record fails here, or at the commit.
   *
   * @return the offset after the last record, for each partition that a buffer has named in this
   *     transaction
   */
  Map<Partition, Long> flush();

  /**
   * Adds offsets to the transaction. Fails unless the ticket is of the group's current generation.
   * There must be at least one offset, since Kafka checks nothing otherwise.
   */
  void sendOffsets(Map<Partition, Committed> offsets, Membership.Ticket ticket);

  void commit();

  /** Tries briefly to abort an open transaction, and never fails. */
  @Override
  void close();
}
