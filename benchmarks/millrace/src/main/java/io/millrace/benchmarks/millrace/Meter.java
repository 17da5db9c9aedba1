package io.millrace.benchmarks.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.status.Listener;
import io.millrace.status.RunState;
import io.millrace.status.TriggerProgress;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The CPU time of an application in this JVM, from its first input until its last commit. It counts
 * Java threads and the collector's pauses, and so leaves out the JIT compiler. Safe for any thread.
 */
final class Meter implements Listener {
  /** Of the topics whose first record starts a meter. */
  static final String INPUT_PREFIX = "in-";

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final long COLLECTOR = -1;

  /** Kafka makes interceptors by their class name, so this is how one finds its meter. */
  private static volatile @Nullable Meter latest;

  /** By thread, so that one that has ended still counts. */
  private final Map<Long, Long> latestNanos = new HashMap<>();

  private final List<Duration> commits = new ArrayList<>();
  private volatile long startNanos = -1;
  private boolean countsUntilStop;
  private long endNanos;
  private long rowsIn;
  private long rowsOut;

  /** Starts a meter when a consumer first returns records. Kafka needs it to be public. */
  public static final class Starter implements ConsumerInterceptor<Object, Object> {
    private final Meter meter = requireNonNull(latest);

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
      if (records.partitions().stream().anyMatch(read -> read.topic().startsWith(INPUT_PREFIX))) {
        meter.start();
      }
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  /** The settings under which the next application starts this meter. */
  Config attachTo(Config config) {
    latest = this;
    return config.with("kafka.consumer.interceptor.classes", Starter.class.getName());
  }

  @Override
  public synchronized void stateChanged(RunState from, RunState to) {
    if (countsUntilStop && to == RunState.STOPPING) {
      endNanos = nanos();
    }
  }

  synchronized void countUntilStop() {
    countsUntilStop = true;
  }

  void start() {
    if (startNanos < 0) {
      restart();
    }
  }

  @Override
  public synchronized void progressed(TriggerProgress progress) {
    endNanos = nanos();
    commits.add(progress.committing());
    rowsIn += progress.recordsIn();
    rowsOut += progress.recordsOut();
    notifyAll();
  }

  synchronized void restart() {
    startNanos = nanos();
    commits.clear();
  }

  synchronized void awaitRowsIn(long rows, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (rowsIn < rows) {
      if (deadline - System.nanoTime() <= 0) {
        throw new IllegalStateException("Nothing was committed for " + patience);
      }
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  synchronized double cpuMicros() {
    if (startNanos < 0 || rowsOut == 0) {
      throw new IllegalStateException("It wrote no output");
    }
    return (endNanos - startNanos) / 1e3;
  }

  synchronized List<Duration> commits() {
    return List.copyOf(commits);
  }

  private long nanos() {
    for (long thread : THREADS.getAllThreadIds()) {
      latestNanos.merge(thread, THREADS.getThreadCpuTime(thread), Math::max);
    }
    long pauseMillis =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .mapToLong(GarbageCollectorMXBean::getCollectionTime)
            .sum();
    latestNanos.put(COLLECTOR, TimeUnit.MILLISECONDS.toNanos(pauseMillis));
    return latestNanos.values().stream().mapToLong(Long::longValue).sum();
  }
}
