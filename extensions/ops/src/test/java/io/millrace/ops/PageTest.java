package io.millrace.ops;

import static io.millrace.ops.OnBroker.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.BadRecordException;
import io.millrace.status.MillraceException;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** What a reader sees in Chromium as instances come, go and fail. */
@EnabledIfSystemProperty(named = "millrace.page", matches = "true")
class PageTest extends InBrowser {
  private static final ServerOptions ANY_PORT =
      ServerOptions.onPort(0).stayUpAfterFailure(Duration.ZERO);
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private record Shown(Millrace app, StatusServer server) {
    Status.Instance own() {
      return app.status().instances().stream().filter(Status.Instance::local).findAny().get();
    }

    int task() {
      return app.status().tasks().get(0).id();
    }

    void stop() {
      app.close(Duration.ofSeconds(10));
      server.close();
    }
  }

  private final Deque<StatusServer> servers = new ArrayDeque<>();
  private OnBroker broker;

  @BeforeEach
  void start(@TempDir Path folder) {
    broker = new OnBroker(folder);
  }

  @AfterEach
  void stop() {
    servers.forEach(StatusServer::close);
    broker.close();
  }

  @Test
  void deadLettersOfAnotherInstanceAndFromBeforeARestartAreCountedAndListed() {
    Shown a = start("a", numbers("counts"), ANY_PORT);
    Shown b = start("b", numbers("counts"), ANY_PORT);
    awaitOneTaskEach(a, b);
    String origin = " of " + broker.in + "-" + b.task();
    try (Tab page = browser.open(a.server.address())) {
      page.await("#letter-count", "Dead letters: none");
      broker.send(
          IntStream.range(0, 7).mapToObj(i -> broker.record(b.task(), "k", MARKUP + i)).toList());
      page.await("#letter-count", "Dead letters: 7");
      assertThat(a.app.status().deadLetters()).isEmpty();
      assertThat(page.text("#letter-kinds")).startsWith("7 FAILED at mapValues");
      assertThat(page.text("#letters li:first-child"))
          .contains("FAILED", "it is no number", "From offset 6" + origin);
      assertThat(page.text("body") + Answer.get(a.server, "/api/dead-letters").body())
          .doesNotContain("onerror");
    }
    a.stop();
    b.stop();
    Shown again = start("a", numbers("counts"), ANY_PORT.showContents());
    try (Tab page = browser.open(again.server.address())) {
      page.await("#letter-count", "Dead letters: 7");
      assertThat(page.text("#letters li:first-child")).contains("offset 6" + origin, MARKUP + 6);
      assertThat(page.evaluate("document.images.length").asInt()).as("the icon alone").isOne();
    }
  }

  @Test
  void takeoversRestartsAndUpgradesAreListedWithoutAnyAddress() {
    Shown a = startWithoutAddress("a", numbers("counts"));
    awaitTasks(a, 2);
    Shown b = startWithoutAddress("b", numbers("counts"));
    awaitOneTaskEach(a, b);
    String first = a.own().id();
    String second = b.own().id();
    int task = b.task();
    try (Tab page = browser.open(a.server.address())) {
      page.await("#events", first + " started", second + " started");
      page.await("#events", second + " took over task " + task + " from " + first);
      page.await("#instances", second, "health unknown", "advertised.address");
      b.stop();
      page.await("#events", second + " left", first + " took over task " + task);
      assertThat(page.text("#instances")).doesNotContain(second);
      assertThat(page.text("#events")).doesNotContain("restarted", "version");

      Shown upgraded = startWithoutAddress("b", numbers("counts", "more"));
      page.await("#events", second + " restarted", "A new version took over. It adds 'more'");
      a.stop();
      upgraded.stop();
    }
    Shown alone = startWithoutAddress("a", numbers("counts", "more"));
    try (Tab page = browser.open(alone.server.address())) {
      page.await("#events", first + " restarted", "It adds 'more'");
    }
  }

