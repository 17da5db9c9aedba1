package io.millrace.internal.wire;

import io.millrace.state.internal.CorruptDataException;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a committed input offset: that partition's watermark, so that a restart keeps it.
 */
public final class OffsetNote {
  private static final String PREFIX = "millrace-1:";

  /** Followed by the watermark, the one that is held back, and the application that it awaits. */
  private static final String HELD_PREFIX = "millrace-held-1:";

  /** A watermark that holds once an earlier application has caught up. */
  public record Held(long watermark, String application) {}

  private OffsetNote() {}

  public static String of(long watermark) {
    return PREFIX + watermark;
  }

  public static String of(long watermark, @Nullable Held held) {
    return held == null
        ? of(watermark)
        : HELD_PREFIX + watermark + " " + held.watermark() + " " + held.application();
  }

  /** Whether the engine committed the offset, and no tool has set it since. */
  public static boolean isOurs(String note) {
    return note.startsWith(PREFIX) || note.startsWith(HELD_PREFIX);
  }

  /** Unknown for an offset that a tool has set: whoever rewinds an input rewinds its time too. */
  public static long watermark(String note) {
    return isOurs(note) ? time(field(note, 0)) : Watermarks.UNKNOWN;
  }

  public static @Nullable Held held(String note) {
    return note.startsWith(HELD_PREFIX) ? new Held(time(field(note, 1)), field(note, 2)) : null;
  }

  private static String field(String note, int index) {
    String[] fields = note.substring(note.indexOf(':') + 1).split(" ", -1);
    return index < fields.length ? fields[index] : "";
  }

  private static long time(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new CorruptDataException("The metadata of a committed offset holds no watermark", e);
    }
  }
}
