package io.millrace.testkit;

import io.millrace.config.Config;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link TestDriver} runs a topology. Immutable: each option returns new options.
 *
 * <pre>{@code
 * TestOptions.defaults().partitions("orders", 12).instances(2).config(c -> c.withWidth(3))
 * }</pre>
 */
public final class TestOptions {
  // Set only on a fresh copy, before it is returned.
  int partitions = 4;
  Map<String, Integer> partitionsByTopic = Map.of();
  UnaryOperator<Config> config = UnaryOperator.identity();
  int instances = 1;
  long seed;
  boolean faults;
  @Nullable Broker broker;
  Instant start = Instant.parse("2100-01-01T00:00:00Z");

  private TestOptions() {}

  /** One instance in memory, four partitions for each topic, and the plain schedule. */
  public static TestOptions defaults() {
    return new TestOptions();
  }

  /** The partitions of each topic that is not given a number of its own. */
  public TestOptions partitions(int count) {
    return with(copy -> copy.partitions = positive(count, "partitions"));
  }

  /** The partitions of one topic, which is created even if the topology does not name it. */
  public TestOptions partitions(String topic, int count) {
    Map<String, Integer> all = new TreeMap<>(partitionsByTopic);
    all.put(topic, positive(count, "partitions"));
    return with(copy -> copy.partitionsByTopic = all);
  }

  /** Changes the application's settings, after any earlier change. */
  public TestOptions config(UnaryOperator<Config> change) {
    return with(copy -> copy.config = given -> change.apply(config.apply(given)));
  }

  /** The number of instances at the start. With two or more, records cross exchange topics. */
  public TestOptions instances(int count) {
    return with(copy -> copy.instances = positive(count, "instances"));
  }

  /**
   * Picks a schedule: the size and order of polls, and when commits are sealed and written. Zero is
   * the plain one, in which all waiting input goes into one commit.
   */
  public TestOptions seed(long seed) {
    return with(copy -> copy.seed = seed);
  }

  /**
   * Lets the seed also add instances, pick the width and shrink the caches, and commit, crash,
   * restart or lose local state after any record that is sent. It replays a seed that {@link
   * Schedules#explore} reported.
   */
  public TestOptions withFaults() {
    return with(copy -> copy.faults = true);
  }

  /** Where the clock starts. The default is in 2100, so that no test's dates are in the future. */
  public TestOptions clockAt(Instant start) {
    return with(copy -> copy.start = start);
  }

  /** Runs on a real cluster and RocksDB. The clock stays virtual. */
  public TestOptions on(Broker broker) {
    return with(copy -> copy.broker = broker);
  }

  TestOptions plain() {
    return seed(0).with(copy -> copy.faults = false);
  }

  static int positive(int count, String what) {
    if (count < 1) {
      throw new IllegalArgumentException("The number of " + what + " must be at least 1: " + count);
    }
    return count;
  }

  private TestOptions with(Consumer<TestOptions> change) {
    TestOptions copy = new TestOptions();
    copy.partitions = partitions;
    copy.partitionsByTopic = partitionsByTopic;
    copy.config = config;
    copy.instances = instances;
    copy.seed = seed;
    copy.faults = faults;
    copy.broker = broker;
    copy.start = start;
    change.accept(copy);
    return copy;
  }
}
