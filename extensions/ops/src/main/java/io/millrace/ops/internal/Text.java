package io.millrace.ops.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.status.Printable;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Bytes and counts as text for a person. */
public final class Text {
  private Text() {}

  /** A key or a value: its first bytes as UTF-8, with {@code \xNN} for those that are not. */
  public static String of(byte @Nullable [] bytes, int maxBytes) {
    if (bytes == null) {
      return "(null)";
    }
    boolean whole = bytes.length <= maxBytes;
    ByteBuffer in = ByteBuffer.wrap(bytes, 0, Math.min(bytes.length, maxBytes));
    CharBuffer chars = CharBuffer.allocate(in.remaining());
    CharsetDecoder decoder = UTF_8.newDecoder();
    StringBuilder out = new StringBuilder();
    for (boolean more = true; more; ) {
      more = decoder.decode(in, chars.clear(), whole).isError();
      out.append(Printable.of(chars.flip().toString().replace("\\", "\\\\")));
      if (more) {
        out.append("\\x%02x".formatted(in.get()));
      }
    }
    return whole ? out.toString() : out + "... (" + count(bytes.length, "byte") + ")";
  }

  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
