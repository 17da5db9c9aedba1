package io.millrace.benchmarks.spark;

import static org.apache.spark.streaming.Durations.seconds;

import io.millrace.benchmarks.job.BatchScript;
import io.millrace.benchmarks.job.BatchScript.Results;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.Optional;
import org.apache.spark.api.java.function.Function3;
import org.apache.spark.streaming.Duration;
import org.apache.spark.streaming.State;
import org.apache.spark.streaming.StateSpec;
import org.apache.spark.streaming.api.java.JavaDStream;
import org.apache.spark.streaming.api.java.JavaPairDStream;
import org.apache.spark.streaming.api.java.JavaStreamingContext;
import org.apache.spark.util.ManualClock;
import scala.Tuple2;

/** Every operator of Spark's DStream that Millrace has, on a clock that starts at zero. */
@SuppressWarnings("deprecation") // Spark has deprecated DStreams as a whole.
final class DStreams {
  private static final Duration INTERVAL = seconds(1);

  // Static, because Spark serializes the functions that use them.
  private static final AtomicInteger OUTPUTS_DONE = new AtomicInteger();
  private static volatile Results collected = new Results();

  private DStreams() {}

  static void run(JavaSparkContext spark, BatchScript script, Path folder, Results results)
      throws InterruptedException {
    collected = results;
    OUTPUTS_DONE.set(0);
    var streaming = new JavaStreamingContext(spark, INTERVAL);
    streaming.checkpoint(folder.toString());
    var cases = cases(stream(streaming, script.left()), stream(streaming, script.right()));
    cases.forEach(DStreams::collect);
    streaming.start();
    ((ManualClock) streaming.ssc().scheduler().clock())
        .advance(BatchScript.BATCHES * INTERVAL.milliseconds());
    while (OUTPUTS_DONE.get() < cases.size()) {
      // Throws if a job has failed.
      streaming.awaitTerminationOrTimeout(100);
    }
    streaming.stop(false, false);
  }

  private static Map<String, JavaPairDStream<?, ?>> cases(
      JavaPairDStream<String, Long> left, JavaPairDStream<String, Long> right) {
    Map<String, JavaPairDStream<?, ?>> cases = new LinkedHashMap<>();
    JavaDStream<Long> values = left.map(Tuple2::_2);
    cases.put("map", left.mapToPair(Tuple2::swap));
    cases.put(
        "flatMap",
        left.flatMapToPair(row -> List.of(row, new Tuple2<>("x", -row._2())).iterator()));
    cases.put("filter", left.filter(row -> row._2() > 2));
    cases.put("union", left.union(right));
    cases.put("count", whole(left.count()));
    cases.put("countByValue", values.countByValue());
    cases.put("reduce", whole(values.reduce(Long::sum)));
    cases.put("reduceByKey", left.reduceByKey(Long::sum));
    cases.put("join", left.join(right).mapValues(pair -> pair._1() + "," + pair._2()));
    cases.put(
        "leftOuterJoin",
        left.leftOuterJoin(right).mapValues(pair -> pair._1() + "," + pair._2().or(0L)));
    cases.put(
        "rightOuterJoin",
        left.rightOuterJoin(right).mapValues(pair -> pair._1().or(0L) + "," + pair._2()));
    cases.put(
        "fullOuterJoin",
        left.fullOuterJoin(right).mapValues(pair -> pair._1().or(0L) + "," + pair._2().or(0L)));
    cases.put(
        "cogroup",
        left.cogroup(right).mapValues(pair -> sorted(pair._1()) + "," + sorted(pair._2())));
    cases.put("transform", left.transformToPair(batch -> batch.distinct()));
    cases.put(
        "updateStateByKey",
        left.<Long>updateStateByKey(
            (more, old) -> {
              long state = more.stream().reduce(old.or(0L) / 2, Long::sum);
              return state > 0 ? Optional.of(state) : Optional.empty();
            }));
    cases.put("mapWithState", mapWithState(left));
    Duration length = seconds(3);
    Duration slide = seconds(2);
    cases.put("window", left.window(length, slide));
    cases.put("window-with-gaps", left.window(INTERVAL, slide));
    cases.put("countByWindow", whole(left.countByWindow(length, slide)));
    cases.put("countByValueAndWindow", values.countByValueAndWindow(length, slide));
    cases.put("reduceByWindow", whole(values.reduceByWindow(Long::sum, length, slide)));
    cases.put(
        "reduceByWindow-inverse",
        whole(values.reduceByWindow(Long::sum, (a, b) -> a - b, length, slide)));
    cases.put("reduceByKeyAndWindow", left.reduceByKeyAndWindow(Long::sum, length, INTERVAL));
    cases.put(
        "byKeyAndWindow-inverse",
        left.reduceByKeyAndWindow(Long::sum, (a, b) -> a - b, length, slide));
    cases.put(
        "byKeyAndWindow-filter",
        left.reduceByKeyAndWindow(
            Long::sum, (a, b) -> a - b, length, slide, 1, row -> row._2() != 0));
    return cases;
  }

  private static JavaPairDStream<String, Long> mapWithState(JavaPairDStream<String, Long> rows) {
    Function3<String, Optional<Long>, State<Long>, Tuple2<String, Long>> mapper =
        (key, value, state) -> {
          long count = state.exists() ? state.get() : 0;
          if (state.isTimingOut()) {
            return new Tuple2<>(key, -count);
          }
          if (count == 3) {
            state.remove();
          } else {
            state.update(count + 1);
          }
          return new Tuple2<>(key, count);
        };
    var mapped = rows.mapWithState(StateSpec.function(mapper).timeout(seconds(2)));
    // Spark looks for timeouts only in the batches that it checkpoints.
    mapped.checkpoint(INTERVAL);
    return mapped.mapToPair(pair -> pair);
  }

  private static <K, V> void collect(String name, JavaPairDStream<K, V> stream) {
    stream.foreachRDD(
        (rows, time) -> {
          long batch = time.milliseconds() / INTERVAL.milliseconds();
          rows.collect().forEach(row -> collected.add(name, batch, row._1(), row._2()));
          if (batch == BatchScript.BATCHES) {
            OUTPUTS_DONE.incrementAndGet();
          }
        });
  }

  private static JavaPairDStream<String, Long> stream(
      JavaStreamingContext streaming, List<List<BatchScript.Row>> batches) {
    Queue<JavaRDD<BatchScript.Row>> queue = new ArrayDeque<>();
    batches.forEach(rows -> queue.add(streaming.sparkContext().parallelize(rows)));
    return streaming
        .queueStream(queue, true)
        .mapToPair(row -> new Tuple2<>(row.key(), row.value()));
  }

  private static <V> JavaPairDStream<String, V> whole(JavaDStream<V> results) {
    return results.mapToPair(result -> new Tuple2<>("all", result));
  }

  private static List<Long> sorted(Iterable<Long> values) {
    return StreamSupport.stream(values.spliterator(), false).sorted().toList();
  }
}
