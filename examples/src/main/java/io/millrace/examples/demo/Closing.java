package io.millrace.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.Payment;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Utils;

/**
 * Closing records: one in each partition, far later than the real input, so that event time passes
 * the end of every window and join. Their keys start with {@link #PREFIX}, and checks ignore them.
 */
public final class Closing {
  /** The start of every key that stems from a closing record. */
  public static final String PREFIX = "~closing-";

  /** Later than all generated input, yet in the past: a record from the future is refused. */
  public static final Instant TIME = Instant.parse("2024-06-01T00:00:00Z");

  private Closing() {}

  /** A key for each partition, by Kafka's default partitioner. No two topics share one. */
  public static List<String> keys(String topic, int partitions) {
    var keys = new TreeMap<Integer, String>();
    for (int i = 0; keys.size() < partitions; i++) {
      String key = PREFIX + topic + i;
      keys.putIfAbsent(Utils.toPositive(Utils.murmur2(key.getBytes(UTF_8))) % partitions, key);
    }
    return List.copyOf(keys.values());
  }

  /** The closing records of the {@code orders} application. */
  public static Shop shop(int partitions) {
    return new Shop(
        keys("orders", partitions).stream().map(id -> new Order(id, id, id, 0, TIME)).toList(),
        keys("payments", partitions).stream().map(id -> new Payment(id, 0, TIME)).toList());
  }
}
