package io.millrace.sql.internal.function;

import io.millrace.state.CodecException;
import java.util.stream.IntStream;

/** A pattern of {@code LIKE}. Matching could take the product of the two lengths in steps. */
final class Like {
  private static final int ANY_TEXT = -1;
  private static final int ANY_CHARACTER = -2;

  /** Steps that are taken again after a mismatch. Ordinary text has few for each character. */
  private static final int MAX_REPEATED_STEPS = 100_000_000;

  private final int[] pattern;
  private final boolean anyCase;

  /** The escape is one character, or empty for none. */
  Like(String text, String escape, boolean anyCase) {
    if (escape.codePointCount(0, escape.length()) > 1) {
      throw new IllegalArgumentException("an ESCAPE is one character");
    }
    this.anyCase = anyCase;
    IntStream.Builder parts = IntStream.builder();
    for (var points = text.codePoints().iterator(); points.hasNext(); ) {
      int point = points.nextInt();
      if (escape.indexOf(point) < 0) {
        parts.add(point == '%' ? ANY_TEXT : point == '_' ? ANY_CHARACTER : folded(point));
      } else if (points.hasNext()) {
        parts.add(folded(points.nextInt()));
      } else {
        throw new IllegalArgumentException("it ends with its ESCAPE character");
      }
    }
    pattern = parts.build().toArray();
  }

  /** After a mismatch only the last {@code %} takes more: the earlier ones could gain nothing. */
  boolean matches(String text) {
    int part = 0;
    int partAfterAny = -1;
    int endOfAny = 0;
    long repeated = 0;
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      if (part < pattern.length && pattern[part] == ANY_TEXT) {
        partAfterAny = ++part;
        endOfAny = at;
      } else if (part < pattern.length
          && (pattern[part] == ANY_CHARACTER || pattern[part] == folded(point))) {
        part++;
        at += Character.charCount(point);
      } else if (partAfterAny < 0) {
        return false;
      } else {
        repeated += part - partAfterAny;
        if (repeated > MAX_REPEATED_STEPS) {
          throw new CodecException("a LIKE needs more than 100,000,000 steps");
        }
        part = partAfterAny;
        endOfAny += Character.charCount(text.codePointAt(endOfAny));
        at = endOfAny;
      }
    }
    while (part < pattern.length && pattern[part] == ANY_TEXT) {
      part++;
    }
    return part == pattern.length;
  }

  private int folded(int point) {
    return anyCase ? Character.toLowerCase(point) : point;
  }
}
