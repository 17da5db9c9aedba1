package io.millrace.testkit;

import static java.util.Objects.requireNonNull;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.internal.SinkSpec;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.maintenance.Skips;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.query.Queries;
import io.millrace.internal.wire.Watermarks;
import io.millrace.process.Header;
import io.millrace.query.TableView;
import io.millrace.query.WindowView;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.Skip;
import io.millrace.status.Status;
import io.millrace.status.TriggerProgress;
import io.millrace.testkit.internal.Fleet;
import io.millrace.testkit.internal.KafkaVenue;
import io.millrace.testkit.internal.LoggedState;
import io.millrace.testkit.internal.MemoryVenue;
import io.millrace.testkit.internal.Overview;
import io.millrace.testkit.internal.Venue;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a topology on the real engine, with several partitions, in memory and on the test's own
 * thread, which owns it.
 *
 * <pre>{@code
 * try (var driver = TestDriver.of(topology)) {
 *   driver.input("clicks").send("ann", "/home").send("ann", "/cart");
 *   driver.output("click-counts").expectLatest(Map.of("ann", 2L));
 * }
 * }</pre>
 *
 * <p>Sending runs nothing. Whatever asks for a result first runs the topology until it is at rest,
 * and the application starts at the first such call, so all that is sent before is its backlog. A
 * failure that would stop the application is thrown from that call; what was committed can still be
 * read afterwards.
 */
public final class TestDriver implements AutoCloseable {
  final TestTopics topics;

  private final TestOptions options;
  private final VirtualClock clock;
  private final Config config;
  private final Venue venue;
  private final Fleet fleet;
  private final @Nullable Mischief mischief;
  private final List<String> instances = new ArrayList<>();
  private Plan plan;
  private int instancesMade;
  private boolean shouldRun = true;
  private boolean closed;

  /** Only the test moves this. The engine's clock also passes over its own pauses. */
  private Instant now;

  private TestDriver(Topology topology, TestOptions options) {
    this.options = options;
    this.plan = TopologyPlan.of(topology);
    this.now = options.start;
    this.clock = new VirtualClock(now);
    boolean shuffled = options.seed != 0;
    Random random = new Random(new SplittableRandom(options.seed).nextLong());
    this.mischief = options.faults ? new Mischief(this, new Random(random.nextLong())) : null;
    Config base = baseConfig(options.broker).with("max.commit.interval", shuffled ? "1ms" : "1s");
    this.config = options.config.apply(mischief == null ? base : mischief.vary(base));
    this.venue =
        options.broker == null
            ? new MemoryVenue(clock, shuffled ? random : null)
            : new KafkaVenue(config);
    this.topics = new TestTopics(venue, options, config.applicationId());
    this.fleet = new Fleet(venue, clock, config, random, shuffled);
    while (instances.size()
        < options.instances + (mischief == null ? 0 : mischief.extraInstances())) {
      instances.add(nextInstanceName());
    }
    try {
      topics.createFor(plan);
    } catch (RuntimeException e) {
      try (venue) {
        throw e;
      }
    }
  }

  private static Config baseConfig(@Nullable Broker broker) {
    if (broker == null) {
      return Config.of("test", "memory.invalid:9092");
    }
    // A group outlives its test, and a test spends most of its time in these two waits.
    return Config.of("test-" + UUID.randomUUID(), broker.address())
        .with("kafka.consumer.heartbeat.interval.ms", "50")
        .with("kafka.consumer.fetch.max.wait.ms", "5");
  }

  /** A driver with the default options. */
  public static TestDriver of(Topology topology) {
    return of(topology, TestOptions.defaults());
  }

  public static TestDriver of(Topology topology, TestOptions options) {
    return new TestDriver(topology, options);
  }

  /** Writes to a topic with the codecs of the source that reads it. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public <K, V> TestInput<K, V> input(String topic) {
    SourceSpec<K, V> source = (SourceSpec<K, V>) new Parts(plan).sourceOf(topic);
    return input(topic, source.keyCodec(), source.valueCodec());
  }

  /** Writes to a topic, which is created if need be, with these codecs. */
  public <K, V> TestInput<K, V> input(String topic, Codec<K> keys, Codec<V> values) {
    topics.createIfMissing(topic);
    return new TestInput<>(
        this,
        topic,
        new TopicCodec<>(keys),
        new TopicCodec<>(values),
        RecordBuffer.BY_KEY,
        List.of());
  }

