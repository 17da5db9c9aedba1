package io.millrace.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.examples.cli.Clients;
import io.millrace.examples.orders.OrderStatus;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;

/**
 * Reads the three outputs of {@code orders}, and compares them with a plain computation. Owned by
 * one thread.
 */
public final class Audit implements AutoCloseable {
  /** All topics of the application. */
  public static final List<String> TOPICS =
      List.of("orders", "payments", "customer-totals", "region-revenue", "order-status");

  private static final Duration POLL = Duration.ofMillis(50);

  private final ResultCheck totals;
  private final List<ResultCheck> checks;
  private final Consumer<byte[], byte[]> reader;

  /** Expects the results of this input. */
  public Audit(String bootstrap, Shop shop) {
    totals = ResultCheck.lastValues("customer-totals", Total.class, shop.customerTotals());
    checks =
        List.of(
            totals,
            ResultCheck.eachOnce("region-revenue", Revenue.class, shop.regionRevenue()),
            ResultCheck.eachOnce("order-status", OrderStatus.class, shop.orderStatus()));
    reader = Clients.reader(bootstrap, checks.stream().map(ResultCheck::topic).toList());
  }

  /** Takes in what has been committed, or waits a moment for it. */
  public void read() {
    var records = reader.poll(POLL);
    for (ResultCheck check : checks) {
      records
          .records(check.topic())
          .forEach(record -> check.accept(new String(record.key(), UTF_8), record.value()));
    }
  }

  /** Call it once the application has stopped: a duplicate could follow the right results. */
  public void readToEnd() {
    var ends = reader.endOffsets(reader.assignment());
    while (!Clients.hasReached(reader, ends)) {
      read();
    }
  }

  /** The number of orders in the committed totals. */
  public long ordersCounted() {
    return totals.values(Total.class).mapToLong(Total::orders).sum();
  }

  /** Whether the outputs hold every right result, and nothing else. */
  public boolean agrees() {
    return checks.stream().allMatch(ResultCheck::agrees);
  }

  /** A line for each output. */
  public List<String> verdicts() {
    return checks.stream().map(ResultCheck::verdict).toList();
  }

  @Override
  public void close() {
    reader.close();
  }
}
