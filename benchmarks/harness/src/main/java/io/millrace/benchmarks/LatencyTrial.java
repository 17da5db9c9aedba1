package io.millrace.benchmarks;

import io.millrace.benchmarks.EngineJvm.Moment;
import io.millrace.benchmarks.workload.Bytes;
import io.millrace.benchmarks.workload.Latency;
import io.millrace.examples.cli.Clients;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Times each record from when it is due to be sent until a {@code read_committed} reader sees a sum
 * that includes it. Counting from when it is due keeps a stalled sender from hiding a delay.
 */
final class LatencyTrial implements Trial {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final byte[] ONE = Bytes.of(1);

  private final Cluster cluster;
  private final Latency workload;
  private final int[] keyOfRecord;
  private final int[][] recordsOfKey = new int[Latency.KEYS][];

  LatencyTrial(Cluster cluster, Latency workload) {
    this.cluster = cluster;
    this.workload = workload;
    var random = new SplittableRandom(workload.seed());
    keyOfRecord = new int[workload.warmUpRecords() + workload.records()];
    Arrays.setAll(keyOfRecord, record -> workload.keys().next(random, Latency.KEYS));
    Map<Integer, List<Integer>> grouped =
        IntStream.range(0, keyOfRecord.length)
            .boxed()
            .collect(Collectors.groupingBy(record -> keyOfRecord[record]));
    Arrays.setAll(
        recordsOfKey,
        key -> grouped.getOrDefault(key, List.of()).stream().mapToInt(Integer::intValue).toArray());
  }

  @Override
  public List<String> prepare() {
    cluster.holdOnly(List.of());
    cluster.createStamped(List.of("input", "output"));
    return List.of("input");
  }

  @Override
  public Figures measure(EngineJvm engine) throws IOException {
    try (var producer = Clients.producer(cluster.bootstrap(), Duration.ZERO);
        var reader = Clients.reader(cluster.bootstrap(), List.of("output"))) {
      awaitRunning(engine, producer, reader);
      long startNanos = System.nanoTime();
      var warm = CompletableFuture.supplyAsync(() -> send(engine, producer, startNanos));
      long[] nanos = receive(engine, reader, startNanos);
      Moment start = warm.join();
      Moment end = engine.now();

      int records = workload.records();
      long[] measured = Arrays.stream(nanos).skip(workload.warmUpRecords()).sorted().toArray();
      return new Figures(
          records * 1e3 / (end.epochMillis() - start.epochMillis()),
          (end.cpuNanos() - start.cpuNanos()) / 1e3 / records,
          (double) engine.peakRssBytes(),
          measured[records / 2] / 1e6,
          measured[(int) (records * 0.99)] / 1e6);
    }
  }

  /** Passes one record, whose key is otherwise unused, through the engine. */
  private static void awaitRunning(
      EngineJvm engine, Producer<byte[], byte[]> producer, Consumer<byte[], byte[]> reader) {
    var unused = producer.send(new ProducerRecord<>("input", Bytes.key(Latency.KEYS), ONE));
    long deadline = System.currentTimeMillis() + PATIENCE.toMillis();
    while (reader.poll(POLL).isEmpty()) {
      if (engine.now().epochMillis() > deadline) {
        throw new WrongRun("it wrote no output");
      }
    }
  }

  /** Sends every record when it is due, and returns the moment when the warm-up ended. */
  private Moment send(EngineJvm engine, Producer<byte[], byte[]> producer, long startNanos) {
    send(producer, startNanos, 0, workload.warmUpRecords());
    Moment warm = engine.now();
    send(producer, startNanos, workload.warmUpRecords(), keyOfRecord.length);
    return warm;
  }

  private void send(Producer<byte[], byte[]> producer, long startNanos, int first, int end) {
    for (int record = first; record < end; record++) {
      long due = startNanos + dueNanos(record);
      while (System.nanoTime() - due < 0) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      // A record that is lost shows as a sum that never comes.
      var unused =
          producer.send(new ProducerRecord<>("input", Bytes.key(keyOfRecord[record]), ONE));
    }
  }

  /** Returns each record's latency. */
  private long[] receive(EngineJvm engine, Consumer<byte[], byte[]> reader, long startNanos) {
    long[] nanos = new long[keyOfRecord.length];
    int[] sums = new int[Latency.KEYS];
    long deadline = dueNanos(nanos.length) + PATIENCE.toNanos();
    for (int missing = nanos.length; missing > 0; ) {
      var outputs = reader.poll(POLL);
      long now = System.nanoTime() - startNanos;
      for (var output : outputs) {
        int key = Bytes.keyNumber(output.key());
        long sum = ByteBuffer.wrap(output.value()).getLong();
        if (key >= sums.length
            || sum <= sums[key]
            || sum > recordsOfKey[key].length
            || dueNanos(recordsOfKey[key][(int) sum - 1]) > now) {
          throw new WrongRun("it counted or wrote a record twice");
        }
        for (; sums[key] < sum; sums[key]++, missing--) {
          int record = recordsOfKey[key][sums[key]];
          nanos[record] = now - dueNanos(record);
        }
      }
      if (now > deadline) {
        throw new WrongRun(missing + " records never reached its output");
      } else if (outputs.isEmpty()) {
        engine.check();
      }
    }
    return nanos;
  }

  /**
   * Records are due on whole milliseconds, so that the sender wakes at most 1,000 times a second.
   */
  private long dueNanos(int record) {
    return TimeUnit.MILLISECONDS.toNanos(record * 1_000L / workload.recordsPerSecond());
  }
}
