package io.millrace.sql.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/**
 * UTF-8 that gives every string back. Half a surrogate pair, as at the end of a text that was cut
 * short, takes three bytes like any other code point of its size. Java would make it a question
 * mark, and the stored row would no longer match its retraction.
 */
final class Utf8 {
  private static final byte SURROGATE_LEAD = (byte) 0xED;

  private Utf8() {}

  static byte[] encode(String text) {
    if (!hasHalfAPair(text)) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int point : text.codePoints().toArray()) {
      if (Character.getType(point) == Character.SURROGATE) {
        out.write(SURROGATE_LEAD);
        out.write(0x80 | (point >> 6 & 0x3F));
        out.write(0x80 | (point & 0x3F));
      } else {
        out.writeBytes(Character.toString(point).getBytes(UTF_8));
      }
    }
    return out.toByteArray();
  }

  static String decode(byte[] bytes) {
    String plain = new String(bytes, UTF_8);
    if (plain.indexOf('\uFFFD') < 0) {
      return plain;
    }
    StringBuilder text = new StringBuilder();
    int start = 0;
    for (int at = 0; at + 2 < bytes.length; at++) {
      if (bytes[at] == SURROGATE_LEAD && at >= start) {
        text.append(new String(bytes, start, at - start, UTF_8));
        text.append((char) (0xD000 | (bytes[at + 1] & 0x3F) << 6 | (bytes[at + 2] & 0x3F)));
        start = at + 3;
      }
    }
    return text.append(new String(bytes, start, bytes.length - start, UTF_8)).toString();
  }

  private static boolean hasHalfAPair(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE);
      }
    }
    return false;
  }
}
