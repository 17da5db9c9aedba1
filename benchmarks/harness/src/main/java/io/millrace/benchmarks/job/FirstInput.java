package io.millrace.benchmarks.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Starts the clock when a consumer first hands input to the engine. As an interceptor it does so in
 * the same way for every engine, and adds nothing to a topology. Safe for any thread.
 */
public final class FirstInput implements ConsumerInterceptor<Object, Object> {
  /** The system property with the input topics, separated by commas. */
  public static final String TOPICS = "benchmarks.inputs";

  /** The system property with the file that gets the epoch millis and the CPU nanos used so far. */
  public static final String FILE = "benchmarks.firstInput";

  private static final AtomicBoolean SEEN = new AtomicBoolean();

  private final List<String> inputs = topics();

  /** The topics that the job reads. */
  public static List<String> topics() {
    return List.of(System.getProperty(TOPICS).split(",", -1));
  }

  @Override
  public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
    if (!SEEN.get()
        && records.partitions().stream()
            .anyMatch(partition -> inputs.contains(partition.topic()))) {
      mark();
    }
    return records;
  }

  /** Starts the clock, unless it runs. For an engine that takes no interceptor, or reads files. */
  public static void mark() {
    if (!SEEN.get() && !SEEN.getAndSet(true)) {
      long now = System.currentTimeMillis();
      Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
      try {
        Files.write(
            Path.of(System.getProperty(FILE)),
            List.of(Long.toString(now), Long.toString(cpu.toNanos())));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
