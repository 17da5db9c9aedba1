package io.millrace.internal.kafka;

import io.millrace.internal.log.Partition;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** Converts between our name for a partition and Kafka's. */
final class Partitions {
  private Partitions() {}

  static TopicPartition toKafka(Partition partition) {
    return new TopicPartition(partition.topic(), partition.number());
  }

  static Partition fromKafka(TopicPartition partition) {
    return new Partition(partition.topic(), partition.partition());
  }

  static <A, B> Map<TopicPartition, B> toKafka(Map<Partition, A> values, Function<A, B> convert) {
    Map<TopicPartition, B> converted = new HashMap<>();
    values.forEach((partition, value) -> converted.put(toKafka(partition), convert.apply(value)));
    return converted;
  }
}
