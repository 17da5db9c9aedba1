package io.millrace.sql.internal.function;

import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * Searches in linear time. Java's take the product of two lengths, which a record may both give.
 */
final class TextSearch {
  /** Up to here Java's own search is faster, even at its worst. */
  private static final int SHORT = 32;

  private TextSearch() {}

  /** As {@link String#indexOf(String, int)}, by the method of Knuth, Morris and Pratt. */
  static int indexOf(String text, String part, int from) {
    if (part.length() <= SHORT || part.length() > text.length() - from) {
      return text.indexOf(part, from);
    }
    // For each length that has matched, the longest shorter one that has then matched too.
    int[] fallback = new int[part.length() + 1];
    for (int i = 1; i < part.length(); i++) {
      fallback[i + 1] = matchedAfter(part.charAt(i), fallback[i], part, fallback);
    }
    for (int at = from, matched = 0; at < text.length(); at++) {
      matched = matchedAfter(text.charAt(at), matched, part, fallback);
      if (matched == part.length()) {
        return at + 1 - matched;
      }
    }
    return -1;
  }

  static IntPredicate among(String characters) {
    if (characters.length() <= SHORT) {
      return point -> characters.indexOf(point) >= 0;
    }
    BitSet points = new BitSet();
    characters.codePoints().forEach(points::set);
    return points::get;
  }

  private static int matchedAfter(char next, int before, String part, int[] fallback) {
    int matched = before;
    while (matched > 0 && part.charAt(matched) != next) {
      matched = fallback[matched];
    }
    return part.charAt(matched) == next ? matched + 1 : 0;
  }
}