  /** Reads a topic with the codecs of the sink that writes it. */
  @SuppressWarnings("unchecked")
  public <K, V> TestOutput<K, V> output(String topic) {
    SinkSpec.Kafka<K, V> sink = (SinkSpec.Kafka<K, V>) new Parts(plan).sinkOf(topic);
    return output(topic, requireNonNull(sink.keyCodec()), requireNonNull(sink.valueCodec()));
  }

  /** Reads a topic, which is created if need be, with these codecs. */
  public <K, V> TestOutput<K, V> output(String topic, Codec<K> keys, Codec<V> values) {
    topics.createIfMissing(topic);
    return new TestOutput<>(this, topic, keys, values);
  }

  /**
   * Processes and commits all that has been sent. Does nothing while the application is stopped.
   */
  public void run() {
    startIfDue();
    whileRunning(fleet::settle);
  }

  /**
   * Runs a topology whose sources are all bounded, or one under {@code availableNow}, until it
   * stops by itself: every window of a bounded source is closed, and every sink connector has
   * published. With {@link TestOptions#withFaults}, it crashes and restarts on the way.
   */
  public void runToEnd() {
    if (!plan.isBounded() && config.trigger().kind() != Trigger.Kind.AVAILABLE_NOW) {
      throw new IllegalStateException(
          "This topology has a source that never ends. Use run(), or the trigger availableNow()");
    }
    if (!shouldRun) {
      throw new IllegalStateException("The application is stopped. Call restart() first");
    }
    if (mischief != null) {
      mischief.duringRun();
    }
    startIfDue();
    whileRunning(fleet::finishRun);
  }

  /** Processes and commits all input now, without waiting for the trigger's interval to pass. */
  public void trigger() {
    startIfDue();
    whileRunning(fleet::fire);
  }

  /** Works for a while. Says whether there is more to do. */
  boolean work(int rounds) {
    startIfDue();
    boolean[] more = {false};
    whileRunning(() -> more[0] = fleet.work(rounds));
    return more[0];
  }

  /** The wall clock, as the test has moved it. */
  public Instant now() {
    return now;
  }

  /** Moves the wall clock. Once the idle timeout has passed, quiet partitions follow the others. */
  public void advanceClock(Duration by) {
    if (by.isNegative()) {
      throw new IllegalArgumentException("The clock cannot go back: " + by);
    }
    run();
    now = now.plus(by);
    clock.advance(by.toMillis());
    run();
  }

  /** Raises the watermark of every input partition to this event time. Older records are late. */
  public void advanceWatermark(Instant to) {
    // Or records that wait for a trigger would be made late.
    trigger();
    // A source that reads one of the outputs must first get what the others' time lets go.
    plan.sources().stream()
        .filter(source -> source.node().hasEventTime())
        .sorted(
            Comparator.comparing(
                source -> plan.sinkTopics().stream().anyMatch(source.node().spec()::reads)))
        .forEach(
            source -> whileRunning(() -> fleet.raiseWatermark(source.index(), to.toEpochMilli())));
  }

  /** Ends event time: every window closes and every join resolves. Later events are late. */
  public void closeTime() {
    advanceWatermark(Instant.ofEpochMilli(Watermarks.TIME_LIMIT));
  }

  /** All dead letters so far. */
  public List<DeadLetter> deadLetters() {
    run();
    return topics.deadLetters();
  }

  /** Those of the dead letters that came too late. */
  public List<DeadLetter> lateRecords() {
    return deadLetters().stream().filter(letter -> letter.reason() == BadRecord.LATE).toList();
  }

  /**
   * The handle that {@code Millrace.table} gives, which here finds each key on whichever instance
   * has it. Each read first runs the topology until it is at rest.
   */
  public <K, V> TableView<K, V> table(String operator) {
    return table(operator, Readout.ONLY);
  }

  /** The same for one of a processor's value states. */
  public <K, V> TableView<K, V> table(String operator, String state) {
    return queries().table(operator, state);
  }

  /** The same for open windows. */
  public <K, V> WindowView<K, V> windows(String operator) {
    return queries().windows(operator);
  }

  /**
   * All the rows that {@link #table} would give, from the changelog. So the operator need not allow
   * queries, and the application need not run.
   */
  public <K, V> Map<K, V> state(String operator) {
    return LoggedState.rows(new Parts(plan).operator(operator), changelog(operator), clock::millis);
  }

