package io.millrace.internal.connector;

import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.internal.log.Partition;
import org.jspecify.annotations.Nullable;

/** A split that is not finished. A worker owns it. */
public final class SplitReading<R> {
  public final Split split;

  /** What its records come from, as far as stamps and dead letters are concerned. */
  public final Partition origin;

  public long watermark;

  /** When it last had a record. */
  public long activeMillis;

  /** What an earlier reader has stored with the position. It is set before the split is queued. */
  public byte @Nullable [] memo;

  /** The page that its last read asked for. It is set before the next one begins. */
  public byte @Nullable [] page;

  /** Only jobs touch it. */
  boolean hasAskedForPage;

  /** The last record that has been read, which may yet wait to be processed. */
  Split.Position readTo;

  SplitReader.Next next = SplitReader.Next.MORE;
  long pollMillis;

  /** Higher for a split that was read later; 0 before its first read. */
  long turn;

  /** Only jobs touch it. */
  @Nullable SplitReader<R> reader;

  public SplitReading(
      String source, Split split, Split.Position after, long watermark, long nowMillis) {
    this.split = split;
    this.origin = Partition.ofSplit(source, split.id());
    this.readTo = after;
    this.watermark = watermark;
    this.activeMillis = nowMillis;
  }
}
