package io.millrace.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.EventStream;
import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.SerdeCodec;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.windowing.Aggregator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;

/** The samples of docs/programming.md. */
class ProgrammingTest {
  record Order(String customer, String region, List<String> items, long cents) {}

  private final Topology.Builder topology = Topology.builder();

  @Test
  void theSamplesDoWhatThePageSays() {
    EventStream<String, Order> orders = orders(topology);
    branch(orders);
    aggregate(orders);
    updateState(orders);
    traces(orders);
    try (var driver = TestDriver.of(topology.build())) {
      var north = driver.output("orders-north", Codec.string(), Codec.json(Order.class));
      driver
          .input("orders")
          .partition(0)
          .header("trace-id", "t1")
          .send("o1", new Order("ann", "north", List.of("tea"), 700))
          .send("o2", new Order("bob", "north", List.of("tea", "pot"), 250_000))
          .send("o3", new Order("ann", "north", List.of(), -700));

      assertThat(driver.output("review").latest()).containsOnlyKeys("o2");
      assertThat(north.latest()).containsOnlyKeys("o1", "o3");
      driver.output("item-counts").expectLatest(Map.of("tea", 2L, "pot", 1L));
      driver.output("region-cents").expectLatest(Map.of("north", 250_000L));
      driver.output("balances").expectLatest(Map.of("bob", 250_000L));
      driver.output("order-traces").expectValues("t1", "t1", "t1");
    }
  }

  @Test
  void theDescriptionIsTheOneOnThePage() throws IOException {
    orders(topology).count("versions").to(Sink.kafka("order-versions"));
    assertThat(Path.of("../docs/programming.md"))
        .content()
        .contains(topology.build().describe().text());
  }

  static EventStream<String, Order> orders(Topology.Builder topology) {
    EventStream<String, Order> orders =
        topology.stream(Source.kafka("orders", Codec.string(), Codec.json(Order.class)));
    return orders;
  }

  static List<Object> options(Serde<Order> avroSerde) {
    var logs =
        Source.kafka(Pattern.compile("logs-.+"), Codec.string(), Codec.bytes())
            .startAt(StartAt.timestamp(Instant.parse("2025-01-01T00:00:00Z")));
    Codec<List<Order>> batches = Codec.json(new TypeReference<List<Order>>() {});
    Codec<Order> avro = SerdeCodec.of("shop-order", avroSerde);
    return List.of(logs, batches, avro);
  }

  static void branch(EventStream<String, Order> orders) {
    var large = orders.branch((id, order) -> order.cents() >= 100_000);
    large.matched().to(Sink.kafka("review"));
    large.rest().to(Sink.kafka((id, order) -> "orders-" + order.region()));
  }

  static void traces(EventStream<String, Order> orders) {
    orders
        .mapWithMetadata(
            (id, order, about) -> about.header("trace-id").map(Header::text).orElse(""))
        .to(Sink.kafka("order-traces", Codec.string(), Codec.string()));
  }

  static void aggregate(EventStream<String, Order> orders) {
    orders
        .flatMapValues(Order::items)
        .keyBy(item -> item, Codec.string())
        .count("items")
        .to(Sink.kafka("item-counts"));

    orders
        .keyBy(Order::region, Codec.string())
        .aggregate(
            "cents",
            Aggregator.of(Codec.longs(), () -> 0L, (sum, order) -> sum + order.cents(), Long::sum))
        .to(Sink.kafka("region-cents"));
  }

  static void updateState(EventStream<String, Order> orders) {
    orders
        .keyBy(Order::customer, Codec.string())
        .updateStateByKey(
            "balance",
            Codec.longs(),
            (fresh, before) -> {
              long balance = before.orElse(0L) + fresh.stream().mapToLong(Order::cents).sum();
              return balance == 0 ? Optional.empty() : Optional.of(balance);
            })
        .to(Sink.kafka("balances"));
  }

  static void run(Topology.Builder topology) throws InterruptedException {
    Config config = Config.of("shop", "localhost:9092").withStateDir(Path.of("/var/lib/shop"));
    try (var app = Millrace.start(topology.build(), config)) {
      Runtime.getRuntime().addShutdownHook(new Thread(app::close));
      app.awaitTermination();
    }
  }
}
