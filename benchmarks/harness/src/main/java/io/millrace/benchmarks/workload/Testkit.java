package io.millrace.benchmarks.workload;

import io.millrace.examples.demo.Shop;
import java.util.List;
import java.util.Map;

/**
 * The {@code orders} topology in an engine's test driver: one large test, and many small ones.
 *
 * @param records of the large test, orders and payments together
 */
public record Testkit(long seed, int records) implements Workload {
  /** The throughput that Millrace aims for, as a multiple of that of Kafka Streams. */
  public static final double TARGET = 10;

  /** The time that Millrace aims for in a warm small test. */
  public static final double SMALL_TARGET_MILLIS = 10;

  /** A shop of this many records, which need not be many. */
  public Shop shop(int count) {
    // Four in five orders get a payment.
    Shop shop = Shop.generate(seed, (count * 5 + 8) / 9, 1 + count / 10, 10_000);
    int payments = Math.min(shop.payments().size(), count - shop.orders().size());
    return new Shop(shop.orders(), shop.payments().subList(0, payments));
  }

  /** Whether these output records, each key's in order, are the right ones for the shop. */
  public static boolean isRight(Shop shop, List<Map.Entry<String, Record>> outputs) {
    var expected = new Rows();
    Orders.expect(shop, expected);
    var actual = new Rows();
    outputs.forEach(row -> Orders.add(Bytes.of(row.getKey()), row.getValue(), actual));
    return actual.digest().equals(expected.digest());
  }
}
