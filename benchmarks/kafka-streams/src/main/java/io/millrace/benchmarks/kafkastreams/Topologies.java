package io.millrace.benchmarks.kafkastreams;

import static java.time.Duration.ofSeconds;

import io.millrace.benchmarks.job.PaddedSum;
import io.millrace.benchmarks.job.WindowSum;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;

/** One topology for each workload. Keys are strings and values are longs unless it says more. */
final class Topologies {
  static final Map<String, Consumer<StreamsBuilder>> BY_WORKLOAD =
      Map.ofEntries(
          Map.entry("map", Topologies::map),
          Map.entry("sum", Topologies::sum),
          Map.entry("query", InteractiveQueries::topology),
          Map.entry("sum-wide", Topologies::sum),
          Map.entry("sum-disk", Topologies::paddedSum),
          Map.entry("failover", Topologies::sum),
          Map.entry("restart", Topologies::sum),
          Map.entry("restore", Topologies::sum),
          Map.entry("update-state", CustomTopologies::runningHash),
          Map.entry("process", CustomTopologies::bursts),
          Map.entry("rekey", Topologies::rekey),
          Map.entry("tumble", builder -> windowedSum(builder, ofSeconds(10))),
          Map.entry("hop", builder -> windowedSum(builder, ofSeconds(60))),
          Map.entry("dedupe", Deduplicator::addTo),
          Map.entry("join", Topologies::join),
          Map.entry("table-join", Topologies::tableJoin),
          Map.entry("foreign-key-join", Topologies::foreignKeyJoin),
          Map.entry("orders", OrdersTopology::addTo),
          Map.entry("nexmark-q3-typed", NexmarkTopologies::suggestions),
          Map.entry("nexmark-q5-typed", NexmarkTopologies::hotItems),
          Map.entry("nexmark-q8-typed", NexmarkTopologies::newSellers),
          Map.entry("latency", Topologies::sum),
          Map.entry("latency-continuous", Topologies::sum),
          Map.entry("latency-50k", Topologies::sum));

  private Topologies() {}

  private static void map(StreamsBuilder builder) {
    stream(builder, "input")
        .filter((key, value) -> value % 2 == 0)
        .mapValues(value -> value + 1)
        .to("output");
  }

  private static void sum(StreamsBuilder builder) {
    stream(builder, "input").groupByKey().reduce(Long::sum).toStream().to("output");
  }

  private static void paddedSum(StreamsBuilder builder) {
    stream(builder, "input")
        .mapValues(value -> PaddedSum.of(value, PaddedSum.SMALL_BYTES))
        .groupByKey(Grouped.with(Serdes.String(), Serdes.ByteArray()))
        .reduce(PaddedSum::add)
        .toStream()
        .mapValues(state -> PaddedSum.sum(state))
        .to("output");
  }

  private static void rekey(StreamsBuilder builder) {
    stream(builder, "input")
        .groupBy((key, value) -> "k" + value % 1000)
        .reduce(Long::sum)
        .toStream()
        .to("output");
  }

  /** Emits updates through the cache, and so is spared the work of holding them until final. */
  private static void windowedSum(StreamsBuilder builder, Duration size) {
    stream(builder, "input")
        .groupByKey()
        .windowedBy(TimeWindows.ofSizeWithNoGrace(size).advanceBy(ofSeconds(10)))
        .reduce(Long::sum)
        .toStream()
        .map((key, sum) -> KeyValue.pair(key.key(), WindowSum.encode(key.window().start(), sum)))
        .to("output", Produced.valueSerde(Serdes.ByteArray()));
  }

  private static void join(StreamsBuilder builder) {
    stream(builder, "left")
        .join(
            stream(builder, "right"),
            Long::sum,
            JoinWindows.ofTimeDifferenceAndGrace(ofSeconds(5), ofSeconds(1)))
        .to("output");
  }

  private static void tableJoin(StreamsBuilder builder) {
    stream(builder, "left").join(builder.<String, Long>table("right"), Long::sum).to("output");
  }

  private static void foreignKeyJoin(StreamsBuilder builder) {
    builder
        .<String, Long>table("left")
        .join(
            builder.<String, Long>table("right"), (Long value) -> "k" + value % 100_000, Long::sum)
        .toStream()
        .to("output");
  }

  private static KStream<String, Long> stream(StreamsBuilder builder, String topic) {
    return builder.stream(topic);
  }
}
