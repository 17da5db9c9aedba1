package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.CodecException;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Guards against half a surrogate pair, which is left when a text is cut inside an emoji. UTF-8 has
 * no bytes for it, and Java writes a question mark, so that different texts would become one.
 */
public final class HalfPairs {
  public static final String REFUSAL =
      "a text holds half of a surrogate pair, which UTF-8 cannot hold. Cut texts at code points, not at chars";

  private static final int MAX_DEPTH = 32;

  private HalfPairs() {}

  /** The text's bytes, or a {@link CodecException}. */
  public static byte[] toUtf8(String text) {
    if (in(text)) {
      throw new CodecException(REFUSAL);
    }
    return text.getBytes(UTF_8);
  }

  public static boolean in(String text) {
    for (int at = 0; at < text.length(); at++) {
      char unit = text.charAt(at);
      if (Character.isSurrogate(unit)
          && (++at == text.length() || !Character.isSurrogatePair(unit, text.charAt(at)))) {
        return true;
      }
    }
    return false;
  }

  /** Throws if a codec that is not Millrace's has put a question mark for one in this value. */
  public static void requireKept(Object value, byte[] bytes, Function<byte[], ?> decode) {
    if (hasQuestionMark(bytes) && anywhereIn(value) && !anywhereIn(decode.apply(bytes))) {
      throw new CodecException(REFUSAL);
    }
  }

  private static boolean hasQuestionMark(byte[] bytes) {
    for (byte each : bytes) {
      if (each == '?') {
        return true;
      }
    }
    return false;
  }

  private static boolean anywhereIn(@Nullable Object value) {
    return value instanceof String text
        ? in(text)
        : within(value, Collections.newSetFromMap(new IdentityHashMap<>()), 0);
  }

  private static boolean within(@Nullable Object value, Set<Object> seen, int depth) {
    if (value instanceof String || value instanceof Character) {
      return in(value.toString());
    }
    if (value == null
        || value instanceof Number
        || value instanceof Enum
        || depth == MAX_DEPTH
        // Each generic Avro record refers to its whole schema.
        || value.getClass().getName().startsWith("org.apache.avro.Schema")
        || !seen.add(value)) {
      return false;
    }
    for (Object part : partsOf(value)) {
      if (within(part, seen, depth + 1)) {
        return true;
      }
    }
    return false;
  }

  private static Collection<?> partsOf(Object value) {
    if (value instanceof Collection<?> items) {
      return items;
    }
    if (value instanceof Map<?, ?> map) {
      return Arrays.asList(map.keySet(), map.values());
    }
    if (value instanceof Optional<?> optional) {
      return optional.stream().toList();
    }
    if (value instanceof Object[] items) {
      return Arrays.asList(items);
    }
    Field[] fields = Fields.of(value.getClass());
    return Arrays.stream(fields).map(field -> Fields.read(field, value)).toList();
  }
}