  @Test
  void anotherInstancesFailureIsShownWithItsReasonAndOutlivesItsRestart() {
    var poisoned = new CompletableFuture<Boolean>();
    var topology = Topology.builder();
    topology.stream(Source.kafka(broker.in, Codec.string(), Codec.string()))
        .peek(
            (key, text) -> {
              if (poisoned.complete(true)) {
                throw new IllegalStateException(text);
              }
            })
        .to(Sink.kafka(broker.out));
    Topology failsOnce = topology.build();
    Shown a = start("a", failsOnce, ANY_PORT);
    Shown b = start("b", failsOnce, ANY_PORT);
    awaitOneTaskEach(a, b);
    String second = b.own().id();
    try (Tab page = browser.open(a.server.address())) {
      page.await("#graph-note", "2 of 2 instances");
      page.await("#instances .pill", "ready\nready");
      broker.send(List.of(broker.record(b.task(), "k", "private")));
      page.await("#answer", "Instance " + second + " has failed", "IllegalStateException");
      assertThat(page.colour("#summary")).isEqualTo("red");
      page.await("#events", second + " failed: peek", "took over");
      assertThat(page.text("body")).doesNotContain("private");
    }
    b.stop();
    try (Tab page = browser.open(start("b", failsOnce, ANY_PORT).server.address())) {
      page.await("#events", second + " restarted", second + " failed: peek", second + " left");
    }
  }

  @Test
  void thePageOfTheManualsSampleStaysUpAfterAFailureAndSaysWhy() throws Exception {
    var topology = Topology.builder();
    topology.stream(Source.kafka(broker.in, Codec.string(), Codec.string()))
        .mapValues(text -> Integer.parseInt(text))
        .to(Sink.foreach((key, value) -> {}));
    broker.send(List.of(broker.record(0, "k", "private")));
    var serving = new CompletableFuture<Shown>();
    var main =
        new FutureTask<>(
            () -> {
              try (var app = Millrace.start(topology.build(), broker.config("a"));
                  var server = StatusServer.start(app, ServerOptions.onPort(0))) {
                serving.complete(new Shown(app, server));
                app.awaitTermination();
              }
              return null;
            });
    new Thread(main).start();
    Shown shown = serving.get();
    servers.add(shown.server);
    assertThatThrownBy(shown.app::awaitTermination).isInstanceOf(MillraceException.class);

    try (Tab page = browser.open(shown.server.address())) {
      page.await(
          "#answer",
          "This instance has failed",
          "offset 0 of " + broker.in + "-0",
          "NumberFormatException",
          "(PageTest.java:");
      assertThat(page.colour("#summary")).isEqualTo("red");
      page.await("#letter-count", "none");
      assertThat(page.text("body")).doesNotContain("private", "Lost contact");
      assertThat(main).isNotDone();

      shown.server.close();
      assertThatThrownBy(main::get).hasCauseInstanceOf(MillraceException.class);
      assertThat(page.await("#contact", "This instance failed")).doesNotContain("Lost contact");
      assertThat(page.text("#answer")).contains("NumberFormatException");
    }
    servers.add(StatusServer.start(shown.app, ANY_PORT.showContents()));
    try (Tab page = browser.open(servers.getLast().address())) {
      page.await("#causes", "For input string: \"private\"");
    }
  }

  private Topology numbers(String... counts) {
    var topology = Topology.builder();
    var numbers =
        topology.stream(Source.kafka(broker.in, Codec.string(), Codec.string()))
            .mapValues(
                text -> {
                  if (!text.matches("\\d+")) {
                    throw new BadRecordException("it is no number");
                  }
                  return text;
                })
            .withValueCodec(Codec.string());
    Stream.of(counts).forEach(name -> numbers.count(name).to(Sink.foreach((key, value) -> {})));
    return topology.build();
  }

  private Shown start(String name, Topology topology, ServerOptions options) {
    StatusServer server = StatusServer.open(options);
    servers.add(server);
    Config config = broker.config(name).withAdvertisedAddress(server.address().toString());
    Millrace app = broker.start(topology, config);
    server.show(app);
    return new Shown(app, server);
  }

  private Shown startWithoutAddress(String name, Topology topology) {
    Millrace app = broker.start(topology, broker.config(name));
    servers.add(StatusServer.start(app, ANY_PORT));
    return new Shown(app, servers.getLast());
  }

  private static void awaitOneTaskEach(Shown a, Shown b) {
    await(() -> runs(a, 1) && runs(b, 1));
  }

  /** Until its page has seen that, too. */
  private static void awaitTasks(Shown shown, int tasks) {
    await(() -> runs(shown, tasks));
    assertThat(Answer.get(shown.server, "/api/status").code()).isEqualTo(200);
  }

  private static boolean runs(Shown shown, int tasks) {
    Status status = shown.app.status();
    return status.state() == RunState.RUNNING && status.tasks().size() == tasks;
  }
}
