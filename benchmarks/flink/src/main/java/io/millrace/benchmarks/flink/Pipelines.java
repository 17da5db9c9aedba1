package io.millrace.benchmarks.flink;

import static io.millrace.benchmarks.flink.Topics.LONGS;
import static java.time.Duration.ofSeconds;

import io.millrace.benchmarks.job.WindowSum;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.util.Collector;

/** The workloads in the DataStream API. */
final class Pipelines {
  static final Map<String, Consumer<Topics>> BY_WORKLOAD =
      Map.ofEntries(
          Map.entry("map", Pipelines::map),
          Map.entry("sum", Pipelines::sum),
          Map.entry("sum-wide", Pipelines::sum),
          Map.entry("rekey", Pipelines::rekey),
          Map.entry("tumble", topics -> windowedSum(topics, ofSeconds(10))),
          Map.entry("hop", topics -> windowedSum(topics, ofSeconds(60))),
          Map.entry("join", Pipelines::join),
          Map.entry("latency", Pipelines::sum),
          Map.entry("latency-50k", Pipelines::sum));

  private static final long SLIDE_MILLIS = 10_000;

  private Pipelines() {}

  private static void map(Topics topics) {
    topics.writeLongs(
        topics
            .read("input")
            .filter(row -> row.f1 % 2 == 0)
            .map(row -> Tuple2.of(row.f0, row.f1 + 1), LONGS));
  }

  private static void sum(Topics topics) {
    topics.writeLongs(localSums(topics.read("input"), LocalSums.ALL_TIME).reduce(Pipelines::add));
  }

  private static void rekey(Topics topics) {
    var rekeyed = topics.read("input").map(row -> Tuple2.of("k" + row.f1 % 1000, row.f1), LONGS);
    topics.writeLongs(localSums(rekeyed, LocalSums.ALL_TIME).reduce(Pipelines::add));
  }

  private static void windowedSum(Topics topics, Duration size) {
    topics.writeBytes(
        localSums(topics.readInEventTime("input"), SLIDE_MILLIS)
            .window(SlidingEventTimeWindows.of(size, Duration.ofMillis(SLIDE_MILLIS)))
            .reduce(
                Pipelines::add,
                (key, window, sums, out) ->
                    out.collect(
                        Tuple2.of(
                            key, WindowSum.encode(window.getStart(), sums.iterator().next().f1))),
                Types.<Tuple2<String, byte[]>>TUPLE(
                    Types.STRING, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)));
  }

  private static void join(Topics topics) {
    topics.writeLongs(
        keyed(topics.readInEventTime("left"))
            .intervalJoin(keyed(topics.readInEventTime("right")))
            .between(ofSeconds(-5), ofSeconds(5))
            .process(new AddPair(), LONGS));
  }

  private static KeyedStream<Tuple2<String, Long>, String> localSums(
      DataStream<Tuple2<String, Long>> rows, long sliceMillis) {
    return keyed(rows.transform("local sums", LONGS, new LocalSums(sliceMillis)));
  }

  /** One task has every key, so no shuffle need serialize the records and break the chain. */
  private static KeyedStream<Tuple2<String, Long>, String> keyed(
      DataStream<Tuple2<String, Long>> rows) {
    return DataStreamUtils.reinterpretAsKeyedStream(rows, row -> row.f0, Types.STRING);
  }

  private static Tuple2<String, Long> add(Tuple2<String, Long> a, Tuple2<String, Long> b) {
    return Tuple2.of(a.f0, a.f1 + b.f1);
  }

  private static final class AddPair
      extends ProcessJoinFunction<
          Tuple2<String, Long>, Tuple2<String, Long>, Tuple2<String, Long>> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(
        Tuple2<String, Long> left,
        Tuple2<String, Long> right,
        Context context,
        Collector<Tuple2<String, Long>> out) {
      out.collect(add(left, right));
    }
  }
}
