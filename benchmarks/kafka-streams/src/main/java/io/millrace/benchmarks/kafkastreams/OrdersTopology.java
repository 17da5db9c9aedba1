package io.millrace.benchmarks.kafkastreams;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.millrace.examples.demo.Closing;
import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.OrderStatus;
import io.millrace.examples.orders.Payment;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** The {@code orders} example, as it must be written for Kafka Streams to get it right. */
final class OrdersTopology {
  private OrdersTopology() {}

  static void addTo(StreamsBuilder builder) {
    KStream<String, Order> orders = stream(builder, "orders", Order.class, Order::time);
    KStream<String, Payment> payments = stream(builder, "payments", Payment.class, Payment::time);

    orders
        .groupBy((id, order) -> order.customer(), Grouped.with(Serdes.String(), json(Order.class)))
        .aggregate(
            () -> Total.NONE,
            (customer, order, total) -> total.plus(order),
            Materialized.with(Serdes.String(), json(Total.class)))
        .toStream()
        .to("customer-totals", Produced.valueSerde(json(Total.class)));

    // Repartitioning a backlog mixes its partitions' times, so any short grace would drop orders.
    orders
        .map((id, order) -> KeyValue.pair(order.region(), order.cents()))
        .groupByKey(Grouped.with(Serdes.String(), Serdes.Long()))
        .windowedBy(TimeWindows.ofSizeAndGrace(ofMinutes(1), ofDays(365)))
        .reduce(Long::sum)
        .toStream()
        .map(
            (key, cents) ->
                KeyValue.pair(
                    key.key(),
                    new Revenue(key.window().startTime(), key.window().endTime(), cents)))
        .to("region-revenue", Produced.valueSerde(json(Revenue.class)));

    orders
        .leftJoin(
            payments.processValues(RepeatClosing::new),
            (Order order, @Nullable Payment payment) ->
                new OrderStatus(order.orderId(), payment != null),
            JoinWindows.ofTimeDifferenceAndGrace(ofSeconds(30), ofSeconds(10))
                .before(Duration.ZERO),
            StreamJoined.with(Serdes.String(), json(Order.class), json(Payment.class)))
        .to("order-status", Produced.valueSerde(json(OrderStatus.class)));
  }

  /**
   * Repeats the closing payment. A left join looks for unmatched rows only when a record arrives,
   * and at most once a second, so it would otherwise keep the last of them for ever.
   */
  private static final class RepeatClosing
      extends ContextualFixedKeyProcessor<String, Payment, Payment> {
    @Override
    public void process(FixedKeyRecord<String, Payment> payment) {
      context().forward(payment);
      if (payment.key().startsWith(Closing.PREFIX)) {
        context()
            .schedule(
                ofMillis(100), PunctuationType.WALL_CLOCK_TIME, now -> context().forward(payment));
      }
    }
  }

  private static <T> KStream<String, T> stream(
      StreamsBuilder builder, String topic, Class<T> type, Function<T, Instant> time) {
    return builder.stream(
        topic,
        Consumed.with(Serdes.String(), json(type))
            .withTimestampExtractor(
                (record, previous) -> time.apply(type.cast(record.value())).toEpochMilli()));
  }

  static <T> Serde<T> json(Class<T> type) {
    ObjectWriter writer = JsonMapper.shared().writerFor(type);
    ObjectReader reader = JsonMapper.shared().readerFor(type);
    return Serdes.serdeFrom(
        (topic, value) -> value == null ? null : writer.writeValueAsBytes(value),
        (topic, bytes) -> bytes == null ? null : reader.<T>readValue(bytes));
  }
}
