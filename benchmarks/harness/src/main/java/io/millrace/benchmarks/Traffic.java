package io.millrace.benchmarks;

import io.millrace.benchmarks.workload.Bytes;
import io.millrace.benchmarks.workload.Disruption;
import io.millrace.examples.cli.Clients;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Sends ones to a running sum, and checks each committed sum as it comes: it must be above its
 * key's last, and at most what was sent. In the end all must have been counted. Owned by the
 * harness's main thread.
 */
final class Traffic implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final Duration POLL = Duration.ofMillis(10);
  private static final byte[] ONE = Bytes.of(1);
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  /** Output that is this fresh has caught up. */
  private static final long FRESH_NANOS = SECOND / 2;

  /** A record, which is answered once its key's sum has reached its number. */
  private record Sent(int key, int number, long dueNanos) {}

  private final Producer<byte[], byte[]> producer;
  private final Consumer<byte[], byte[]> reader;
  private final Runnable checkEngines;
  private final SplittableRandom random;
  private final long gapNanos;
  private final int[] sent;
  private final int[] sums;

  /** From the oldest record of the steady flow that is yet to be answered. */
  private final Deque<Sent> waiting = new ArrayDeque<>();

  private long unanswered;
  private long answered;
  private boolean flowing;
  private long nextDueNanos;
  private long longestWaitNanos;

  Traffic(String bootstrap, Disruption workload, Runnable checkEngines) {
    this(bootstrap, workload.seed(), workload.keys(), workload.recordsPerSecond(), checkEngines);
  }

  Traffic(String bootstrap, long seed, int keys, int recordsPerSecond, Runnable checkEngines) {
    this.checkEngines = checkEngines;
    producer = Clients.producer(bootstrap, POLL);
    reader = Clients.reader(bootstrap, List.of("output"));
    random = new SplittableRandom(seed);
    gapNanos = SECOND / recordsPerSecond;
    sent = new int[keys];
    sums = new int[keys];
  }

  /** Gives every key its first record, in a scattered order, and waits for all the sums. */
  void load() {
    // A prime above any number of keys, so that its multiples reach them all.
    long stride = Integer.MAX_VALUE;
    for (int i = 0; i < sent.length; i++) {
      send((int) (i * stride % sent.length));
    }
    finish();
  }

  /** Starts the steady flow, to keys chosen uniformly. */
  void flow() {
    flowing = true;
    nextDueNanos = System.nanoTime();
  }

  /** Ends the flow, and waits until every record has been counted. */
  void finish() {
    flowing = false;
    runUntil("every record was counted", () -> unanswered == 0);
  }

  /** Waits until the next second's records have been answered, and the output is fresh. */
  void awaitCaughtUp() {
    long after = System.nanoTime() + SECOND;
    runUntil(
        "its output had caught up",
        () -> {
          long oldest = waiting.isEmpty() ? nextDueNanos : waiting.getFirst().dueNanos();
          return oldest - after > 0 && System.nanoTime() - oldest < FRESH_NANOS;
        });
  }

  void runFor(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    runUntil("time was up", () -> System.nanoTime() - end > 0);
  }

  void runUntil(String what, BooleanSupplier done) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new WrongRun("the harness gave up before " + what);
      }
      checkEngines.run();
      for (; flowing && System.nanoTime() - nextDueNanos >= 0; nextDueNanos += gapNanos) {
        int key = random.nextInt(sent.length);
        send(key);
        waiting.add(new Sent(key, sent[key], nextDueNanos));
      }
      receive();
    }
  }

  /** The longest that a record has waited for its sum, since the last call. */
  double takeLongestWaitSeconds() {
    double seconds = (double) longestWaitNanos / SECOND;
    longestWaitNanos = 0;
    return seconds;
  }

  /** How many records each key has had. */
  int[] sent() {
    return sent.clone();
  }

  long answered() {
    return answered;
  }

  private void send(int key) {
    sent[key]++;
    unanswered++;
    // A record that is lost shows as a sum that never comes.
    var unused = producer.send(new ProducerRecord<>("input", Bytes.key(key), ONE));
  }

  private void receive() {
    for (var output : reader.poll(POLL)) {
      int key = Bytes.keyNumber(output.key());
      long sum = ByteBuffer.wrap(output.value()).getLong();
      if (key >= sums.length || sum <= sums[key] || sum > sent[key]) {
        throw new WrongRun("it lost state, or counted or wrote a record twice");
      }
      answered += sum - sums[key];
      unanswered -= sum - sums[key];
      sums[key] = (int) sum;
    }
    // A record behind an unanswered one is timed late, but never as longer than that older one.
    while (!waiting.isEmpty() && sums[waiting.getFirst().key()] >= waiting.getFirst().number()) {
      longestWaitNanos =
          Math.max(longestWaitNanos, System.nanoTime() - waiting.removeFirst().dueNanos());
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    reader.close();
  }
}
