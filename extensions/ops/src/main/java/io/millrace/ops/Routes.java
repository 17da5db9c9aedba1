package io.millrace.ops;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.millrace.status.Health;
import io.millrace.status.SafeLog;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers requests. Thread-safe. */
final class Routes implements HttpHandler {
  private static final SafeLog LOG = SafeLog.of(Routes.class);
  private static final int MAX_URL_CHARS = 16 << 10;
  private static final Health NOT_STARTED =
      new Health(Health.Condition.STARTING, "The application has not started yet");

  /** These hold nothing of the application, and the page must load to ask for a token. */
  private static final Map<String, Reply> FILES =
      Map.of(
          "/", Reply.resource("index.html", "text/html"),
          "/page.css", Reply.resource("page.css", "text/css"),
          "/icon.svg", Reply.resource("icon.svg", "image/svg+xml"),
          "/page.js", Reply.resource("page.js", "text/javascript"),
          "/application.js", Reply.resource("application.js", "text/javascript"),
          "/lookup.js", Reply.resource("lookup.js", "text/javascript"),
          "/server.js", Reply.resource("server.js", "text/javascript"),
          "/dom.js", Reply.resource("dom.js", "text/javascript"),
          "/chart.js", Reply.resource("chart.js", "text/javascript"),
          "/graph.js", Reply.resource("graph.js", "text/javascript"));

  private final Guard guard;
  private final Runnable requestRead;
  private final Supplier<@Nullable Watched> shown;

  Routes(Guard guard, Runnable requestRead, Supplier<@Nullable Watched> shown) {
    this.guard = guard;
    this.requestRead = requestRead;
    this.shown = shown;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply;
      try {
        check(exchange);
        reply = route(exchange.getRequestURI(), exchange.getRequestHeaders());
      } catch (Reply.Refusal refusal) {
        reply = refusal.reply();
      } catch (RuntimeException e) {
        // Only the class: a codec's message may quote a record.
        LOG.warn("The status server failed on a request with {}", e.getClass().getName());
        reply = new Reply.Refusal(500, "The request failed with " + e.getClass().getName()).reply();
      }
      reply.send(exchange);
    }
  }

  private void check(HttpExchange exchange) {
    Headers headers = exchange.getRequestHeaders();
    if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      throw new Reply.Refusal(405, "This server only reads: use GET");
    }
    if (headers.containsKey("Transfer-Encoding")
        || !headers.getOrDefault("Content-Length", List.of("0")).equals(List.of("0"))) {
      throw new Reply.Refusal(413, "A request has no body");
    }
    if (exchange.getRequestURI().toString().length() > MAX_URL_CHARS) {
      throw new Reply.Refusal(414, "A URL has at most " + MAX_URL_CHARS + " characters");
    }
    requestRead.run();
  }

  private Reply route(URI uri, Headers headers) {
    String path = String.valueOf(uri.getPath());
    Optional<Reply.Refusal> objection = guard.objection(headers);
    Watched now = shown.get();
    if (path.equals("/health/live") || path.equals("/health/ready")) {
      // A kubelet has no token. It gets the condition, but not the reason, which names topics and
      // hosts.
      Health health = now == null ? NOT_STARTED : now.app.health();
      return Reply.json(
          (path.endsWith("live") ? health.live() : health.ready()) ? 200 : 503,
          objection.isEmpty() ? health : Map.of("condition", health.condition()));
    }
    if (FILES.containsKey(path)) {
      return FILES.get(path);
    }
    if (objection.isPresent()) {
      throw objection.get();
    }
    if (now == null) {
      throw new Reply.Refusal(503, NOT_STARTED.reason());
    }
    String forwardedFor = headers.getFirst(Forwarder.HEADER);
    if (forwardedFor != null && !forwardedFor.equals(now.app.config().applicationId())) {
      throw new Reply.Refusal(421, "This server belongs to another application");
    }
    if (path.startsWith(KeyLookups.PATH)) {
      return now.lookups.answer(
          path.substring(KeyLookups.PATH.length()), uri.getRawQuery(), headers);
    }
    return switch (path) {
      case "/api/status" -> Reply.json(200, now.report());
      case "/api/history" -> Reply.json(200, now.history.points());
      case "/api/dead-letters" -> Reply.json(200, now.deadLetters.tally());
      case SelfReport.PATH -> Reply.json(200, now.selfReport());
      default ->
          throw new Reply.Refusal(
              404, "There is no such path. Try /, /api/status or /health/ready");
    };
  }
}
