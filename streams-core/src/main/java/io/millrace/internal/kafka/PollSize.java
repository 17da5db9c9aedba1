package io.millrace.internal.kafka;

/**
 * Chooses how many records a consumer may unpack in one poll. Many are faster, and few are safe.
 * Its reader owns it.
 *
 * <ul>
 *   <li>An overflow at least halves the number, and a poll of one record cannot overflow. So
 *       reading always goes on.
 *   <li>A change costs a new consumer. So the number grows only after so many full polls that they
 *       have cost about as much, and each overflow doubles that wait.
 * </ul>
 */
final class PollSize {
  private static final int FIRST_PATIENCE_POLLS = 1 << 12;
  private static final int MAX_PATIENCE_POLLS = 1 << 16;

  /** A smaller step would not pay for the change. */
  private static final int MIN_GROWTH = 4;

  private final int maxRecords;
  private final long limitBytes;
  private int records;
  private int patiencePolls = FIRST_PATIENCE_POLLS;
  private int fullPolls;
  private long peakBytes;

  PollSize(int maxRecords, long limitBytes) {
    this.maxRecords = maxRecords;
    this.limitBytes = limitBytes;
    this.records = maxRecords;
  }

  int records() {
    return records;
  }

  /** Where a poll of that many is to be cut off. */
  long limitBytes() {
    return records == 1 ? Long.MAX_VALUE : limitBytes;
  }

  /** Makes room for a poll that is full of records like the largest. */
  void overflowed(long largestBytes) {
    records = (int) Math.max(1, Math.min(records / 2, limitBytes / 2 / Math.max(1, largestBytes)));
    patiencePolls = Math.min(MAX_PATIENCE_POLLS, 2 * patiencePolls);
    startWatching();
  }

  /** Notes a poll that came to its end. */
  void polled(int count, long bytes) {
    peakBytes = Math.max(peakBytes, bytes);
    if (count >= records && records < maxRecords && ++fullPolls == patiencePolls) {
      long growth = Math.min(maxRecords, limitBytes / 2 / Math.max(1, peakBytes));
      if (growth >= MIN_GROWTH) {
        records = (int) Math.min(maxRecords, records * growth);
      }
      startWatching();
    }
  }

  private void startWatching() {
    fullPolls = 0;
    peakBytes = 0;
  }
}
