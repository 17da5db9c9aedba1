package io.millrace.connectors.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How Hive spells a column and its value as a folder's name, such as {@code site=7}. */
public final class FolderNames {
  public static final String NO_VALUE = "__HIVE_DEFAULT_PARTITION__";

  /** A plus, and a percent sign that begins no escape, stand for themselves. */
  private static final Pattern LITERAL = Pattern.compile("\\+|%(?!\\p{XDigit}{2})");

  private FolderNames() {}

  /** Each name in the folders above a file, with the text that its nearest folder gives it. */
  public static Map<String, @Nullable String> above(Path file) {
    Path whole = file.toAbsolutePath().normalize();
    String path = whole.toString().replace(whole.getFileSystem().getSeparator(), "/");
    // A URI keeps the bytes of a name that the JVM cannot spell in its locale.
    if (path.indexOf('\ufffd') >= 0 && !whole.toUri().isOpaque()) {
      path = whole.toUri().getPath();
    }
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    String[] names = path.split("/", -1);
    for (int i = 0; i < names.length - 1; i++) {
      int sign = names[i].indexOf('=');
      if (sign > 0) {
        String text = names[i].substring(sign + 1);
        texts.put(
            unescaped(names[i].substring(0, sign)), text.equals(NO_VALUE) ? null : unescaped(text));
      }
    }
    return texts;
  }

  /** To ASCII, which every file system and locale takes. */
  public static String escaped(String text) {
    boolean readsAsNull = text.equals(NO_VALUE) || text.equalsIgnoreCase("null");
    StringBuilder name = new StringBuilder();
    byte[] bytes = text.getBytes(UTF_8);
    for (int i = 0; i < bytes.length; i++) {
      byte b = bytes[i];
      boolean inside = i > 0 && i < bytes.length - 1;
      boolean safe =
          b > 0 && (Character.isLetterOrDigit(b) || b == '-' || b == '_' || (b == '.' && inside));
      if (safe && !(readsAsNull && i == 0)) {
        name.append((char) b);
      } else {
        HexFormat.of().withUpperCase().toHexDigits(name.append('%'), b);
      }
    }
    return name.toString();
  }

  private static String unescaped(String name) {
    return URLDecoder.decode(
        LITERAL.matcher(name).replaceAll(sign -> sign.group().equals("+") ? "%2B" : "%25"), UTF_8);
  }
}
