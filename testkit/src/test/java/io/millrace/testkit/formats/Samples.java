package io.millrace.testkit.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.ShareNote;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.process.Header;
import io.millrace.state.internal.ByteWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A value of each wire format, with every field in use. */
final class Samples {
  static final Stamp STAMP =
      new Stamp(
          1_000,
          900,
          new LogRecord(
              new Partition("in", 2),
              300,
              1_001,
              null,
              null,
              List.of(new Header("h", bytes("x")), new Header("n", null))));

  static final Progress PROGRESS =
      new Progress(
          Map.of("a/0", -1L, "b/0", Watermarks.NO_INPUT),
          Map.of("x", List.of(0L, 300L)),
          Map.of("in", new SourceTime(1, "in-2", 2, 3, Watermarks.UNKNOWN)));

  static final MemberNote MEMBER_NOTE =
      new MemberNote(
          "w",
          "i",
          "z",
          "a",
          3,
          MemberNote.Drain.DONE,
          true,
          Map.of(1, MemberNote.Copy.STORED, 2, MemberNote.Copy.BEHIND, 300, MemberNote.Copy.WARM),
          Set.of(2),
          Optional.empty());

  static final ShareNote SHARE_NOTE =
      new ShareNote(
          List.of("w", "x"),
          Set.of(1),
          Set.of(2, 300),
          Set.of(4),
          true,
          false,
          List.of(new ShareNote.Peer("i", "a", "z", Set.of(0), Set.of(1), Optional.empty())));

  private Samples() {}

  /** A record, a partial aggregate and a delete. */
  static byte[] pack() {
    ByteWriter pack = new ByteWriter();
    new ExchangeEntry(0, false, bytes("k"), bytes("v"), STAMP).appendTo(pack);
    new ExchangeEntry(1, true, bytes("k"), bytes("p"), new Stamp(-1, Watermarks.UNKNOWN, null))
        .appendTo(pack);
    new ExchangeEntry(1, false, bytes(""), null, new Stamp(0, 0, null)).appendTo(pack);
    return pack.toArray();
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
