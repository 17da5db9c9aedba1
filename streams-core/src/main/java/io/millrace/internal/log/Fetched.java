package io.millrace.internal.log;

import java.util.List;

/**
 * What one poll read from one partition.
 *
 * @param records committed records in offset order; empty if the reader only passed markers
 * @param nextOffset the reader's position afterwards, past any markers and aborted records
 * @param bytes the sum of the records' {@link LogRecord#bytes}
 */
public record Fetched(Partition partition, List<LogRecord> records, long nextOffset, long bytes) {
  public Fetched(Partition partition, List<LogRecord> records, long nextOffset) {
    this(partition, records, nextOffset, records.stream().mapToLong(LogRecord::bytes).sum());
  }
}
