package io.millrace.internal.commit;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.wire.Progress;
import java.util.List;
import java.util.Map;

/**
 * All that one transaction writes. Nothing changes it once it is sealed.
 *
 * @param progress by partition of the progress topic
 * @param offsets never empty, for without one the group would not check the ticket
 */
public record Commit(
    List<RecordBuffer> records,
    Map<Partition, Progress> progress,
    Map<Partition, Committed> offsets,
    Membership.Ticket ticket) {
  private static final byte[] PROGRESS_KEY = {0};

  public Commit {
    if (offsets.isEmpty()) {
      throw new IllegalArgumentException("a commit without offsets would escape fencing");
    }
  }

  /**
   * Writes the transaction, and returns the offset after its last record in each internal
   * partition.
   *
   * @param wroteAhead whether it has been begun, and holds earlier records
   */
  public Map<Partition, Long> writeTo(LogWriter writer, boolean wroteAhead) {
    if (!wroteAhead) {
      writer.begin();
    }
    // First, because the last commit's markers may still be on their way. Offsets that meet them
    // are tried again in a millisecond, while the broker would sit on records for twenty.
    writer.sendOffsets(offsets, ticket);
    records.forEach(writer::send);
    // A watermark names the exchange offsets that it covers, and those are known only once written.
    Map<Partition, Long> exchanged =
        wroteAhead || watermarksCoverRecords() ? writer.flush() : Map.of();
    progress.forEach(
        (partition, report) -> writer.send(bufferOf(partition, report.withWritten(exchanged))));
    Map<Partition, Long> ends = writer.flush();
    writer.commit();
    return ends;
  }

  private boolean watermarksCoverRecords() {
    return progress.values().stream()
        .limit(1)
        .anyMatch(
            report ->
                records.stream().anyMatch(buffer -> report.written().containsKey(buffer.topic())));
  }

  private static RecordBuffer bufferOf(Partition partition, Progress report) {
    RecordBuffer buffer = new RecordBuffer(partition.topic(), partition.number());
    buffer.add(RecordBuffer.NOW, PROGRESS_KEY, report.encode(), List.of());
    return buffer;
  }
}
