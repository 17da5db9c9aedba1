package io.millrace.examples.docs;

import static java.time.Duration.ofSeconds;

import io.millrace.EventStream;
import io.millrace.GlobalTable;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.joins.Within;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The samples of docs/joins.md. */
class JoinsTest {
  record Order(String customer, String country, long cents) {}

  record Customer(String city) {}

  private static final Codec<Customer> CUSTOMERS = Codec.json(Customer.class);

  private final Topology.Builder topology = Topology.builder();
  private final EventStream<String, Order> orders = stream("orders", Codec.json(Order.class));
  private final EventStream<String, Long> payments = stream("payments", Codec.longs());

  @Test
  void theSamplesDoWhatThePageSays() {
    addSamples(orders.toTable("open-orders"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("customers").send("ann", new Customer("Oslo"));
      driver.input("orders").send("o1", new Order("ann", "NO", 500));
      driver.input("orders").send("o2", new Order("bob", "DK", 300));
      driver.input("payments").send("o1", 400L);
      driver.closeTime();

      driver.output("paid").expectLatest(Map.of("o1", true, "o2", false));
      driver.output("by-city").expectLatest(Map.of("Oslo", 1L));
      driver.output("order-cities").expectValues("Oslo");
      driver.output("order-countries").expectValues("Norway");
      driver.output("order-views").expectLatest(Map.of("o1", "Oslo", "o2", "unknown"));
      driver.output("owed").expectLatest(Map.of("o1", 100L, "o2", 300L));
    }
  }

  private void addSamples(Table<String, Order> openOrders) {
    orders
        .leftJoin("paid", payments, Within.after(ofSeconds(30)), (order, paid) -> paid.isPresent())
        .to(Sink.kafka("paid", Codec.string(), Codec.booleans()));

    Table<String, Customer> customers =
        topology.table("customers", Source.kafka("customers", Codec.string(), CUSTOMERS));

    Table<String, Long> byCity = customers.groupBy(Customer::city, Codec.string()).count("by-city");

    orders
        .keyBy(Order::customer, Codec.string())
        .joinLatest("with-city", customers, (order, customer) -> customer.city())
        .to(Sink.kafka("order-cities", Codec.string(), Codec.string()));

    GlobalTable<String, String> names = GlobalTable.of(Map.of("SE", "Sweden", "NO", "Norway"));
    orders
        .join(names, (id, order) -> order.country(), (order, name) -> name)
        .to(Sink.kafka("order-countries", Codec.string(), Codec.string()));

    openOrders
        .leftJoin(
            "views",
            customers,
            (id, order) -> order.customer(),
            (order, customer) -> customer.map(Customer::city).orElse("unknown"))
        .to(Sink.kafka("order-views", Codec.string(), Codec.string()));

    Table<String, Long> owed =
        orders
            .cogroup(Codec.longs(), () -> 0L, (sum, order) -> sum + order.cents())
            .with(payments, (sum, cents) -> sum - cents)
            .aggregate("owed");

    byCity.to(Sink.kafka("by-city"));
    owed.to(Sink.kafka("owed"));
  }

  private <V> EventStream<String, V> stream(String topic, Codec<V> values) {
    return topology.stream(Source.kafka(topic, Codec.string(), values).eventTime(ofSeconds(10)));
  }
}
