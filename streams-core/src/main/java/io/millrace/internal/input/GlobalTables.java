package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Upserts;
import io.millrace.internal.plan.Deployment;
import io.millrace.joins.internal.GlobalRows;
import io.millrace.joins.internal.Owner;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.Key;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An instance's global tables, and the one reader that keeps them current. It has no thread: each
 * worker drives it at each step, under its lock. Nothing is stored or committed, so an instance
 * reads the topics from their start.
 */
public final class GlobalTables implements WorkerContext.Globals {
  private static final class Table<K, V> {
    final GlobalNode<K, V> node;
    final GlobalRows<V> rows;
    private final TopicCodec<K> keys;
    private final TopicCodec<V> values;

    Table(GlobalNode<K, V> node) {
      this.node = node;
      this.rows = new GlobalRows<>(node.spec().valueCodec());
      this.keys = new TopicCodec<>(node.spec().keyCodec());
      this.values = new TopicCodec<>(node.spec().valueCodec());
    }

    void apply(LogRecord record, long nowMillis) {
      byte[] bytes = record.value();
      try {
        K key = keys.decode(record, record.key());
        update(
            record,
            key,
            bytes == null ? null : values.decode(record, bytes),
            bytes == null ? 0 : bytes.length,
            nowMillis);
      } catch (CodecUnavailableException e) {
        throw e;
      } catch (Exception e) {
        throw stop(node.label(), record, e);
      }
    }

    GlobalSplits<?, K, V> splits(ConnectorThreads errands) {
      SourceSpec.Connected<K, V> source = requireNonNull(node.spec().connected());
      return new GlobalSplits<>(
          node.label(),
          source,
          source.connector(),
          (origin, key, value, bytes) -> update(origin, key, value, bytes, origin.timestamp()),
          errands);
    }

    private void update(
        LogRecord record, @Nullable K key, @Nullable V value, int bytes, long nowMillis) {
      if (key == null) {
        throw new OperatorFailure.Refused("it has no key");
      }
      Function<? super V, Instant> timeOf = node.spec().timeOf();
      long time =
          timeOf == null || value == null ? record.timestamp() : timeOf.apply(value).toEpochMilli();
      rows.update(
          Key.of(node.spec().keyCodec().encode(key)),
          value,
          bytes,
          new Owner(Upserts.partitionOf(record.partition()), time, Owner.NO_VERSION),
          nowMillis);
    }
  }

  private final Log log;
  private final InstantSource clock;
  private final Deployment deployment;
  private final long maxBytes;
  private final ConnectorThreads errands;
  private final Map<Table<?, ?>, GlobalSplits<?, ?, ?>> connectors = new LinkedHashMap<>();
  private final List<Table<?, ?>> tables = new ArrayList<>();
  private final Map<Partition, Long> positions = new HashMap<>();
  private final Map<String, String> topicIds = new HashMap<>();
  private final Map<Partition, Long> endsAtStart = new HashMap<>();
  private @Nullable LogReader reader;
  private long discoveredMillis;
  private volatile boolean loaded;

  /** Fails if a topic is missing. The tables together may take up to {@code maxBytes} of heap. */
  public GlobalTables(Deployment deployment, Log log, ConnectorThreads errands, long maxBytes) {
    this.deployment = deployment;
    this.log = log;
    this.clock = errands.clock;
    this.errands = errands;
    this.maxBytes = maxBytes;
    deployment.plan().globalTables().forEach(node -> tables.add(new Table<>(node)));
    tables.stream()
        .filter(table -> table.node.spec().connected() != null)
        .forEach(table -> connectors.put(table, table.splits(errands)));
    loaded = tables.isEmpty();
    if (!loaded) {
      endsAtStart.putAll(log.endOffsets(discover().keySet()));
    }
  }

  /** Whether all that the topics held at the start has been read. No task may run before. */
  public boolean isLoaded() {
    return loaded;
  }

  /** The rows of the table that reads this very source. */
  @Override
  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  public <V> GlobalRows<V> rowsOf(SourceSpec<?, V> source) {
    return (GlobalRows<V>)
        tables.stream().filter(table -> table.node.spec() == source).findAny().orElseThrow().rows;
  }

  /** Applies one batch, and says whether there was any. It waits only while it is loading. */
  public boolean advance(Duration wait) {
    return !tables.isEmpty() && read(loaded ? Duration.ZERO : wait);
  }

