package io.millrace.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Feed;
import io.millrace.examples.cli.Instances;
import io.millrace.examples.orders.OrderStatus;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;

/** Runs {@code orders} in two processes, kills one, and checks the results. Owned by one thread. */
public final class Demo {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "demo",
          "",
          """
          Starts a broker, runs orders in two processes on generated input, kills one with kill -9,
          and checks the output against a plain computation. Needs no set-up.""",
          Demo::run);

  private static final int PARTITIONS = 4;
  private static final int ORDERS = 200_000;
  private static final int CUSTOMERS = 5_000;
  private static final int ORDERS_PER_EVENT_SECOND = 500;
  private static final Duration SENDING_TIME = Duration.ofSeconds(16);
  private static final int KILL_AFTER_ORDERS = ORDERS / 4;
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Duration POLL = Duration.ofMillis(50);

  private final Shop shop = Shop.generate(1, ORDERS, CUSTOMERS, ORDERS_PER_EVENT_SECOND);
  private final ResultCheck totals =
      ResultCheck.lastValues("customer-totals", Total.class, shop.customerTotals());
  private final List<ResultCheck> checks =
      List.of(
          totals,
          ResultCheck.eachOnce("region-revenue", Revenue.class, shop.regionRevenue()),
          ResultCheck.eachOnce("order-status", OrderStatus.class, shop.orderStatus()));
  private final PrintWriter out;
  private final long startNanos = System.nanoTime();
  private int ordersSent;
  private int paymentsSent;
  private long shownAtSecond;

  private Demo(PrintWriter out) {
    this.out = out;
  }

  private static void run(List<String> words, PrintWriter out)
      throws IOException, InterruptedException {
    var unused = new Arguments(words, List.of(), Set.of());
    new Demo(out).run();
  }

  private void run() throws IOException, InterruptedException {
    say("Starting a Kafka broker");
    List<String> outputs = checks.stream().map(ResultCheck::topic).toList();
    try (var kafka = EmbeddedKafka.start()) {
      Stream.concat(Stream.of("orders", "payments"), outputs.stream())
          .forEach(topic -> kafka.createTopic(topic, PARTITIONS));
      String bootstrap = kafka.bootstrapServers();
      try (var instances = new Instances(bootstrap, "shop", "io.millrace.examples.Main", "orders");
          var reader = Clients.reader(bootstrap, outputs)) {
        startBoth(instances, reader);
        sendAndKill(bootstrap, instances, reader);
        awaitResults(instances, reader);
      }
    }
    checks.forEach(check -> say(check.verdict()));
    if (!checks.stream().allMatch(ResultCheck::agrees)) {
      throw new IOException("the output differs from the plain computation.");
    }
    say("OK: despite the crash, the output agrees with a plain computation.");
  }

  private void startBoth(Instances instances, Consumer<byte[], byte[]> reader)
      throws IOException, InterruptedException {
    say("Starting instances A and B of the orders service");
    instances.start("A");
    instances.start("B");
    Duration deadline = elapsed().plus(PATIENCE);
    while (!instances.allAtWork()) {
      if (elapsed().compareTo(deadline) > 0) {
        throw new IOException("the instances did not come to share the work.");
      }
      read(reader);
    }
  }

  private void sendAndKill(String bootstrap, Instances instances, Consumer<byte[], byte[]> reader)
      throws IOException {
    say("Both have work. Sending orders and payments");
    Duration start = elapsed();
    try (var feed = new Feed(bootstrap)) {
      while (ordersSent < ORDERS) {
        boolean beforeKill = ordersSent < KILL_AFTER_ORDERS;
        sendUpTo(
            Math.min(1, (double) elapsed().minus(start).toMillis() / SENDING_TIME.toMillis()),
            feed);
        if (beforeKill && ordersSent >= KILL_AFTER_ORDERS) {
          say(
              "kill -9 "
                  + instances.kill("A")
                  + " (instance A). B takes over when A's session ends");
        }
        watch(instances, reader);
      }
      ShopRecords.send(Closing.shop(PARTITIONS), feed);
    }
  }

  private void sendUpTo(double fraction, Feed feed) {
    while (ordersSent < fraction * ORDERS) {
      feed.send(ShopRecords.of(shop.orders().get(ordersSent++)));
    }
    while (paymentsSent < fraction * shop.payments().size()) {
      feed.send(ShopRecords.of(shop.payments().get(paymentsSent++)));
    }
  }

  private void awaitResults(Instances instances, Consumer<byte[], byte[]> reader)
      throws IOException, InterruptedException {
    Duration deadline = elapsed().plus(PATIENCE);
    while (!checks.stream().allMatch(ResultCheck::agrees) && elapsed().compareTo(deadline) < 0) {
      watch(instances, reader);
    }
    // A duplicate could still follow the right results, so read on to the very end.
    say("Stopping instance B");
    instances.stop("B");
    var ends = reader.endOffsets(reader.assignment());
    while (!Clients.hasReached(reader, ends)) {
      read(reader);
    }
  }

  private void watch(Instances instances, Consumer<byte[], byte[]> reader) throws IOException {
    instances.checkAlive();
    read(reader);
    if (elapsed().toSeconds() > shownAtSecond) {
      shownAtSecond = elapsed().toSeconds();
      long counted = totals.values(Total.class).mapToLong(Total::orders).sum();
      say(
          String.format(
              Locale.ROOT, "  %,7d orders sent, %,7d in committed totals", ordersSent, counted));
    }
  }

  private void read(Consumer<byte[], byte[]> reader) {
    var records = reader.poll(POLL);
    for (ResultCheck check : checks) {
      records
          .records(check.topic())
          .forEach(record -> check.accept(new String(record.key(), UTF_8), record.value()));
    }
  }

  private void say(String line) {
    out.printf(Locale.ROOT, "%3d s  %s%n", elapsed().toSeconds(), line).flush();
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}
