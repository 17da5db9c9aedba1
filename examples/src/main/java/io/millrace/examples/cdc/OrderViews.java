package io.millrace.examples.cdc;

import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Service;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * Keeps a denormalised view of a database's orders, each with its customer. Renaming a customer
 * rewrites all their orders. The input has the shape of Debezium's JSON without schemas.
 */
public final class OrderViews {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "cdc",
          Service.SYNOPSIS,
          """
          A service that joins the change topics db.orders and db.customers by foreign key into
          order-views, and sums those by city into city-cents. The topics must exist.""",
          (arguments, out) -> Service.run(topology(), arguments));

  /** The key of every input, and of {@code order-views}. */
  public record Id(long id) {}

  /** A change of a row. After a delete there is none. */
  public record Change<T>(@Nullable T after, Position source) {}

  /** Where a change lies in the database's own log. */
  public record Position(long lsn) {}

  /** A row of {@code db.customers}. */
  public record Customer(String name, String city) {}

  /** A row of {@code db.orders}. A guest's order has no customer. */
  public record Order(@Nullable Long customerId, long cents) {
    @Nullable Id customer() {
      return customerId == null ? null : new Id(customerId);
    }
  }

  /** A value of {@code order-views}. */
  public record View(long cents, @Nullable String customer, @Nullable String city) {
    static View of(Order order, Optional<Customer> customer) {
      return customer
          .map(known -> new View(order.cents(), known.name(), known.city()))
          .orElse(new View(order.cents(), null, null));
    }
  }

  private static final Codec<Id> IDS = Codec.json(Id.class);

  private OrderViews() {}

  /** The whole application. */
  public static Topology topology() {
    var topology = Topology.builder();
    Table<Id, Order> orders = rows(topology, "orders", new TypeReference<>() {}, Order.class);
    Table<Id, Customer> customers =
        rows(topology, "customers", new TypeReference<>() {}, Customer.class);

    Table<Id, View> views =
        orders
            .leftJoin("views", customers, (id, order) -> order.customer(), View::of)
            .withValueCodec(Codec.json(View.class));
    views.to(Sink.kafka("order-views"));

    views
        .groupBy(View::city, Codec.string())
        .aggregate(
            "city-cents",
            Aggregator.<View, Long>of(Codec.longs(), () -> 0L, (sum, view) -> sum + view.cents())
                .withRetract((sum, view) -> sum - view.cents()))
        .to(Sink.kafka("city-cents", Codec.string(), Codec.json(Long.class)));
    return topology.build();
  }

  /** The log position keeps a row right when added partitions move its key. */
  private static <T> Table<Id, T> rows(
      Topology.Builder topology, String table, TypeReference<Change<T>> changes, Class<T> row) {
    return topology
        .table(
            table,
            Source.kafka("db." + table, IDS, Codec.json(changes)),
            change -> change.source().lsn())
        .<T>mapValues(Change::after)
        .withValueCodec(Codec.json(row));
  }
}
