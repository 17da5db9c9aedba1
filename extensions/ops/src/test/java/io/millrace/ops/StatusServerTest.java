package io.millrace.ops;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.millrace.Millrace;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyedState;
import io.millrace.state.Codec;
import io.millrace.status.RunState;
import io.millrace.windowing.Windows;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Two instances on the broker, each with its server. */
class StatusServerTest {
  private static final String TOKEN = "0123456789abcdef";
  private static final String BEARER = "Authorization: Bearer " + TOKEN;
  private static final String HOSTILE = "<img/src=x/onerror=alert(1)>";
  private static final List<String> LONG_NAMES =
      List.of(
          "orders-per-customer-north-of-the-last-year",
          "orders-per-customer-south-of-the-last-year");
  private static final String TEXTS_THAT_OVERFLOW =
      "[...document.querySelectorAll('#graph text')].filter(text => text.getBBox().width > text.parentNode.querySelector('rect').getBBox().width).map(text => text.textContent)";
  private static final List<String> KEYS =
      List.of("a", "b", "c", "d", "", "a b+c&d=/é?#%", HOSTILE);

  private static final Codec<Locale> LOCALES =
      Codec.of(
          "locale",
          locale -> locale.toLanguageTag().getBytes(UTF_8),
          bytes -> Locale.forLanguageTag(new String(bytes, UTF_8)));

  record Tag(String text, long number) {}

  @JsonIgnoreProperties("text")
  interface WithoutText {}

  @TempDir static Path folder;
  private static OnBroker broker;
  private static final List<Millrace> apps = new ArrayList<>();
  private static final List<StatusServer> servers = new ArrayList<>();

  private static Relay beforeSecond;
  private static Browser browser;

  @BeforeAll
  static void start() throws IOException {
    broker = new OnBroker(folder);
    var topology = Topology.builder();
    var in =
        topology.stream(
            Source.kafka(
                    Pattern.compile(broker.id + ".in|" + HOSTILE), Codec.string(), Codec.string())
                .eventTime(Duration.ZERO));
    in.count("counts").to(Sink.kafka(broker.out));
    in.count("unlisted").to(Sink.foreach((key, value) -> {}));
    LONG_NAMES.forEach(name -> in.count(name).to(Sink.foreach((key, value) -> {})));
    in.window(Windows.tumbling(Duration.ofDays(3650)))
        .count("decades")
        .toStream(OutputMode.APPEND)
        .to(Sink.foreach((key, value) -> {}));
    in.mapValues(text -> new Tag(text, Long.MAX_VALUE))
        .withValueCodec(Codec.json(Tag.class))
        .keyBy(tag -> (long) tag.text().length(), Codec.longs())
        .reduce("tags", (first, second) -> second)
        .to(Sink.foreach((key, value) -> {}));
    var mapper = JsonMapper.builder().addMixIn(Tag.class, WithoutText.class).build();
    var shown = KeyedState.value("shown", Codec.json(Tag.class, mapper).optional());
    var hidden = KeyedState.value("hidden", Codec.string());
    in.keyBy(text -> Locale.UK, LOCALES)
        .process(
            "places",
            Codec.longs(),
            (key, text, context) -> {
              context.state(shown).set(Optional.of(new Tag(null, 7)));
              context.state(hidden).set(text);
            },
            shown,
            hidden);
    Stream.of("counts", "unlisted", "decades", "tags", "places").forEach(topology::allowQueries);
    Topology built = topology.build();

    for (String name : List.of("a", "b")) {
      var server =
          StatusServer.open(
              ServerOptions.onPort(0)
                  .token(TOKEN)
                  .serveState("counts")
                  .serveState("decades")
                  .serveState("tags")
                  .serveState(
                      "places/shown", tag -> new Locale.Builder().setLanguageTag(tag).build()));
      servers.add(server);
      if (name.equals("b")) {
        beforeSecond = new Relay(server, BEARER, Forwarder.HEADER + ": " + broker.id);
      }
      apps.add(
          broker.start(
              built,
              broker
                  .config(name)
                  .withZone(HOSTILE)
                  .withAdvertisedAddress(
                      name.equals("a") ? server.address().toString() : beforeSecond.address())));
      server.show(apps.get(apps.size() - 1));
    }
    await(
        () ->
            apps.stream()
                .map(Millrace::status)
                .allMatch(
                    status -> status.state() == RunState.RUNNING && status.tasks().size() == 1));
    broker.send(
        IntStream.range(0, KEYS.size())
            .boxed()
            .flatMap(
                i ->
                    Stream.generate(() -> broker.record(i % 2, KEYS.get(i), HOSTILE)).limit(i + 1L))
            .toList());
    await(
        () ->
            IntStream.range(0, KEYS.size())
                .allMatch(
                    i -> lookUp(0, "counts", KEYS.get(i)).json().path("value").asInt(0) == i + 1));
    await(
        () ->
            lookUp(0, "tags", "" + HOSTILE.length()).code() == 200
                && lookUp(0, "decades", "a").code() == 200);
  }

