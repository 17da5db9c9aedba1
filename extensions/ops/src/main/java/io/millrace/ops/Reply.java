package io.millrace.ops;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** An answer to a request. */
record Reply(int code, String type, byte[] body) {
  static final String JSON = "application/json";
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
          "X-Content-Type-Options",
          "nosniff",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Referrer-Policy",
          "no-referrer",
          "Cache-Control",
          "no-store",
          // The JDK's server holds a kept connection's answers back for 40 ms, unless a global
          // property is set.
          "Connection",
          "close");

  /** A request that is turned away, with a message for the client. */
  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final int code;

    Refusal(int code, String message) {
      super(message, null, false, false);
      this.code = code;
    }

    Reply reply() {
      return json(code, Map.of("error", String.valueOf(getMessage())));
    }
  }

  static Reply json(int code, Object value) {
    return ofJson(code, JsonMapper.shared().writeValueAsBytes(value));
  }

  static Reply ofJson(int code, byte[] json) {
    return new Reply(code, JSON, json);
  }

  static Reply resource(String name, String type) {
    try (InputStream in = requireNonNull(Reply.class.getResourceAsStream("page/" + name), name)) {
      return new Reply(200, type + "; charset=utf-8", in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void send(HttpExchange exchange) throws IOException {
    Headers headers = exchange.getResponseHeaders();
    HEADERS.forEach(headers::set);
    headers.set("Content-Type", type);
    switch (code) {
      case 401 -> headers.set("WWW-Authenticate", "Bearer");
      case 405 -> headers.set("Allow", "GET, HEAD");
      case 503 -> headers.set("Retry-After", "1");
      default -> {}
    }
    boolean headersOnly = exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(code, headersOnly ? -1 : body.length);
    if (!headersOnly) {
      exchange.getResponseBody().write(body);
      // Closing would first wait for the rest of a refused request's body.
      exchange.getResponseBody().flush();
    }
  }
}
