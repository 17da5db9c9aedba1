package io.millrace.benchmarks.millrace;

import static io.millrace.benchmarks.job.ParityCase.AFTER;
import static io.millrace.benchmarks.job.ParityCase.BEFORE;
import static io.millrace.benchmarks.job.ParityCase.DELAY;
import static io.millrace.benchmarks.job.ParityCase.GAP;
import static io.millrace.benchmarks.job.ParityCase.SLIDE;
import static io.millrace.benchmarks.job.ParityCase.WINDOW;

import io.millrace.EventStream;
import io.millrace.GlobalTable;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.benchmarks.job.ParityCase;
import io.millrace.benchmarks.job.ParityJob;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.joins.Within;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.List;

/** The parity cases on Millrace: two instances, unequal partitions, and the seed's schedule. */
public final class MillraceParity {
  private static final Within BOUNDS = Within.before(BEFORE).andAfter(AFTER);
  private static final Sink<String, String> OUTPUT =
      Sink.kafka("output", Codec.string(), Codec.string());

  private final Topology.Builder topology = Topology.builder();

  private MillraceParity() {}

  /** See {@link ParityJob#serve}. */
  public static void main(String[] args) {
    ParityJob.serve(args, List.of(ParityCase.values()), MillraceParity::run);
  }

  private static List<ParityJob.Output> run(
      ParityCase job, List<ParityCase.Sent> input, long seed) {
    var cases = new MillraceParity();
    cases.results(job).mapValues(result -> result.toString()).to(OUTPUT);
    var options = TestOptions.defaults().partitions("right", 3).instances(2).seed(seed);
    try (var driver = TestDriver.of(cases.topology.build(), options)) {
      for (ParityCase.Sent sent : input) {
        driver
            .input(sent.topic(), Codec.string(), Codec.longs())
            .send(sent.key(), sent.value(), sent.time());
      }
      driver.closeTime();
      return driver.<String, String>output("output").keyValues().stream()
          .map(each -> new ParityJob.Output(each.key(), each.value()))
          .toList();
    }
  }

  private EventStream<String, ?> results(ParityCase job) {
    return switch (job) {
      case COUNT -> stream("left").count("job").toStream();
      case REDUCE -> stream("left").reduce("job", Long::sum).toStream();
      case AGGREGATE_BY_NEW_KEY ->
          stream("left")
              .keyBy(value -> "g" + value % 7, Codec.string())
              .aggregate(
                  "job",
                  Aggregator.<Long, Long>of(
                      Codec.longs(), () -> 1L, (sum, value) -> sum + value * value))
              .toStream();
      case COGROUP ->
          stream("left")
              .cogroup(Codec.longs(), () -> 0L, Long::sum)
              .with(stream("right"), (sum, value) -> sum - value)
              .aggregate("job")
              .toStream();
      case TUMBLING -> sums(Windows.tumbling(WINDOW));
      case HOPPING -> sums(Windows.hopping(WINDOW, SLIDE));
      // These two include their ends in the cases' terms, and no window of Millrace's does.
      case SLIDING -> sums(Windows.sliding(WINDOW.plusMillis(1)));
      case SESSION -> sums(Windows.session(GAP.plusMillis(1)));
      case STREAM_JOIN -> stream("left").join("job", stream("right"), BOUNDS, ParityCase::pair);
      case STREAM_LEFT_JOIN ->
          stream("left").leftJoin("job", stream("right"), BOUNDS, ParityCase::pair);
      case STREAM_OUTER_JOIN ->
          stream("left").outerJoin("job", stream("right"), BOUNDS, ParityCase::pair);
      case STREAM_SELF_JOIN -> {
        var events = stream("left");
        yield events.join("job", events, BOUNDS, ParityCase::pair);
      }
      case LATEST_JOIN -> stream("left").joinLatest("job", table("right"), ParityCase::pair);
      case LATEST_LEFT_JOIN ->
          stream("left").leftJoinLatest("job", table("right"), ParityCase::pair);
      case AS_OF_JOIN -> stream("left").joinAsOf("job", table("right"), ParityCase::pair);
      case AS_OF_LEFT_JOIN -> stream("left").leftJoinAsOf("job", table("right"), ParityCase::pair);
      case GLOBAL_JOIN -> stream("left").join(global(), ParityCase::foreignKey, ParityCase::pair);
      case GLOBAL_LEFT_JOIN ->
          stream("left").leftJoin(global(), ParityCase::foreignKey, ParityCase::pair);
      case TABLE_FILTER ->
          table("left").mapValues(row -> row / 2).filter((key, row) -> row % 3 > 0).toStream();
      case TABLE_REGROUP ->
          table("left")
              .groupBy(row -> "g" + row % 7, Codec.string())
              .reduce("job", Long::sum, (sum, row) -> sum - row)
              .filter((group, sum) -> sum != 0)
              .toStream();
      case TABLE_JOIN -> table("left").join("job", table("right"), ParityCase::pair).toStream();
      case TABLE_LEFT_JOIN ->
          table("left").leftJoin("job", table("right"), ParityCase::pair).toStream();
      case TABLE_OUTER_JOIN ->
          table("left").outerJoin("job", table("right"), ParityCase::pair).toStream();
      case FOREIGN_KEY_JOIN ->
          table("left")
              .join("job", table("right"), ParityCase::foreignKey, ParityCase::pair)
              .toStream();
      case FOREIGN_KEY_LEFT_JOIN ->
          table("left")
              .leftJoin("job", table("right"), ParityCase::foreignKey, ParityCase::pair)
              .toStream();
    };
  }

  private EventStream<String, Long> sums(Windows windows) {
    return stream("left")
        .window(windows)
        .reduce("job", Long::sum)
        .toStream(OutputMode.APPEND)
        .map((key, sum) -> KeyValue.of(ParityCase.windowKey(key, sum.start()), sum.value()));
  }

  private EventStream<String, Long> stream(String topic) {
    return topology.stream(source(topic).eventTime(DELAY));
  }

  private Table<String, Long> table(String topic) {
    return topology.table(topic, source(topic).eventTime(Duration.ZERO));
  }

  private GlobalTable<String, Long> global() {
    return topology.globalTable(source("right"));
  }

  private static Source<String, Long> source(String topic) {
    return Source.kafka(topic, Codec.string(), Codec.longs());
  }
}
