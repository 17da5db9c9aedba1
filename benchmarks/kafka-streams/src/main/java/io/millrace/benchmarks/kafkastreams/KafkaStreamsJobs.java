package io.millrace.benchmarks.kafkastreams;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.DriverJob;
import io.millrace.benchmarks.job.FirstInput;
import io.millrace.benchmarks.job.Job;
import io.millrace.benchmarks.job.PaddedSum;
import io.millrace.benchmarks.job.QueryJob;
import io.millrace.examples.demo.Shop;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;

/** Runs a workload on Kafka Streams, exactly once, with the settings that suit it best. */
public final class KafkaStreamsJobs {
  private static final String NAME = "kafka-streams";

  /**
   * The workloads that run faster on RocksDB stores than on in-memory ones, where a join looks
   * through each millisecond of its interval.
   */
  private static final Set<String> FASTER_ON_ROCKSDB = Set.of("join", "orders");

  /** For the same reason, only a small test repays the quicker start of in-memory stores. */
  private static final int MOST_ORDERS_FASTER_IN_MEMORY = 3_000;

  /** The workloads that are about state on disk. */
  private static final Set<String> ON_DISK = Set.of("sum-disk", "failover", "restart", "restore");

  private KafkaStreamsJobs() {}

  /** See {@link Job#serve}. */
  public static void main(String[] args) throws Exception {
    var variants = new HashMap<String, List<String>>();
    for (String workload : Topologies.BY_WORKLOAD.keySet()) {
      variants.put(workload, isLatency(workload) ? List.of(NAME, NAME + "-tuned") : List.of(NAME));
    }
    variants.put(DriverJob.WORKLOAD, List.of(NAME));

    variants.put("restart", List.of(NAME, NAME + "-transactional"));
    variants.put("latency-continuous", List.of(NAME, PlainLoop.NAME));
    Job.serve(args, variants, KafkaStreamsJobs::start);
  }

  private static void start(Job job) throws IOException {
    if (job.workload().equals(DriverJob.WORKLOAD)) {
      DriverJob.run(job, shop -> OrdersInDriver.test(shop, driverSettings(job, shop)));
      return;
    }
    if (job.engine().equals(PlainLoop.NAME)) {
      PlainLoop.start(job);
      return;
    }
    var config = new StreamsConfig(settings(job));
    var builder = new StreamsBuilder(new TopologyConfig(config));
    requireNonNull(Topologies.BY_WORKLOAD.get(job.workload())).accept(builder);
    var streams = new KafkaStreams(builder.build(), config);
    streams.setUncaughtExceptionHandler(
        error -> {
          Job.fail(error);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    streams.start();
    if (job.workload().equals(QueryJob.WORKLOAD)) {
      QueryJob.start(job, () -> InteractiveQueries.reader(streams));
    }
  }

  private static Properties driverSettings(Job job, Shop shop) {
    var settings = new Properties();
    settings.putAll(settings(job));
    // The driver flushes after each record, so a cache or a transaction only costs it time.
    settings.put("statestore.cache.max.bytes", 0);
    settings.remove("processing.guarantee");
    if (job.engine().equals(NAME) && shop.orders().size() > MOST_ORDERS_FASTER_IN_MEMORY) {
      settings.remove("dsl.store.suppliers.class");
    }
    return settings;
  }

  private static Map<String, Object> settings(Job job) {
    var settings = new HashMap<String, Object>();
    settings.put("application.id", job.applicationId());
    settings.put("bootstrap.servers", job.bootstrap());
    settings.put("state.dir", job.stateDir().toString());
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.LongSerde.class);
    settings.put("main.consumer.interceptor.classes", FirstInput.class.getName());

    boolean latency = isLatency(job.workload());
    if (!latency) {
      settings.put("commit.interval.ms", 1_000);
      settings.put("statestore.cache.max.bytes", 256 << 20);
      settings.put("producer.batch.size", 256 << 10);
      settings.put("producer.compression.type", "lz4");
      // Writing out a full cache can outlast the default of 10 s.
      settings.put("producer.transaction.timeout.ms", 120_000);
    }
    if (Set.of("failover", "restart", "restore").contains(job.workload())) {
      // Time to recover is measured on the default commit interval and transaction timeout.
      settings.remove("commit.interval.ms");
      settings.remove("producer.transaction.timeout.ms");
    }
    if (job.workload().equals("sum-disk")) {
      settings.put("statestore.cache.max.bytes", PaddedSum.BUDGET_BYTES - BoundedRocksDb.BYTES);
      settings.put("rocksdb.config.setter", BoundedRocksDb.class);
    }
    boolean inMemory =
        switch (job.engine()) {
          case NAME ->
              !latency
                  && !FASTER_ON_ROCKSDB.contains(job.workload())
                  && !ON_DISK.contains(job.workload());
          case NAME + "-memory" -> true;
          case NAME + "-rocksdb" -> false;
          case NAME + "-tuned" -> {
            settings.put("commit.interval.ms", 10);
            yield true;
          }
          case NAME + "-transactional" -> {
            settings.put("enable.transactional.statestores", true);
            // Or it would still wait for its old session to end.
            settings.put("group.instance.id", job.stateDir().getFileName().toString());
            yield false;
          }
          default -> throw new IllegalArgumentException("There is no variant " + job.engine());
        };
    if (job.workload().equals("latency-continuous")) {
      settings.put("processing.guarantee", "at_least_once");
      settings.put("statestore.cache.max.bytes", 0);
      settings.put("producer.linger.ms", 0);
      inMemory = true;
    }
    if (job.workload().equals(QueryJob.WORKLOAD) && job.engine().equals(NAME)) {
      // In front of an in-memory store, the cache only slows reads.
      settings.put("statestore.cache.max.bytes", 0);
    }
    if (inMemory) {
      settings.put("dsl.store.suppliers.class", InMemoryDslStoreSuppliers.class);
    }
    return settings;
  }

  private static boolean isLatency(String workload) {
    return workload.startsWith("latency");
  }
}
