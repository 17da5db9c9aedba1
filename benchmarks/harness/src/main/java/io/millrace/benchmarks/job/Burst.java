package io.millrace.benchmarks.job;

import java.nio.ByteBuffer;

/** The state of the {@code process} workload: the time of a key's last record, and a sum. */
public record Burst(long lastMillis, long sum) {
  /** A burst ends when its key has had no record for longer than this. */
  public static final long GAP_MILLIS = 10_000;

  /** Reads what {@link #encode} wrote. */
  public static Burst decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new Burst(in.getLong(), in.getLong());
  }

  /** The two fields, as 16 bytes. */
  public byte[] encode() {
    return WindowSum.encode(lastMillis, sum);
  }

  /** Whether a record at this time would come too late to belong to it. */
  public boolean isOverAt(long timeMillis) {
    return timeMillis > lastMillis + GAP_MILLIS;
  }
}