  @AfterAll
  static void stop() {
    Stream.ofNullable(browser).forEach(Browser::close);
    beforeSecond.close();
    servers.forEach(StatusServer::close);
    apps.forEach(app -> app.close(Duration.ZERO));
    broker.close();
  }

  @Test
  void eitherInstanceAnswersForEveryKey() {
    Set<String> owners = new HashSet<>();
    for (int i = 0; i < KEYS.size(); i++) {
      JsonNode answer = lookUp(1, "counts", KEYS.get(i)).json();
      assertThat(answer.get("value").asInt()).isEqualTo(i + 1);
      assertThat(lookUp(0, "counts", KEYS.get(i)).json()).isEqualTo(answer);
      owners.add(answer.get("instance").asString());
    }
    assertThat(owners).hasSize(2);
    assertThat(List.of(lookUp(0, "counts", "absent").code(), lookUp(1, "counts", "absent").code()))
        .containsOnly(404);
  }

  @Test
  void aForwardedRequestIsNeverForwardedAgain() {
    assertThat(
            servers.stream()
                .map(
                    server ->
                        Answer.get(
                                server,
                                "/api/state/counts?key=a",
                                BEARER,
                                "Millrace-Forwarded: " + broker.id)
                            .code()))
        .containsExactlyInAnyOrder(200, 503);
    assertThat(
            Answer.get(
                    servers.get(0), "/api/state/counts?key=a", BEARER, "Millrace-Forwarded: other")
                .code())
        .isEqualTo(421);
  }

