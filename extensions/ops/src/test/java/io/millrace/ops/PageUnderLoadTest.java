package io.millrace.ops;

import static io.millrace.ops.OnBroker.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.BadRecordException;
import io.millrace.status.RunState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** What a reader sees in Chromium while the application's code is slow, blocked or rejecting. */
@EnabledIfSystemProperty(named = "millrace.page", matches = "true")
class PageUnderLoadTest extends InBrowser {
  private static final String RECORDS_BEHIND = "#backlogs td:nth-child(2)";

  private final ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();
  private final List<StatusServer> servers = new ArrayList<>();
  private final List<Millrace> apps = new ArrayList<>();
  private final AtomicInteger sent = new AtomicInteger();
  private KafkaProducer<byte[], byte[]> producer;
  private OnBroker broker;

  @BeforeEach
  void connect(@TempDir Path folder) {
    broker = new OnBroker(folder);
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.bootstrap),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  @AfterEach
  void stop() {
    sender.shutdownNow();
    producer.close();
    servers.forEach(StatusServer::close);
    broker.close();
  }

  @Test
  void slowCodeIsAmberWithItsStageAndALagThatGrowsAsTheBrokersDoes() throws Exception {
    start("a", true, text -> LockSupport.parkNanos(Duration.ofMillis(20).toNanos()));
    try (Tab page = browser.open(servers.get(0).address())) {
      page.await("#condition", "ready");
      send(400);
      page.await("#answer", "falling behind");
      assertThat(List.of(page.colour("#summary"), page.colour("#condition"))).containsOnly("amber");
      page.await("#backlogs", broker.in, "growing");
      assertThat(page.text(".share:first-child")).matches("(?s)peek at .*\\b([5-9]\\d|100)%");

      await(() -> number(page.text(RECORDS_BEHIND)) > 6000);
      sender.shutdown();
      page.await("#backlogs", "shrinking");
      assertThat(number(page.text(RECORDS_BEHIND))).isCloseTo(brokersLag(), withinPercentage(10));
    }
  }

  @Test
  void aBlockedCallIsRedAndNamedOnEveryInstancesPage() throws Exception {
    var released = new CompletableFuture<Boolean>();
    start("a", true, text -> {});
    start("b", true, text -> released.join());
    awaitOneTaskEach();
    try (Tab other = browser.open(servers.get(0).address());
        Tab own = browser.open(servers.get(1).address())) {
      broker.send(IntStream.range(0, 1000).mapToObj(i -> broker.record(i % 2, "k", "v")).toList());
      assertThat(own.await("#answer", "blocked", "peek at PageUnderLoadTest.java"))
          .doesNotContain("no input");
      other.await("#answer", "blocked on instance", "peek at PageUnderLoadTest.java");
      for (Tab page : List.of(own, other)) {
        assertThat(List.of(page.colour("#summary"), page.colour("#condition"))).containsOnly("red");
        page.await(".share:first-child", "peek");
        assertThat(number(page.text(RECORDS_BEHIND))).isEqualTo(brokersLag()).isEqualTo(500);
      }
      released.complete(true);
      other.await("#condition", "ready");
    } finally {
      released.complete(true);
    }
  }

  @Test
  void inputThatWaitsForAnInstanceWhichCannotBeAskedIsNotGreen() {
    var released = new CompletableFuture<Boolean>();
    start("a", false, text -> {});
    start("b", false, text -> released.join());
    awaitOneTaskEach();
    try (Tab page = browser.open(servers.get(0).address())) {
      send(100);
      page.await("#answer", "behind", broker.in);
      assertThat(List.of(page.colour("#summary"), page.colour("#condition"))).containsOnly("amber");
    } finally {
      released.complete(true);
    }
  }

  @Test
  void inputThatIsNearlyAllDeadLetteredIsRedAlthoughOutputFlows() {
    start(
        "a",
        true,
        text -> {
          if (Integer.parseInt(text) % 50 != 0) {
            throw new BadRecordException("it is not round");
          }
        });
    try (Tab page = browser.open(servers.get(0).address())) {
      send(200);
      page.await("#answer", "Most of the input is rejected");
      assertThat(List.of(page.colour("#summary"), page.colour("#condition"))).containsOnly("red");
      page.await("#letters", "it is not round");
      assertThat(apps.get(0).status().recordsOut()).isPositive();
    }
  }

  private void start(String name, boolean advertised, Consumer<String> code) {
    var topology = Topology.builder();
    topology.stream(Source.kafka(broker.in, Codec.string(), Codec.string()))
        .peek((key, text) -> code.accept(text))
        .to(Sink.kafka(broker.out));
    StatusServer server = StatusServer.open(ServerOptions.onPort(0));
    servers.add(server);
    var config = broker.config(name);
    Millrace app =
        broker.start(
            topology.build(),
            advertised ? config.withAdvertisedAddress(server.address().toString()) : config);
    apps.add(app);
    server.show(app);
  }

  private void awaitOneTaskEach() {
    await(
        () ->
            apps.stream()
                .map(Millrace::status)
                .allMatch(it -> it.state() == RunState.RUNNING && it.tasks().size() == 1));
  }

  private void send(int perSecond) {
    Runnable one =
        () -> {
          int number = sent.getAndIncrement();
          var unused = producer.send(broker.record(number % 2, "k", String.valueOf(number)));
        };
    var unused = sender.scheduleAtFixedRate(one, 0, 1_000_000 / perSecond, TimeUnit.MICROSECONDS);
  }

  /** As Kafka's own tools work it out. */
  private long brokersLag() throws Exception {
    var committed =
        broker.admin.listConsumerGroupOffsets(broker.id).partitionsToOffsetAndMetadata().get();
    return broker.read(broker.in).size()
        - committed.entrySet().stream()
            .filter(offset -> offset.getKey().topic().equals(broker.in))
            .mapToLong(offset -> offset.getValue().offset())
            .sum();
  }

  private static long number(String text) {
    return Long.parseLong(text.replace(",", ""));
  }
}
