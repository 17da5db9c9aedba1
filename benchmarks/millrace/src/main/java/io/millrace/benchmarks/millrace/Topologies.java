package io.millrace.benchmarks.millrace;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.benchmarks.job.Duplicates;
import io.millrace.benchmarks.job.FileJob;
import io.millrace.benchmarks.job.PaddedSum;
import io.millrace.benchmarks.job.SlowService;
import io.millrace.benchmarks.job.WindowSum;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/** One topology for each workload. */
final class Topologies {
  static final Map<String, Consumer<Topology.Builder>> BY_WORKLOAD =
      Map.ofEntries(
          Map.entry(FileJob.FROM_CSV, FileTopologies::csvToKafka),
          Map.entry(FileJob.TO_PARQUET, FileTopologies::kafkaToParquet),
          Map.entry("map", Topologies::map),
          Map.entry("sum", Topologies::sum),
          Map.entry("query", topology -> sum(topology.allowQueries("sum"))),
          Map.entry("sum-wide", Topologies::sum),
          Map.entry("sum-disk", paddedSum(PaddedSum.SMALL_BYTES)),
          Map.entry("memory", paddedSum(PaddedSum.LARGE_BYTES)),
          Map.entry("scale", paddedSum(PaddedSum.LARGE_BYTES)),
          Map.entry("failover", Topologies::sum),
          Map.entry("restart", Topologies::sum),
          Map.entry("restore", Topologies::sum),
          Map.entry("update-state", CustomTopologies::runningHash),
          Map.entry("process", CustomTopologies::bursts),
          Map.entry("rekey", Topologies::rekey),
          Map.entry("tumble", windowedSum(Windows.tumbling(ofSeconds(10)))),
          Map.entry("hop", windowedSum(Windows.hopping(ofMinutes(1), ofSeconds(10)))),
          Map.entry("dedupe", Topologies::dedupe),
          Map.entry("tumble-hour", windowedSum(Windows.tumbling(ofHours(1)))),
          Map.entry("hop-hour", windowedSum(Windows.hopping(ofHours(1), ofSeconds(1)))),
          Map.entry("async", Topologies::async),
          Map.entry("latency", Topologies::sum),
          Map.entry("latency-continuous", Topologies::sum),
          Map.entry("latency-50k", Topologies::sum),
          Map.entry("join", JoinTopologies::streams),
          Map.entry("table-join", JoinTopologies::streamAndTable),
          Map.entry("foreign-key-join", JoinTopologies::foreignKey));

  private Topologies() {}

  private static void map(Topology.Builder topology) {
    input(topology)
        .filter((key, value) -> value % 2 == 0)
        .mapValues(value -> value + 1)
        .to(Sink.kafka("output", Codec.string(), Codec.longs()));
  }

  private static void async(Topology.Builder topology) {
    input(topology)
        .mapAsync(
            "call",
            Async.concurrency(SlowService.CONCURRENCY),
            (key, value) -> SlowService.addOne(value))
        .to(Sink.kafka("output", Codec.string(), Codec.longs()));
  }

  private static void sum(Topology.Builder topology) {
    input(topology).reduce("sum", Long::sum).to(Sink.kafka("output"));
  }

  private static Consumer<Topology.Builder> paddedSum(int bytes) {
    return topology ->
        input(topology)
            .mapValues(value -> PaddedSum.of(value, bytes))
            .withValueCodec(Codec.bytes())
            .reduce("sum", PaddedSum::add)
            .toStream()
            .mapValues(PaddedSum::sum)
            .to(Sink.kafka("output", Codec.string(), Codec.longs()));
  }

  private static void rekey(Topology.Builder topology) {
    input(topology)
        .keyBy(value -> "k" + value % 1000, Codec.string())
        .reduce("sum", Long::sum)
        .to(Sink.kafka("output"));
  }

  private static Consumer<Topology.Builder> windowedSum(Windows windows) {
    return topology ->
        topology.stream(
                Source.kafka("input", Codec.string(), Codec.longs()).eventTime(Duration.ZERO))
            .window(windows)
            .reduce("sum", Long::sum)
            .toStream(OutputMode.APPEND)
            .mapValues(sum -> WindowSum.encode(sum.start().toEpochMilli(), sum.value()))
            .to(Sink.kafka("output", Codec.string(), Codec.bytes()));
  }

  private static void dedupe(Topology.Builder topology) {
    topology.stream(Source.kafka("input", Codec.string(), Codec.longs()).eventTime(Duration.ZERO))
        .deduplicateWithinWatermark("dedupe", Duplicates::idOf, Codec.ints(), Duplicates.GAP)
        .to(Sink.kafka("output"));
  }

  private static EventStream<String, Long> input(Topology.Builder topology) {
    return topology.stream(Source.kafka("input", Codec.string(), Codec.longs()));
  }
}
