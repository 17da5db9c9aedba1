package io.millrace.examples.docs;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.millrace.EventStream;
import io.millrace.connect.Sink;
import io.millrace.examples.orders.Order;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import java.util.concurrent.CompletableFuture;

/** The sample of docs/async-calls.md. */
final class AsyncCalls {
  interface RiskService {
    CompletableFuture<Long> score(Order order);
  }

  private AsyncCalls() {}

  static void score(EventStream<String, Order> orders, RiskService risk) {
    Async limits = Async.concurrency(100).withTimeout(ofSeconds(2)).withRetries(3, ofMillis(100));
    orders
        .mapAsync("risk", limits, (id, order) -> risk.score(order))
        .to(Sink.kafka("scores", Codec.string(), Codec.longs()));
  }

  static EventStream<String, Long> scoreOrZero(
      EventStream<String, Order> orders, RiskService risk, Async limits) {
    return orders.mapAsync(
        "risk", limits, (id, order) -> risk.score(order), (id, order, why) -> 0L);
  }
}
