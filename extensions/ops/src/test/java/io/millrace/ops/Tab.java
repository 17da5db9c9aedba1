package io.millrace.ops;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A tab of the {@link Browser}, driven over the DevTools protocol by one thread. */
final class Tab implements AutoCloseable {
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Map<Integer, CompletableFuture<JsonNode>> answers = new ConcurrentHashMap<>();
  private final List<JsonNode> errors = new CopyOnWriteArrayList<>();
  private final WebSocket socket;
  private int calls;

  Tab(HttpClient client, URI address) {
    var listener =
        new WebSocket.Listener() {
          private final StringBuilder text = new StringBuilder();

          @Override
          public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
              take(JSON.readTree(text.toString()));
              text.setLength(0);
            }
            from.request(1);
            return null;
          }
        };
    socket = client.newWebSocketBuilder().buildAsync(address, listener).join();
    call("Runtime.enable", Map.of());
    call("Log.enable", Map.of());
  }

  private void take(JsonNode message) {
    if (message.has("id")) {
      answers.remove(message.get("id").asInt()).complete(message);
    } else if (message.get("method").asString().matches("Runtime.(exceptionThrown|consoleAPI.*)")
        || message.at("/params/entry/source").asString("").matches("security|rendering")) {
      errors.add(message);
    }
  }

  JsonNode call(String method, Map<String, ?> parameters) {
    var answer = new CompletableFuture<JsonNode>();
    answers.put(++calls, answer);
    Map<String, ?> request = Map.of("id", calls, "method", method, "params", parameters);
    socket.sendText(JSON.writeValueAsString(request), true).join();
    JsonNode message = answer.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    assertThat(message.has("result")).as("%s", message).isTrue();
    return message.get("result");
  }

  void goTo(String address) {
    call("Page.navigate", Map.of("url", address));
  }

  void resize(int width, int height) {
    call(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  JsonNode evaluate(String script) {
    JsonNode result = call("Runtime.evaluate", Map.of("expression", script, "returnByValue", true));
    assertThat(result.has("exceptionDetails")).as("%s", result).isFalse();
    return result.at("/result/value");
  }

  /** What a reader sees of the elements that the selector finds, one after another. */
  String text(String selector) {
    return evaluate(
            "[...document.querySelectorAll('%s')].filter(it => it.checkVisibility()).map(it => it.innerText ?? it.textContent).join('\\n')"
                .formatted(selector))
        .asString();
  }

  /** Waits until that text holds all the words, and gives it. */
  String await(String selector, String... words) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    String text = text(selector);
    while (!Stream.of(words).allMatch(text::contains) && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(Duration.ofMillis(40).toNanos());
      text = text(selector);
    }
    assertThat(text).as("%s of the page%n%s%n%s", selector, text("body"), errors).contains(words);
    return text;
  }

  /** Replaces a field's text, as a keyboard would. */
  void type(String selector, String text) {
    evaluate(element(selector) + ".focus(); document.activeElement.select()");
    call("Input.insertText", Map.of("text", text));
  }

  void click(String selector) {
    evaluate(element(selector) + ".click()");
  }

  boolean isInView(String selector) {
    return evaluate(
            "(box => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)(%s.getBoundingClientRect())"
                .formatted(element(selector)))
        .asBoolean();
  }

  /** The colour of an element's text, as a person would name it. */
  String colour(String selector) {
    JsonNode rgb =
        evaluate(
            "getComputedStyle(%s).color.match(/\\d+/g).map(Number)".formatted(element(selector)));
    int red = rgb.get(0).asInt();
    int green = rgb.get(1).asInt();
    int blue = rgb.get(2).asInt();
    if (blue > Math.max(red, green)) {
      return "grey";
    }
    return green > red ? "green" : green > blue + 50 ? "amber" : "red";
  }

  private static String element(String selector) {
    return "document.querySelector('" + selector + "')";
  }

  @Override
  public void close() {
    String text = text("body");
    goTo("about:blank");
    socket.abort();
    assertThat(errors).as("script errors and breaches of the content policy").isEmpty();
    assertThat(text).doesNotContain("undefined", "NaN", "[object");
  }
}
