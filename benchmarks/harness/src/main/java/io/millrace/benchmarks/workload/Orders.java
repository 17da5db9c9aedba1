package io.millrace.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import io.millrace.examples.cli.Feed;
import io.millrace.examples.demo.Closing;
import io.millrace.examples.demo.Shop;
import io.millrace.examples.demo.ShopRecords;
import io.millrace.examples.orders.OrderStatus;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The {@code orders} example: JSON, two new keys, a window and a left join. Only orders count. */
record Orders(long seed, long records, double target) implements Backlog, Input {
  private static final int CUSTOMERS = 100_000;
  private static final int ORDERS_PER_SECOND = 10_000;

  @Override
  public List<Input> inputs() {
    return List.of(this);
  }

  @Override
  public List<String> topics() {
    return List.of("orders", "payments");
  }

  @Override
  public List<String> outputs() {
    return List.of("customer-totals", "region-revenue", "order-status");
  }

  @Override
  public void send(Feed feed) {
    ShopRecords.send(shop(), feed);
    ShopRecords.send(Closing.shop(PARTITIONS), feed);
  }

  @Override
  public void expect(Rows rows) {
    expect(shop(), rows);
  }

  static void expect(Shop shop, Rows rows) {
    shop.customerTotals().forEach((customer, total) -> add(Bytes.of(customer), total, rows));
    shop.regionRevenue().forEach(row -> add(Bytes.of(row.getKey()), row.getValue(), rows));
    shop.orderStatus().forEach(row -> add(Bytes.of(row.getKey()), row.getValue(), rows));
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    Class<? extends Record> type =
        switch (topic) {
          case "customer-totals" -> Total.class;
          case "region-revenue" -> Revenue.class;
          default -> OrderStatus.class;
        };
    add(key, JsonMapper.shared().readValue(requireNonNull(value), type), rows);
  }

  static void add(byte[] key, Record value, Rows rows) {
    byte[] text = Bytes.of(value.toString());
    if (value instanceof Revenue revenue) {
      rows.update(key, revenue.start().toEpochMilli(), text);
    } else if (value instanceof Total) {
      rows.update(key, text);
    } else {
      rows.append(key, text);
    }
  }

  private Shop shop() {
    return Shop.generate(seed, Math.toIntExact(records), CUSTOMERS, ORDERS_PER_SECOND);
  }
}
