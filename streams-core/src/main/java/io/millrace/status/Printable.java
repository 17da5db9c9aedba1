package io.millrace.status;

/**
 * Makes text from records, file names or a cluster safe for a terminal or a log.
 *
 * <pre>{@code
 * log.warn("Refused the order of {}", Printable.of(order.customer()));
 * }</pre>
 */
public final class Printable {
  private Printable() {}

  /** The text with an escape for each control code, line break and change of direction. */
  public static String of(String text) {
    StringBuilder out = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            c -> {
              switch (Character.getType(c)) {
                case Character.CONTROL,
                    Character.FORMAT,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR,
                    Character.SURROGATE,
                    Character.UNASSIGNED ->
                    out.append(escape(c));
                default -> out.appendCodePoint(c);
              }
            });
    return out.toString();
  }

  private static String escape(int c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u{%x}".formatted(c);
    };
  }
}
