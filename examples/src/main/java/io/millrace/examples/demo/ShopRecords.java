package io.millrace.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.examples.cli.Feed;
import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.Payment;
import org.apache.kafka.clients.producer.ProducerRecord;
import tools.jackson.databind.json.JsonMapper;

/** Orders and payments as the Kafka records that a shop would send. */
public final class ShopRecords {
  private ShopRecords() {}

  /** The record for an order. */
  public static ProducerRecord<byte[], byte[]> of(Order order) {
    return json("orders", order.orderId(), order);
  }

  /** The record for a payment. */
  public static ProducerRecord<byte[], byte[]> of(Payment payment) {
    return json("payments", payment.orderId(), payment);
  }

  /** Sends all of a shop's orders and payments. */
  public static void send(Shop shop, Feed feed) {
    shop.orders().forEach(order -> feed.send(of(order)));
    shop.payments().forEach(payment -> feed.send(of(payment)));
  }

  private static ProducerRecord<byte[], byte[]> json(String topic, String key, Object value) {
    return new ProducerRecord<>(
        topic, key.getBytes(UTF_8), JsonMapper.shared().writeValueAsBytes(value));
  }
}
