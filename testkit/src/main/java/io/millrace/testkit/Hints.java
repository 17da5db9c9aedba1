package io.millrace.testkit;

import io.millrace.internal.wire.Watermarks;
import io.millrace.status.Status;
import java.util.List;

/** Says what may have kept a result from coming, as indented lines. */
final class Hints {
  private Hints() {}

  static String of(boolean running, Status status, List<DeadLetter> letters) {
    StringBuilder lines = new StringBuilder(running ? "" : "  The application is stopped\n");
    for (Status.Watermark watermark : status.watermarks()) {
      if (watermark
          .time()
          .filter(time -> time.toEpochMilli() >= Watermarks.TIME_LIMIT / 2)
          .isEmpty()) {
        lines.append(
            "  The watermark of '%s' %s, held by %s. advanceWatermark(...) or closeTime() moves it\n"
                .formatted(
                    watermark.operator(),
                    watermark.time().map(time -> "is at " + time).orElse("has not started"),
                    watermark.heldBy()));
      }
    }
    if (!letters.isEmpty()) {
      lines.append("  Dead letters: " + letters.size() + ". The first is " + letters.get(0) + "\n");
    }
    return lines.toString();
  }
}
