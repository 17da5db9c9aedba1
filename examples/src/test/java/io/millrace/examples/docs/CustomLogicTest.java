package io.millrace.examples.docs;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.SideOutput;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The samples of the page on custom logic. */
class CustomLogicTest {
  static final KeyedState<ListState<String>> ITEMS = KeyedState.list("items", Codec.string());
  static final SideOutput<String> ABANDONED = SideOutput.of("abandoned", Codec.string());

  static final class Carts implements Processor<String, String, Long> {
    @Override
    public void onRecord(String customer, String item, ProcessContext<Long> context) {
      context.state(ITEMS).add(item);
      context.emit(context.state(ITEMS).size());
      context.setTimer(Timer.eventTime("idle", context.eventTime().plus(ofMinutes(30))));
    }

    @Override
    public void onTimer(String customer, Timer timer, ProcessContext<Long> context) {
      context.emit(ABANDONED, String.join(", ", context.state(ITEMS)));
      context.state(ITEMS).clear();
    }
  }

  @Test
  void anIdleCartIsAbandonedAndAnItemIsNewOnce() {
    var topology = Topology.builder();
    var items =
        topology.stream(
            Source.kafka("items", Codec.string(), Codec.string()).eventTime(Duration.ZERO));

    var carts = items.ordered("in-order").process("carts", Codec.longs(), new Carts(), ITEMS);
    carts.results().to(Sink.kafka("cart-sizes"));
    carts.side(ABANDONED).to(Sink.kafka("abandoned-carts"));

    var seen = KeyedState.map("seen", Codec.string(), Codec.booleans()).withTimeToLive(ofDays(30));
    Processor<String, String, String> firstTimes =
        (customer, item, context) -> {
          if (context.state(seen).get(item).isEmpty()) {
            context.emit(item);
          }
          context.state(seen).put(item, true);
        };

    items.process("new", Codec.string(), firstTimes, seen).results().to(Sink.kafka("new-items"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("items").send("ann", "tea", Instant.EPOCH).send("ann", "jam", Instant.EPOCH);
      driver.input("items").send("ann", "tea", Instant.EPOCH.plus(ofMinutes(31)));
      driver.closeTime();

      driver.output("cart-sizes").expectValues(1L, 2L, 1L);
      driver.output("abandoned-carts").expectValues("tea, jam", "tea");
      driver.output("new-items").expectValues("tea", "jam");
    }
  }
}
