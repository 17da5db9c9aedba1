package io.millrace.benchmarks.kafkastreams;

import static io.millrace.benchmarks.job.ParityCase.AFTER;
import static io.millrace.benchmarks.job.ParityCase.BEFORE;
import static io.millrace.benchmarks.job.ParityCase.DELAY;
import static io.millrace.benchmarks.job.ParityCase.GAP;
import static io.millrace.benchmarks.job.ParityCase.SLIDE;
import static io.millrace.benchmarks.job.ParityCase.WINDOW;

import io.millrace.benchmarks.job.ParityCase;
import io.millrace.benchmarks.job.ParityJob;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;
import org.apache.kafka.streams.state.Stores;

/** The parity cases on Kafka Streams' own test driver, which has one partition. */
public final class KafkaStreamsParity {
  private static final JoinWindows BOUNDS =
      JoinWindows.ofTimeDifferenceAndGrace(AFTER, DELAY).before(BEFORE);

  /** Only records move Kafka Streams' time, so these end it. Their results are left out. */
  private static final String CLOSING_KEY = "closing";

  private static final Duration LONG_AFTER = Duration.ofHours(1);

  private final StreamsBuilder builder;
  private final Set<String> topics = new HashSet<>();

  private KafkaStreamsParity(Properties settings) {
    builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings)));
  }

  /** See {@link ParityJob#serve}. */
  public static void main(String[] args) {
    ParityJob.serve(args, List.of(ParityCase.values()), (job, input, seed) -> run(job, input));
  }

  private static List<ParityJob.Output> run(ParityCase job, List<ParityCase.Sent> input) {
    Properties settings = new Properties();
    settings.put("application.id", "parity");
    settings.put("bootstrap.servers", "unused.invalid:9092");
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.LongSerde.class);
    settings.put("dsl.store.suppliers.class", InMemoryDslStoreSuppliers.class);
    var cases = new KafkaStreamsParity(settings);
    cases
        .results(job)
        .filterNot((key, result) -> key.startsWith(CLOSING_KEY))
        .mapValues(result -> Objects.toString(result, null))
        .to("output", Produced.valueSerde(Serdes.String()));
    try (var driver = new TopologyTestDriver(cases.builder.build(), settings)) {
      input.forEach(sent -> cases.send(driver, sent));
      // An outer join looks for unmatched rows at most once a second.
      driver.advanceWallClockTime(LONG_AFTER);
      if (job == ParityCase.STREAM_LEFT_JOIN || job == ParityCase.STREAM_OUTER_JOIN) {
        cases.send(
            driver,
            new ParityCase.Sent("left", CLOSING_KEY, 0L, input.get(0).time().plus(LONG_AFTER)));
      }
      return driver
          .createOutputTopic("output", new StringDeserializer(), new StringDeserializer())
          .readKeyValuesToList()
          .stream()
          .map(each -> new ParityJob.Output(each.key, each.value))
          .toList();
    }
  }

  private void send(TopologyTestDriver driver, ParityCase.Sent sent) {
    if (topics.contains(sent.topic())) {
      driver
          .createInputTopic(sent.topic(), new StringSerializer(), new LongSerializer())
          .pipeInput(sent.key(), sent.value(), sent.time());
    }
  }

  private KStream<String, ?> results(ParityCase job) {
    return switch (job) {
      case COUNT -> byKey("left").count().toStream();
      case REDUCE -> byKey("left").reduce(Long::sum).toStream();
      case AGGREGATE_BY_NEW_KEY ->
          stream("left")
              .groupBy((key, value) -> "g" + value % 7)
              .aggregate(() -> 1L, (key, value, sum) -> sum + value * value)
              .toStream();
      case COGROUP ->
          byKey("left")
              .<Long>cogroup((key, value, sum) -> sum + value)
              .cogroup(byKey("right"), (key, value, sum) -> sum - value)
              .aggregate(() -> 0L)
              .toStream();
      case TUMBLING ->
          byStart(
              byKey("left")
                  .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, DELAY))
                  .reduce(Long::sum));
      case HOPPING ->
          byStart(
              byKey("left")
                  .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, DELAY).advanceBy(SLIDE))
                  .reduce(Long::sum));
      case SLIDING ->
          byStart(
              byKey("left")
                  .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(WINDOW, DELAY))
                  .reduce(Long::sum));
      case SESSION ->
          byStart(
              byKey("left")
                  .windowedBy(SessionWindows.ofInactivityGapAndGrace(GAP, DELAY))
                  .reduce(Long::sum));
      case STREAM_JOIN -> stream("left").join(stream("right"), ParityCase::pair, BOUNDS);
      case STREAM_LEFT_JOIN -> stream("left").leftJoin(stream("right"), ParityCase::pair, BOUNDS);
      case STREAM_OUTER_JOIN -> stream("left").outerJoin(stream("right"), ParityCase::pair, BOUNDS);
      case STREAM_SELF_JOIN -> {
        var events = stream("left");
        yield events.join(events, ParityCase::pair, BOUNDS);
      }
      case LATEST_JOIN -> stream("left").join(table("right"), ParityCase::pair);
      case LATEST_LEFT_JOIN -> stream("left").leftJoin(table("right"), ParityCase::pair);
      case AS_OF_JOIN -> stream("left").join(versioned(), ParityCase::pair);
      case AS_OF_LEFT_JOIN -> stream("left").leftJoin(versioned(), ParityCase::pair);
      case GLOBAL_JOIN -> stream("left").join(global(), ParityCase::foreignKey, ParityCase::pair);
      case GLOBAL_LEFT_JOIN ->
          stream("left").leftJoin(global(), ParityCase::foreignKey, ParityCase::pair);
      case TABLE_FILTER ->
          table("left").mapValues(row -> row / 2).filter((key, row) -> row % 3 > 0).toStream();
      // A group that has lost its last row stays, with a sum of zero.
      case TABLE_REGROUP ->
          table("left")
              .groupBy((key, row) -> KeyValue.pair("g" + row % 7, row))
              .reduce(Long::sum, (sum, row) -> sum - row)
              .filter((group, sum) -> sum != 0)
              .toStream();
      case TABLE_JOIN -> table("left").join(table("right"), ParityCase::pair).toStream();
      case TABLE_LEFT_JOIN -> table("left").leftJoin(table("right"), ParityCase::pair).toStream();
      case TABLE_OUTER_JOIN -> table("left").outerJoin(table("right"), ParityCase::pair).toStream();
      case FOREIGN_KEY_JOIN ->
          table("left").join(table("right"), ParityCase::foreignKey, ParityCase::pair).toStream();
      case FOREIGN_KEY_LEFT_JOIN ->
          table("left")
              .leftJoin(table("right"), ParityCase::foreignKey, ParityCase::pair)
              .toStream();
    };
  }

  private static KStream<String, Long> byStart(KTable<Windowed<String>, Long> sums) {
    return sums.toStream((key, sum) -> ParityCase.windowKey(key.key(), key.window().startTime()));
  }

  private KGroupedStream<String, Long> byKey(String topic) {
    return stream(topic).groupByKey();
  }

  private KStream<String, Long> stream(String topic) {
    return builder.stream(read(topic));
  }

  private KTable<String, Long> table(String topic) {
    return builder.table(read(topic));
  }

  private KTable<String, Long> versioned() {
    return builder.table(
        read("right"),
        Materialized.<String, Long>as(
            Stores.persistentVersionedKeyValueStore("versions", LONG_AFTER)));
  }

  private GlobalKTable<String, Long> global() {
    return builder.globalTable(read("right"));
  }

  private String read(String topic) {
    topics.add(topic);
    return topic;
  }
}