  private Queries queries() {
    return new Queries(plan, new Overview(fleet::instances, clock, this::run));
  }

  /**
   * The encoded size of any operator's committed state, to test that it expires. Some bookkeeping
   * stays.
   */
  public long stateBytes(String operator) {
    return LoggedState.bytes(changelog(new Parts(plan).operator(operator).name()));
  }

  /** The status of all running instances together. Counts start again when an instance does. */
  public Status status() {
    run();
    return fleet.status();
  }

  /** The report of each trigger so far, from all instances. */
  public List<TriggerProgress> progress() {
    run();
    return fleet.reports();
  }

  /**
   * Drops the dead letters and trigger reports so far, and compacts the topics in memory, so that a
   * long run takes memory only for its state, inputs and outputs. It runs nothing, so it drops no
   * letter that the last {@link #deadLetters} did not give.
   */
  public void forgetHistory() {
    topics.forgetHistory();
    fleet.forgetReports();
  }

  /**
   * Kills every instance in the middle of its work on what has been sent, and starts it again with
   * the local state that it left.
   */
  public void crash() {
    startIfDue();
    if (shouldRun) {
      whileRunning(() -> fleet.crash(instances));
    }
    shouldRun = true;
  }

  /** Like {@link #crash}, but every instance starts on an empty disk, from the changelogs. */
  public void loseLocalState() {
    crash();
    instances.replaceAll(name -> nextInstanceName());
  }

  /** Stops the application in good order, once it has processed what has been sent. */
  public void stop() {
    run();
    if (shouldRun) {
      whileRunning(() -> instances.forEach(fleet::stop));
    }
    shouldRun = false;
  }

  /** Stops the application if it runs, and starts it again. Also after a failure. */
  public void restart() {
    stop();
    shouldRun = true;
  }

  /** The same, with another version of the topology, on the same topics and state. */
  public void restart(Topology changed) {
    restart();
    plan = TopologyPlan.of(changed);
    topics.createFor(plan);
  }

  /** Does what {@code millrace skip} does. It holds from the next {@link #restart}. */
  public void skip(Skip skip) {
    try (Log log = venue.connect(config)) {
      new Skips(log, config.applicationId()).add(skip);
    }
  }

  /** Adds an instance with no local state, which takes over some of the tasks. */
  public void addInstance() {
    String name = nextInstanceName();
    instances.add(name);
    if (!fleet.isEmpty()) {
      whileRunning(() -> fleet.start(name, plan));
    }
  }

  /** Stops the oldest instance in good order, for good. */
  public void removeInstance() {
    dropInstance(fleet::stop);
  }

  /** Kills the oldest instance in the middle of its work, for good. */
  public void crashInstance() {
    startIfDue();
    dropInstance(name -> fleet.crash(List.of(name)));
  }

  /** Adds partitions to a topic, after which most keys go to other partitions than before. */
  public void addPartitions(String topic, int more) {
    venue.addPartitions(topic, more);
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    shouldRun = false;
    try (venue) {
      fleet.abortAll();
    }
  }

  void produce(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {
    fleet.expectRecord();
    venue.produce(topic, partition, timestamp, key, value, headers);
    if (mischief != null && shouldRun) {
      mischief.afterSend();
    }
  }

  /** What the seed did, and how to do it again, as indented lines. */
  String schedule() {
    return requireNonNull(mischief).describe()
        + "  To replay it, add .seed(%d).withFaults() to the TestOptions\n".formatted(options.seed);
  }

  /** What may have kept a result from coming, as indented lines. */
  String explain() {
    return Hints.of(shouldRun, status(), deadLetters());
  }

  private void startIfDue() {
    if (shouldRun && fleet.isEmpty()) {
      whileRunning(() -> instances.forEach(name -> fleet.start(name, plan)));
    }
  }

  /** A failure of one instance stops them all, until the test restarts them. */
  private void whileRunning(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      shouldRun = false;
      fleet.abortAll();
      throw e;
    }
  }

  private void dropInstance(Consumer<String> how) {
    if (instances.size() == 1) {
      throw new IllegalStateException("Only one instance is left. Add another first, or stop()");
    }
    String name = instances.remove(0);
    if (!fleet.isEmpty()) {
      whileRunning(() -> how.accept(name));
    }
  }

  private String nextInstanceName() {
    return "instance-" + ++instancesMade;
  }

  private List<LogRecord> changelog(String operator) {
    run();
    return topics.changelog(operator);
  }
}
