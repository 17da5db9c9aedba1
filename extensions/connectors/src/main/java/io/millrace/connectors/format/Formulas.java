package io.millrace.connectors.format;

import java.util.regex.Pattern;

/**
 * Keeps a spreadsheet from running text, by an apostrophe in front. Text that looks as if it had
 * one already gets another, so that reading can always take one off.
 */
final class Formulas {
  private static final String STARTS = "=+-@\uff1d\uff0b\uff0d\uff20";
  private static final Pattern NUMBER = Pattern.compile("[-+]\\d+(?:[.,]\\d+)?");

  private Formulas() {}

  static String guarded(String text) {
    return needsGuard(text) ? "'" + text : text;
  }

  static String unguarded(String text) {
    return text.startsWith("'") && needsGuard(text) ? text.substring(1) : text;
  }

  private static boolean needsGuard(String text) {
    int guards = 0;
    while (guards < text.length() && text.charAt(guards) == '\'') {
      guards++;
    }
    String visible = text.substring(guards).stripLeading();
    return !visible.isEmpty()
        && STARTS.indexOf(visible.charAt(0)) >= 0
        && !NUMBER.matcher(visible).matches();
  }
}
