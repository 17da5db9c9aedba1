package io.millrace.benchmarks.kafkastreams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.workload.Input;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** The {@code query} workload. */
final class InteractiveQueries {
  private static final String STORE = "sum";

  private InteractiveQueries() {}

  static void topology(StreamsBuilder builder) {
    builder.<String, Long>stream("input")
        .groupByKey()
        .reduce(Long::sum, Materialized.as(STORE))
        .toStream()
        .to("output");
  }

  /** With a handle for each partition, since one for the whole store would ask each in turn. */
  static Function<String, @Nullable Long> reader(KafkaStreams streams) {
    var whole =
        StoreQueryParameters.fromNameAndType(
            STORE, QueryableStoreTypes.<String, Long>keyValueStore());
    List<ReadOnlyKeyValueStore<String, Long>> stores =
        IntStream.range(0, Input.PARTITIONS)
            .mapToObj(partition -> streams.store(whole.withPartition(partition)))
            .toList();
    return key ->
        stores.get(Utils.toPositive(Utils.murmur2(key.getBytes(UTF_8))) % stores.size()).get(key);
  }
}
