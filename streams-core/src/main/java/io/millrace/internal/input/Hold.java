package io.millrace.internal.input;

import io.millrace.internal.wire.ChainMark;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Watermarks;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds one input partition's watermark and write time back while an earlier application may still
 * write older records to it. That partition's worker owns it.
 *
 * <p>A mark begins a hold, which covers the unmarked records behind it too. What has been read by
 * some point is let go in two ways: a later mark says that the round of that point is complete, or
 * the application is found to have caught up, and the partition is then read to its end. The first
 * serves a reader that is far behind, and the second the last records.
 */
public final class Hold {
  /** Writers come and go. Forgetting one only delays. */
  private static final int MAX_WRITERS = 1024;

  /** What had been read at some moment, and how many marks. */
  public record Point(long watermark, long written, long marks) {}

  private record Round(long number, Point lastMark) {}

  /** A writer begins a round only when the last but one is complete. */
  private record Rounds(@Nullable Round earlier, Round latest) {}

  private record Release(Point point, long offset) {}

  private final Map<Integer, Rounds> byWriter = new LinkedHashMap<>();
  private final WriteClock writes;
  private @Nullable String application;
  private @Nullable Release due;
  private long highest = Watermarks.UNKNOWN;
  private long released = Watermarks.UNKNOWN;
  private long marks;
  private long markedMillis;

  /** Whether the application has been asked about it since a run reached its end. */
  public boolean askedAtLimit;

  Hold(OffsetNote.@Nullable Held before, WriteClock writes, long steadyMillis) {
    this.writes = writes;
    writes.setUnordered(before != null);
    markedMillis = steadyMillis;
    if (before != null) {
      application = before.application();
      highest = before.watermark();
    }
  }

  /** Takes a record's mark, before the record. */
  void mark(ChainMark mark, long steadyMillis) {
    if (!mark.application().equals(application) || byWriter.size() > MAX_WRITERS) {
      byWriter.clear();
    }
    application = mark.application();
    writes.setUnordered(true);
    markedMillis = steadyMillis;
    Rounds known = byWriter.get(mark.writer());
    Round earlier = null;
    if (known != null) {
      releaseIfComplete(known.earlier(), mark);
      releaseIfComplete(known.latest(), mark);
      earlier = known.latest().number() == mark.round() ? known.earlier() : known.latest();
    }
    marks++;
    byWriter.put(mark.writer(), new Rounds(earlier, new Round(mark.round(), point())));
  }

  /** Takes the watermark that a record vouches for, and returns the one that holds. */
  long admit(long vouched) {
    if (application == null) {
      return vouched;
    }
    highest = Math.max(highest, vouched);
    return released;
  }

  /** The watermark that holds once the partition has been read up to here. */
  long readUpTo(long position) {
    if (due != null && position >= due.offset()) {
      release(due.point());
      // A commit is in the log whole or not at all, so those of the marks up to the point are read.
      if (due.point().marks() == marks) {
        release(point());
        application = null;
        writes.setUnordered(false);
        byWriter.clear();
      }
      due = null;
    }
    return released;
  }

  /** The application that it waits for, if any. */
  public @Nullable String application() {
    return application;
  }

  /** A partition's name for status, with what it waits for. */
  String explain(String partition) {
    return application == null
        ? partition
        : partition + ", which waits for the application '" + application + "' to catch up";
  }

  /** Whether it waits for nothing but that application. */
  public boolean needsAnswer() {
    return application != null && due == null;
  }

  /** Whether a run must not end yet. */
  public boolean isUnasked() {
    return needsAnswer() && !askedAtLimit;
  }

  /** When it last met a mark, by the steady clock. */
  public long markedMillis() {
    return markedMillis;
  }

  public Point point() {
    return new Point(highest, writes.latest(), marks);
  }

  /** Notes that all which is older than the point lies before this offset. */
  public void releaseAt(Point point, long offset) {
    due = new Release(point, offset);
  }

  OffsetNote.@Nullable Held note() {
    return application == null ? null : new OffsetNote.Held(highest, application);
  }

  private void releaseIfComplete(@Nullable Round round, ChainMark mark) {
    if (round != null && round.number() <= mark.complete()) {
      release(round.lastMark());
    }
  }

  private void release(Point point) {
    released = Math.max(released, point.watermark());
    writes.settle(point.written());
  }
}
