package io.millrace.internal.wire;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * When instances started. It ends the group's notes, where earlier releases write nothing and read
 * no further.
 */
final class StartNote {
  private static final int UNKNOWN = 0;
  private static final int FIRST = 1;
  private static final int RESTART = 2;

  private StartNote() {}

  static void write(List<Optional<Status.Start>> starts, ByteWriter out) {
    if (starts.stream().anyMatch(Optional::isPresent)) {
      for (Optional<Status.Start> start : starts) {
        out.writeByte(start.map(known -> known.restart() ? RESTART : FIRST).orElse(UNKNOWN));
        start.ifPresent(known -> out.writeSigned(known.time().toEpochMilli()));
      }
    }
  }

  static Optional<Status.Start> readNext(ByteReader in) {
    int kind = in.hasMore() ? in.readBelow(RESTART + 1) : UNKNOWN;
    return kind == UNKNOWN
        ? Optional.empty()
        : Optional.of(new Status.Start(Instant.ofEpochMilli(in.readSigned()), kind == RESTART));
  }
}
