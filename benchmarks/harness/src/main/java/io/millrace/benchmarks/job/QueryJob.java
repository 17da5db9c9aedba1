package io.millrace.benchmarks.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.workload.Bytes;
import io.millrace.benchmarks.workload.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Times point reads inside an engine's JVM. It and the harness signal to each other with files. */
public final class QueryJob {
  /** The workload's name. */
  public static final String WORKLOAD = "query";

  /** The system property that holds the {@link Query}, as JSON. */
  public static final String REQUEST = "benchmark.query";

  private static final Duration WARM_UP = Duration.ofSeconds(6);
  private static final Duration MEASURED = Duration.ofSeconds(4);
  private static final int READS_PER_CLOCK = 1000;

  /** The files, in the order in which they appear. */
  public enum Signal {
    /** From the harness: every key has a sum, and the flow has begun. */
    FLOWING,
    /** From the job, with a {@link Result}. */
    MEASURED,
    /** From the harness: every record has been counted. */
    COUNTED,
    /** From the job, with each key's sum as it reads it then. */
    SUMS;

    public Path of(Job job) {
      return job.stateDir().resolveSibling(job.applicationId() + "." + name());
    }
  }

  /** What was measured. The CPU time is the whole JVM's. */
  public record Result(long reads, long nanos, long cpuNanos) {}

  private final Function<String, @Nullable Long> read;
  private final SplittableRandom random;
  private final String[] keys;
  private final long[] sums;

  private QueryJob(Query workload, Function<String, @Nullable Long> read) {
    this.read = read;
    this.random = new SplittableRandom(workload.seed());
    this.keys = new String[workload.keys()];
    this.sums = new long[keys.length];
    Arrays.setAll(keys, key -> new String(Bytes.key(key), UTF_8));
  }

  /**
   * Starts the reading thread.
   *
   * @param reader gives what reads a key's sum. It is asked once the engine is processing.
   */
  public static void start(Job job, Supplier<Function<String, @Nullable Long>> reader) {
    Query workload = JsonMapper.shared().readValue(System.getProperty(REQUEST), Query.class);
    Runnable reading =
        () -> {
          try {
            await(Signal.FLOWING.of(job));
            new QueryJob(workload, reader.get()).run(job);
          } catch (IOException | RuntimeException e) {
            Job.fail(e);
          }
        };
    new Thread(reading, "reader").start();
  }

  private void run(Job job) throws IOException {
    readFor(WARM_UP);
    write(Signal.MEASURED.of(job), readFor(MEASURED));
    await(Signal.COUNTED.of(job));
    IntStream.range(0, keys.length).forEach(this::readAndCheck);
    write(Signal.SUMS.of(job), sums);
  }

  private Result readFor(Duration time) {
    long cpuStart = DriverJob.cpuNanos();
    long start = System.nanoTime();
    long reads = 0;
    for (; System.nanoTime() - start < time.toNanos(); reads += READS_PER_CLOCK) {
      readSome();
    }
    return new Result(reads, System.nanoTime() - start, DriverJob.cpuNanos() - cpuStart);
  }

  private void readSome() {
    for (int i = 0; i < READS_PER_CLOCK; i++) {
      readAndCheck(random.nextInt(keys.length));
    }
  }

  /** No answer falls, so none is above the last, which the harness holds to what it sent. */
  private void readAndCheck(int key) {
    Long sum = read.apply(keys[key]);
    if (sum == null || sum < sums[key]) {
      throw new IllegalStateException(keys[key] + " was " + sums[key] + " and then " + sum);
    }
    sums[key] = sum;
  }

  private static void await(Path file) {
    while (!Files.exists(file)) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  private static void write(Path file, Object value) throws IOException {
    Path draft = Path.of(file + ".draft");
    JsonMapper.shared().writeValue(draft, value);
    Files.move(draft, file);
  }
}
