package io.millrace.examples.demo;

import io.millrace.examples.cli.Feed;
import java.time.Duration;

/** Sends a shop's orders and payments, spread evenly over some time. Owned by one thread. */
public final class Till implements AutoCloseable {
  private final Shop shop;
  private final Duration sendingTime;
  private final Feed feed;
  private final long startNanos = System.nanoTime();
  private int ordersSent;
  private int paymentsSent;

  /** The time runs from now. */
  public Till(String bootstrap, Shop shop, Duration sendingTime) {
    this.shop = shop;
    this.sendingTime = sendingTime;
    this.feed = new Feed(bootstrap);
  }

  /** Sends what is due by now. */
  public void sendDue() {
    double fraction =
        Math.min(1, (double) (System.nanoTime() - startNanos) / sendingTime.toNanos());
    while (ordersSent < fraction * shop.orders().size()) {
      feed.send(ShopRecords.of(shop.orders().get(ordersSent++)));
    }
    while (paymentsSent < fraction * shop.payments().size()) {
      feed.send(ShopRecords.of(shop.payments().get(paymentsSent++)));
    }
  }

  /** The number of orders sent so far. */
  public int ordersSent() {
    return ordersSent;
  }

  /** Whether every order and payment has been sent. */
  public boolean isDone() {
    return ordersSent == shop.orders().size() && paymentsSent == shop.payments().size();
  }

  /** Sends the {@link Closing} records, for topics of this many partitions. */
  public void closeTime(int partitions) {
    ShopRecords.send(Closing.shop(partitions), feed);
  }

  @Override
  public void close() {
    feed.close();
  }
}
