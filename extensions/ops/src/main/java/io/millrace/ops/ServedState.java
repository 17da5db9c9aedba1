package io.millrace.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.query.StateView;
import io.millrace.query.TableView;
import io.millrace.query.WindowView;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.windowing.WindowResult;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.util.RawValue;

/** One operator's state, with keys from text and values to JSON. Thread-safe. */
final class ServedState<K, V> {
  private final StateView<K, V> view;
  private final Function<String, ?> keyOf;

  ServedState(String name, StateView<K, V> view, Optional<Function<String, ?>> keyOf) {
    this.view = view;
    this.keyOf = keyOf.orElseGet(() -> parser(name, view.keyCodec()));
  }

  private static Function<String, ?> parser(String name, Codec<?> codec) {
    return switch (codec.format()) {
      case "string" -> text -> text;
      case "long" -> Long::valueOf;
      case "int" -> Integer::valueOf;
      case "double" -> Double::valueOf;
      case "boolean" -> text -> requireNonNull(Map.of("true", true, "false", false).get(text));
      case "bytes" -> HexFormat.of()::parseHex;
      case "json" -> text -> codec.decode(text.getBytes(UTF_8));
      default ->
          throw new MillraceException(
              "The keys of '%s' are %s, which a URL cannot give. Pass serveState a function that makes one from text"
                  .formatted(name, codec.format()));
    };
  }

  /**
   * The fields of an answer; empty if the key has no state. The times choose among windows.
   *
   * @throws io.millrace.query.StateUnavailableException if it is not here
   */
  Map<String, Object> read(String text, Instant from, Instant to) {
    K key = key(text);
    if (view instanceof WindowView<K, V> windows) {
      List<?> rows =
          windows.get(key, from, to).stream()
              .map(row -> new WindowResult<>(row.start(), row.end(), json(row.value())))
              .toList();
      return rows.isEmpty() ? Map.of() : Map.of("windows", rows);
    }
    return ((TableView<K, V>) view)
        .get(key)
        .map(value -> Map.of("value", json(value)))
        .orElse(Map.of());
  }

  @SuppressWarnings("unchecked") // The handle checks its type.
  private K key(String text) {
    try {
      return (K) requireNonNull(keyOf.apply(text));
    } catch (RuntimeException e) {
      throw new Reply.Refusal(
          400, "That is not a key of this operator, whose keys are " + view.keyCodec().format());
    }
  }

  /** A JSON codec decides what is shown, since its mapper may rename or hide fields. */
  private Object json(V value) {
    try {
      return view.valueCodec().map(codec -> json(codec.withoutConversion(), value)).orElse(value);
    } catch (IllegalArgumentException e) {
      // Or it would pass for the client's mistake, and its message be shown.
      throw new IllegalStateException(e);
    }
  }

  private static <T> Object json(Codec<T> codec, T value) {
    if (!codec.format().matches("(optional )*json")) {
      return value;
    }
    // Each optional puts one byte in front, and an empty one nothing after it.
    int marks = codec.format().split(" ", -1).length - 1;
    byte[] bytes = codec.encode(value);
    return bytes.length <= marks
        ? value
        : new RawValue(new String(bytes, marks, bytes.length - marks, UTF_8));
  }
}
