package io.millrace.internal.wire;

import io.millrace.state.internal.CorruptDataException;

/**
 * The metadata of a committed input offset: that partition's watermark, so that a restart keeps it.
 */
public final class OffsetNote {
  private static final String PREFIX = "millrace-1:";

  private OffsetNote() {}

  public static String of(long watermark) {
    return PREFIX + watermark;
  }

  /** Whether the engine committed the offset, and no tool has set it since. */
  public static boolean isOurs(String note) {
    return note.startsWith(PREFIX);
  }

  /** Unknown for an offset that a tool has set: whoever rewinds an input rewinds its time too. */
  public static long watermark(String note) {
    try {
      return isOurs(note) ? Long.parseLong(note.substring(PREFIX.length())) : Watermarks.UNKNOWN;
    } catch (NumberFormatException e) {
      throw new CorruptDataException("The metadata of a committed offset holds no watermark", e);
    }
  }
}