  /** For a test, whose clock stands still: lists and polls as if some time had passed. */
  public synchronized void lookAgain() {
    connectors.values().forEach(GlobalSplits::lookAgain);
  }

  static MillraceException stop(String label, LogRecord record, Exception cause) {
    return new MillraceException(
        "%s stopped at offset %d of %s: %s. Skipping it would leave a row wrong for good, so make the source able to read it"
            .formatted(label, record.offset(), record.partition(), OperatorFailure.summary(cause)));
  }

  /** Closes the reader. A worker that still runs opens another where this one stopped. */
  public synchronized void closeReader() {
    connectors.values().forEach(GlobalSplits::close);
    LogReader closing = reader;
    reader = null;
    if (closing != null) {
      closing.close();
    }
  }

  private synchronized boolean read(Duration wait) {
    try {
      if (reader == null) {
        reader = log.reader(deployment.config().applicationId() + ":global");
        reader.start(Map.copyOf(positions));
      }
      // Also if the clock has been set back.
      if (Math.abs(clock.millis() - discoveredMillis) >= deployment.tuning().discoveryMillis()) {
        reader.start(discover());
      }
      List<Fetched> batches = reader.poll(endsAtStart.isEmpty() ? Duration.ZERO : wait);
      boolean worked = readConnectors(wait);
      batches.forEach(this::apply);
      boolean wasLoaded = loaded;
      endsAtStart.entrySet().removeIf(end -> positionOf(end.getKey()) >= end.getValue());
      loaded =
          endsAtStart.isEmpty() && connectors.values().stream().allMatch(GlobalSplits::isLoaded);
      return worked || !batches.isEmpty() || loaded != wasLoaded;
    } catch (RuntimeException e) {
      // The reader is ahead of what has been applied.
      closeReader();
      throw e;
    }
  }

  private void apply(Fetched batch) {
    List<Table<?, ?>> readers =
        tables.stream().filter(each -> each.node.spec().reads(batch.partition().topic())).toList();
    long nowMillis = clock.millis();
    for (LogRecord record : batch.records()) {
      readers.forEach(table -> table.apply(record, nowMillis));
      positions.put(batch.partition(), record.offset() + 1);
    }
    positions.put(batch.partition(), batch.nextOffset());
    checkSize(readers.get(0));
  }

  private boolean readConnectors(Duration wait) {
    boolean worked = false;
    for (var connector : connectors.entrySet()) {
      if (connector.getValue().step(clock.millis())) {
        worked = true;
        checkSize(connector.getKey());
      }
    }
    if (!worked && !connectors.values().stream().allMatch(GlobalSplits::isLoaded)) {
      errands.await(wait);
      // The worker must not wait again, with a batch at hand.
      return !wait.isZero();
    }
    return worked;
  }

  private void checkSize(Table<?, ?> grown) {
    if (tables.stream().mapToLong(table -> table.rows.bytes()).sum() > maxBytes) {
      throw new MillraceException(
          "%s takes the global tables past their limit of %d MiB, a quarter of the heap. Give the JVM more, or read it with table(...) and use joinLatest, which spreads it over the instances' disks"
              .formatted(grown.node.label(), maxBytes >> 20));
    }
  }

  /** Notes the partitions that are new, and returns where they start. */
  private Map<Partition, Long> discover() {
    Set<String> names = new TreeSet<>();
    tables.forEach(table -> names.addAll(table.node.spec().topics()));
    Map<String, TopicInfo> found = log.describe(names);
    List<Partition> added = new ArrayList<>();
    for (String name : names) {
      TopicInfo topic = found.get(name);
      if (topic == null
          || !topicIds.computeIfAbsent(name, unused -> topic.id()).equals(topic.id())) {
        throw new MillraceException(
            "The global table's topic '"
                + name
                + (topicIds.containsKey(name)
                    ? "' has been deleted. Start the application again once it is back"
                    : "' does not exist. Create it, or correct the name"));
      }
      IntStream.range(0, topic.partitions())
          .mapToObj(number -> new Partition(name, number))
          .filter(partition -> !positions.containsKey(partition))
          .forEach(added::add);
    }
    Map<Partition, Long> starts = added.isEmpty() ? Map.of() : log.startOffsets(added);
    positions.putAll(starts);
    discoveredMillis = clock.millis();
    return starts;
  }

  private long positionOf(Partition partition) {
    return requireNonNull(positions.get(partition));
  }
}