  @Test
  void windowsAndKeysOfOtherTypesAreServed() {
    assertThat(lookUp(1, "decades", "a").json().at("/windows/0/value").asInt()).isEqualTo(1);
    assertThat(
            Answer.get(servers.get(0), "/api/state/decades?key=a&to=2001-01-01T00:00:00Z", BEARER)
                .code())
        .isEqualTo(404);
    assertThat(lookUp(1, "tags", "" + HOSTILE.length()).json().at("/value/number").asLong())
        .isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aProcessorsListedStateIsServedByItsOwnKeysAndAsItsCodecWritesIt() {
    await(() -> lookUp(0, "places/shown", "en-GB").code() == 200);
    for (int server = 0; server < 2; server++) {
      assertThat(lookUp(server, "places/shown", "en-GB").json().get("value"))
          .hasToString("{\"number\":7}");
      assertThat(lookUp(server, "places/shown", "fr").code()).isEqualTo(404);
      assertThat(lookUp(server, "places/shown", "?").code()).isEqualTo(400);
      assertThat(lookUp(server, "places/hidden", "en-GB").code()).isEqualTo(400);
      assertThat(lookUp(server, "places", "en-GB").code()).isEqualTo(400);
    }
    assertThatThrownBy(
            () ->
                StatusServer.start(apps.get(0), ServerOptions.onPort(0).serveState("places/shown")))
        .hasMessageContaining("Pass serveState a function");
    try (var mistyped =
        StatusServer.start(
            apps.get(0), ServerOptions.onPort(0).serveState("places/shown", text -> text))) {
      assertThat(Answer.get(mistyped, "/api/state/places/shown?key=en-GB").body())
          .contains("'locale'", "java.lang.String");
    }
  }

  @Test
  void onlyListedStateAndWellFormedLookupsAreServed() {
    for (String path :
        List.of(
            "unlisted?key=a",
            "counts",
            "counts?key=a&key=b",
            "counts?key=a&kye=b",
            "counts?key=é",
            "counts?key=%FF",
            "tags?key=x",
            "decades?key=a&from=noon")) {
      assertThat(Answer.get(servers.get(0), "/api/state/" + path, BEARER).code())
          .as(path)
          .isEqualTo(400);
    }
    assertThatThrownBy(
            () -> StatusServer.start(apps.get(0), ServerOptions.onPort(0).serveState("misspelt")))
        .hasMessageContaining("cannot serve 'misspelt'");
  }

  @Test
  void theStatusIsJson() {
    JsonNode report = Answer.get(servers.get(0), "/api/status", BEARER).json();
    assertThat(report.get("application").asString()).isEqualTo(broker.id);
    assertThat(report.at("/status/instances")).hasSize(2);
    assertThat(report.at("/stages/1/name").asString()).isEqualTo("counts");
    assertThat(report.at("/stages/1/inputs/0/from").asInt()).isEqualTo(1);
    assertThat(Answer.get(servers.get(0), "/health/ready").code()).isEqualTo(200);
    await(
        () ->
            Answer.get(servers.get(0), "/api/history", BEARER)
                .json()
                .valueStream()
                .anyMatch(point -> point.get("in").asLong() > 0));
  }

  @Test
  void aFailedInstanceIsNotLiveAndSaysWhy(@TempDir Path own) {
    try (var other = new OnBroker(own)) {
      var topology = Topology.builder();
      topology.stream(Source.kafka(other.in, Codec.string(), Codec.string()))
          .mapValues(text -> Integer.parseInt(text))
          .to(Sink.foreach((key, value) -> {}));
      other.send(List.of(other.record(0, "k", "private")));
      try (var server =
          StatusServer.start(
              other.start(topology.build(), other.config("a")),
              ServerOptions.onPort(0).stayUpAfterFailure(Duration.ofMillis(200)))) {
        await(() -> Answer.get(server, "/health/live").code() == 503);
        assertThat(Answer.get(server, "/api/status").body())
            .contains("\"cause\":\"FAILED\"", "NumberFormatException")
            .doesNotContain("private");
      }
    }
  }

  @Test
  void thePageShowsAllAsTextAndSaysWhenItHasLostContact() throws IOException {
    // Stands in for a proxy that adds the token, and then goes away.
    Relay proxy = new Relay(servers.get(0), BEARER);
    try (Tab page = browser().open(proxy.address() + "/#operator=tags&key=" + HOSTILE.length())) {
      try (proxy) {
        page.await("#found", "\"text\": \"" + HOSTILE, "" + Long.MAX_VALUE);
        assertThat(page.text("h1")).isEqualTo(broker.id);
        assertThat(page.text("#instances")).contains("zone " + HOSTILE);
        assertThat(page.text("#instances .task")).contains("0", "1");
        assertThat(page.text("#throughput text")).contains("now");
        assertThat(namesInGraph(page)).anyMatch(name -> name.contains("|" + HOSTILE));
        assertThat(page.evaluate("document.images.length").asInt()).as("the icon alone").isOne();
      }
      page.await(".stale #contact", "Lost contact");
    }
  }

  @Test
  void thePageAsksForTheToken() throws IOException {
    try (Tab page = browser().open(servers.get(0).address())) {
      assertThat(page.await("body", "needs its token")).doesNotContain(broker.id);
      signIn(page);
    }
  }

  @Test
  void thePageNeverShowsAnotherKeysValue() throws IOException {
    String address = servers.get(0).address() + "/#operator=counts&key=";
    String near = keyOf(true);
    String far = keyOf(false);
    Relay owner = beforeSecond;
    try (Tab page = browser().open(address + near)) {
      signIn(page);
      assertThat(page.await("#found", countOf(near))).isEqualTo(countOf(near));

      owner.holdLookups();
      page.type("#key", far);
      assertThat(page.text("#state")).isEmpty();
      page.click("#lookup button");
      await(() -> owner.lookupsHeld() == 1);
      assertThat(page.text("#state")).contains('"' + far + "\" in counts", "Looking up");
      assertThat(page.text("#found")).isEmpty();
      assertThat(page.evaluate("location.href").asString()).isEqualTo(address + far);

      // The slow answer comes after that for the key which the address has by then.
      page.goTo(address + near);
      page.await("#state", '"' + near + "\" in counts", "From instance");
      owner.release();
      String answers =
          "performance.getEntriesByType('resource').filter(it => it.name.includes('/state/')).length";
      await(() -> page.evaluate(answers).asInt() == 3);
      assertThat(page.text("#found")).isEqualTo(countOf(near));
      assertThat(page.evaluate("document.querySelector('#key').value").asString()).isEqualTo(near);

      page.goTo(address + far);
      page.await("#state", '"' + far + "\" in counts", "From instance");
      assertThat(page.text("#found")).isEqualTo(countOf(far));
      page.goTo(address.replace("counts", "unlisted") + far);
      page.await("#state", "is not served");
      assertThat(page.text("#found")).isEmpty();
    } finally {
      owner.release();
    }
  }

  @Test
  void anAnswerIsInViewAndLongNamesAreWhole() throws IOException {
    try (Tab page = browser().open(servers.get(0).address())) {
      signIn(page);
      assertThat(namesInGraph(page)).containsAll(LONG_NAMES);
      assertThat(page.evaluate(TEXTS_THAT_OVERFLOW)).isEmpty();
      assertThat(page.isInView("#lookup")).isTrue();
      for (int width : List.of(1280, 360)) {
        page.resize(width, width == 360 ? 640 : 800);
        page.evaluate("scrollTo(0, 9999)");
        page.goTo(
            servers.get(0).address() + "/#operator=decades&key=" + (width == 360 ? "a" : "b"));
        page.await("#found", "\"value\": " + (width == 360 ? 1 : 2));
        assertThat(page.isInView("#found")).as("in view at %d pixels", width).isTrue();
        assertThat(page.evaluate("document.documentElement.scrollWidth").asInt())
            .isLessThanOrEqualTo(width);
      }
    }
  }

  @Test
  void theStatusTellsOfEveryInstance() {
    await(
        () ->
            Answer.get(servers.get(0), "/api/status", BEARER).json().at("/load/instances").asInt()
                == 2);
    JsonNode report = Answer.get(servers.get(0), "/api/status", BEARER).json();
    assertThat(
            report.get("instances").valueStream().map(it -> it.at("/health/condition").asString()))
        .containsExactly("READY", "READY");
    assertThat(
            report
                .get("events")
                .valueStream()
                .filter(it -> it.get("kind").asString().equals("START")))
        .hasSize(2);
  }

  private static Browser browser() throws IOException {
    if (browser == null) {
      browser = new Browser(folder);
    }
    return browser;
  }

  private static void signIn(Tab page) {
    page.await("#sign-in", "needs its token");
    page.type("#token", TOKEN);
    page.click("#sign-in button");
    page.await("h1", broker.id);
  }

  private static List<String> namesInGraph(Tab page) {
    return page.evaluate(
            "[...document.querySelectorAll('#graph g')].map(box => [...box.querySelectorAll('.name')].map(line => line.textContent).join(''))")
        .valueStream()
        .map(JsonNode::asString)
        .toList();
  }

  /** A one-letter key that the first instance has, or that it has not. */
  private static String keyOf(boolean first) {
    return KEYS.subList(0, 4).stream()
        .filter(
            key ->
                first
                    == (Answer.get(
                                servers.get(0),
                                "/api/state/counts?key=" + key,
                                BEARER,
                                Forwarder.HEADER + ": " + broker.id)
                            .code()
                        == 200))
        .findFirst()
        .orElseThrow();
  }

  private static String countOf(String key) {
    return String.valueOf(KEYS.indexOf(key) + 1);
  }

  private static Answer lookUp(int server, String operator, String key) {
    return Answer.get(
        servers.get(server),
        "/api/state/" + operator + "?key=" + URLEncoder.encode(key, UTF_8),
        BEARER);
  }
}
