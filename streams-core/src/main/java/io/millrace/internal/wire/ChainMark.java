package io.millrace.internal.wire;

import io.millrace.process.Header;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The header on the first record that a commit writes to a partition. It tells a later application
 * that older records may be yet to come, and whom to ask.
 *
 * @param writer tells the application's workers apart
 * @param round the writer's count of rounds, each of one or more commits
 * @param complete its last round before whose end no worker has anything left to write
 */
public record ChainMark(String application, int writer, long round, long complete) {
  /** The most that it adds to a record. */
  public static final int MAX_BYTES = 300;

  private static final String NAME = "millrace.chain";
  private static final Pattern FORMAT =
      Pattern.compile("([\\w.-]{1,200}) (\\p{XDigit}{1,8}) (\\d{1,18}) (\\d{1,18})");

  public Header toHeader() {
    return Header.of(
        NAME, application + " " + Integer.toHexString(writer) + " " + round + " " + complete);
  }

  /** The last that a record has, since other programs copy headers and add to them. */
  public static @Nullable ChainMark read(List<Header> headers) {
    for (int i = headers.size() - 1; i >= 0; i--) {
      if (headers.get(i).name().equals(NAME)) {
        Matcher parts = FORMAT.matcher(String.valueOf(headers.get(i).text()));
        return parts.matches()
            ? new ChainMark(
                parts.group(1),
                Integer.parseUnsignedInt(parts.group(2), 16),
                Long.parseLong(parts.group(3)),
                Long.parseLong(parts.group(4)))
            : null;
      }
    }
    return null;
  }

  /**
   * The headers as a topology sees them. A mark holds only in the partition that it was made for.
   */
  public static List<Header> strip(List<Header> headers) {
    return headers.stream().filter(header -> !header.name().equals(NAME)).toList();
  }
}
