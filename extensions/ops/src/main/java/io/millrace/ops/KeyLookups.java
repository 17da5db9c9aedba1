package io.millrace.ops;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import io.millrace.Millrace;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.StateView;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers for a key from this instance's state, or else asks its owner, once. Thread-safe. */
final class KeyLookups {
  static final String PATH = "/api/state/";
  private static final Set<String> PARAMETERS = Set.of("key", "from", "to");

  private final Millrace app;
  private final Map<String, ServedState<?, ?>> served = new TreeMap<>();
  private final Forwarder forwarder;

  KeyLookups(Millrace app, Map<String, Optional<Function<String, ?>>> listed, Forwarder forwarder) {
    this.app = app;
    listed.forEach(
        (name, keyOf) -> served.put(name, new ServedState<>(name, view(app, name), keyOf)));
    this.forwarder = forwarder;
  }

  private static StateView<?, ?> view(Millrace app, String name) {
    String[] parts = name.split("/", 2);
    try {
      return parts.length == 2 ? app.table(parts[0], parts[1]) : app.view(name);
    } catch (IllegalArgumentException e) {
      throw new MillraceException(
          "The status server cannot serve '" + name + "'. " + e.getMessage(), e);
    }
  }

  List<String> served() {
    return List.copyOf(served.keySet());
  }

  Reply answer(String name, @Nullable String rawQuery, Headers headers) {
    String forwardedFor = headers.getFirst(Forwarder.HEADER);
    ServedState<?, ?> state = served.get(name);
    if (state == null) {
      // Not 404, which would pass for a key without state.
      throw new Reply.Refusal(
          400, "That operator's state is not served. This server serves " + served());
    }
    Map<String, String> query = parse(rawQuery);
    String key = query.get("key");
    if (key == null) {
      throw new Reply.Refusal(400, "Give the key, as in ?key=ann");
    }
    try {
      Map<String, Object> found =
          new TreeMap<>(
              state.read(
                  key,
                  time(query.get("from"), Long.MIN_VALUE),
                  time(query.get("to"), Long.MAX_VALUE)));
      if (found.isEmpty()) {
        throw new Reply.Refusal(404, "That key has no state");
      }
      app.status().instances().stream()
          .filter(Status.Instance::local)
          .forEach(own -> found.put("instance", own.id()));
      return Reply.json(200, found);
    } catch (IllegalArgumentException e) {
      // A handle's own messages hold no state: a key of another type, or too many windows.
      throw new Reply.Refusal(400, String.valueOf(e.getMessage()));
    } catch (StateUnavailableException e) {
      Optional<Status.Instance> owner = e.location().owner().filter(instance -> !instance.local());
      if (forwardedFor != null || owner.isEmpty()) {
        throw new Reply.Refusal(503, String.valueOf(e.getMessage()));
      }
      return forwarder.ask(
          owner.get(), PATH + URLEncoder.encode(name, UTF_8).replace("+", "%20") + "?" + rawQuery);
    }
  }

  private static Map<String, String> parse(@Nullable String rawQuery) {
    Map<String, String> query = new HashMap<>();
    if (rawQuery == null) {
      return query;
    }
    // The server reads a URL as Latin-1, so a key in raw UTF-8 would quietly be another key.
    if (!US_ASCII.newEncoder().canEncode(rawQuery)) {
      throw new Reply.Refusal(400, "Percent-encode the key");
    }
    for (String pair : rawQuery.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2
          || !PARAMETERS.contains(parts[0])
          || query.put(parts[0], decode(parts[1])) != null) {
        throw new Reply.Refusal(
            400, "The parameters are key, from and to, each at most once and percent-encoded");
      }
    }
    return query;
  }

  /** Bytes that are not UTF-8 would otherwise be replaced, and so give another key. */
  private static String decode(String encoded) {
    byte[] bytes = URLDecoder.decode(encoded, ISO_8859_1).getBytes(ISO_8859_1);
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new Reply.Refusal(400, "Percent-encode the key as UTF-8");
    }
  }

  private static Instant time(@Nullable String text, long otherwiseMillis) {
    try {
      return Instant.ofEpochMilli(
          text == null ? otherwiseMillis : Instant.parse(text).toEpochMilli());
    } catch (DateTimeParseException | ArithmeticException e) {
      throw new Reply.Refusal(400, "Give from and to as in 2024-01-31T12:00:00Z");
    }
  }
}
