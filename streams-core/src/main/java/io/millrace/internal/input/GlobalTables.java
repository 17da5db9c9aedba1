package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.Activity;
import io.millrace.internal.context.Blame;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.ProgressBoard;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.operator.Upserts;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.joins.internal.GlobalRows;
import io.millrace.joins.internal.Owner;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.status.BadRecord;
import io.millrace.status.MillraceException;
import io.millrace.status.Skip;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An instance's global tables, read through inlets of their own. It has no thread: each worker
 * drives it at each step, under its lock. Nothing is stored or committed, so an instance reads the
 * sources from their start.
 */
public final class GlobalTables implements WorkerContext.Globals {
  private final class Table<K, V> implements Receiver<K, V> {
    final Plan.PlannedSource source;
    final SourceSpec<K, V> spec;
    final SourceDecoder<K, V> decoder;
    final GlobalRows<V> rows;
    final Map<Partition, PartitionInlet<K, V>> partitions = new LinkedHashMap<>();

    /** Tables share the first reader, but for those that read an earlier one's topic again. */
    final int reader;

    final SplitPositions positions =
        new SplitPositions(
            new Store("global", requireNonNull(new MemoryStorage("").open(0)), context.cache()));

    Table(GlobalNode<K, V> global) {
      SourceNode<K, V> node = new SourceNode<>(global);
      this.source = new Plan.PlannedSource(0, node, false, false, 0);
      this.spec = node.spec();
      this.reader = Collections.disjoint(spec.topics(), topics()) ? 0 : tables.size();
      this.decoder = new SourceDecoder<>(node, context, log);
      this.rows = new GlobalRows<>(spec.valueCodec());
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, Stamp stamp) {
      LogRecord origin = requireNonNull(stamp.origin());
      try {
        if (key == null) {
          throw new OperatorFailure.Refused("it has no key");
        }
        Function<? super V, Instant> timeOf = spec.timeOf();
        long time =
            timeOf == null || value == null
                ? origin.timestamp()
                : timeOf.apply(value).toEpochMilli();
        byte[] bytes =
            value == null || origin.value() != null
                ? origin.value()
                : spec.valueCodec().encode(value);
        rows.update(
            Key.of(spec.keyCodec().encode(key)),
            value,
            bytes == null ? 0 : bytes.length,
            new Owner(Upserts.partitionOf(origin.partition()), time, Owner.NO_VERSION),
            context.nowMillis());
      } catch (CodecUnavailableException e) {
        throw e;
      } catch (Exception e) {
        var unused = decoder.bad(origin, BadRecord.FAILED, OperatorFailure.summary(e));
      }
      checkSize(this);
    }

    void add(Partition partition, Extent extent) {
      if (spec.reads(partition.topic()) && !partitions.containsKey(partition)) {
        Inputs.InputPartition input = new Inputs.InputPartition(source, partition, "", 0);
        Inputs.Start start =
            new Inputs.Start(input, extent.start(), null, extent.end(), context.nowMillis());
        ClockNote.Seen seen = new ClockNote.Seen(Watermarks.UNKNOWN, 0);
        PartitionInlet<K, V> inlet =
            new PartitionInlet<>(start, seen, decoder, this, null, context);
        partitions.put(partition, inlet);
        if (splits != null) {
          readerOf(this).start(List.of(inlet));
        }
      }
    }

    SplitInlet<?, K, V> inlet(SplitSources sources) {
      return sources.open(0, decoder, this, null, positions);
    }
  }

  /** What the log holds of a partition. */
  private record Extent(String topicId, long start, long end) {}

  private final Log log;
  private final WorkerContext context;
  private final ConnectorThreads threads;
  private final ProgressBoard board;
  private final GlobalLetters letters;
  private final long maxBytes;
  private final List<Table<?, ?>> tables = new ArrayList<>();

  // What a failure throws away, and the next step opens again.
  private final Map<Integer, Intake> readers = new TreeMap<>();
  private final List<Inlet> inlets = new ArrayList<>();
  private @Nullable SplitSources splits;

  private final Map<String, String> topicIds = new HashMap<>();
  private long nextDiscoveryMillis;
  private volatile boolean loaded;

  /** Fails if a topic is missing. The tables together may take up to {@code maxBytes} of heap. */
  public GlobalTables(
      Deployment deployment,
      Log log,
      ConnectorThreads threads,
      Executor adminCalls,
      long maxBytes) {
    this.log = log;
    this.threads = threads;
    this.board = new ProgressBoard(deployment);
    this.maxBytes = maxBytes;
    this.context =
        new WorkerContext(
            deployment,
            threads.clock,
            new Blame(deployment.skips()),
            new Activity(),
            this,
            adminCalls);
    this.letters = new GlobalLetters(context, log);
    deployment.plan().globalTables().forEach(node -> tables.add(new Table<>(node)));

    loaded = tables.isEmpty();
    if (!loaded) {
      add(discover());
    }
  }

  /** Whether all that the sources held at the start has been read. No task may run before. */
  public boolean isLoaded() {
    return loaded;
  }

  /** The rows of the table that reads this very source. */
  @Override
  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  public <V> GlobalRows<V> rowsOf(SourceSpec<?, V> source) {
    return (GlobalRows<V>)
        tables.stream().filter(table -> table.spec == source).findAny().orElseThrow().rows;
  }

  /** Applies what has come, and says whether it got anywhere. It waits only while it is loading. */
  public boolean advance(Duration wait) {
    return !tables.isEmpty() && read(loaded ? Duration.ZERO : wait);
  }

  /** For a test, whose clock stands still: lists and polls as if some time had passed. */
  public synchronized void lookAgain() {
    if (splits != null) {
      splits.lookAgain();
    }
  }

  public synchronized void setSkips(List<Skip> skips) {
    context.blame().setSkips(skips);
  }

  /** A worker that still runs opens others where these stopped. */
  public synchronized void closeReaders() {
    if (splits != null) {
      splits.close();
    }
    splits = null;
    readers.values().forEach(Intake::close);
    readers.clear();
    inlets.clear();
  }

  private synchronized boolean read(Duration wait) {
    try {
      context.startTiming();
      context.adminCalls().settle();
      if (context.steadyMillis() >= nextDiscoveryMillis) {
        context.adminCalls().ask(this, this::discover, this::add);
      }
      SplitSources connectors = splits == null ? open() : splits;
      boolean worked = connectors.step(board);
      for (Intake reader : readers.values()) {
        worked |= reader.run(worked || !isLoading(PartitionInlet.class) ? Duration.ZERO : wait);
      }
      if (!worked && !wait.isZero() && isLoading(SplitInlet.class)) {
        threads.await(wait);
        // The worker must not wait again, with a batch at hand.
        worked = true;
      }
      boolean loading = isLoading(Inlet.class);
      letters.write();
      worked |= !loaded && !loading;
      loaded |= !loading;
      return worked;
    } catch (RuntimeException e) {
      // The readers are ahead of what has been applied.
      context.adminCalls().forget(this);
      closeReaders();
      throw e;
    }
  }

  private boolean isLoading(Class<?> kind) {
    return !loaded && inlets.stream().filter(kind::isInstance).anyMatch(Inlet::isLoading);
  }

  private SplitSources open() {
    SplitSources opened =
        new SplitSources(tables.stream().map(table -> table.source).toList(), context, threads);
    splits = opened;
    for (Table<?, ?> table : tables) {
      if (table.spec.connected() == null) {
        readerOf(table).start(table.partitions.values());
        inlets.addAll(table.partitions.values());
      } else {
        inlets.add(table.inlet(opened));
      }
    }
    return opened;
  }

  private Intake readerOf(Table<?, ?> table) {
    String name = context.deployment().config().applicationId() + ":global:" + table.reader;
    return readers.computeIfAbsent(table.reader, unused -> new Intake(log.reader(name), context));
  }

  private void checkSize(Table<?, ?> grown) {
    long bytes = 0;
    for (Table<?, ?> table : tables) {
      bytes += table.rows.bytes();
    }
    if (bytes > maxBytes) {
      throw new MillraceException(
          "%s takes the global tables past their limit of %d MiB, a quarter of the heap. Give the JVM more, or read it with table(...) and use joinLatest, which spreads it over the instances' disks"
              .formatted(grown.source.node().label(), maxBytes >> 20));
    }
  }

  private Map<Partition, Extent> discover() {
    Map<String, TopicInfo> found = log.describe(topics());
    List<Partition> all =
        found.values().stream().flatMap(topic -> LogScan.partitions(topic).stream()).toList();
    Map<Partition, Long> starts = log.startOffsets(all);
    Map<Partition, Extent> extents = new LinkedHashMap<>();
    log.endOffsets(all)
        .forEach(
            (partition, end) ->
                extents.put(
                    partition,
                    new Extent(
                        requireNonNull(found.get(partition.topic())).id(),
                        requireNonNull(starts.get(partition)),
                        end)));
    return extents;
  }

  private void add(Map<Partition, Extent> found) {
    nextDiscoveryMillis = context.steadyMillis() + context.deployment().tuning().discoveryMillis();
    for (String name : topics()) {
      Extent first = found.get(new Partition(name, 0));
      if (first == null
          || !topicIds.computeIfAbsent(name, unused -> first.topicId()).equals(first.topicId())) {
        throw new MillraceException(
            "The global table's topic '"
                + name
                + (topicIds.containsKey(name)
                    ? "' has been deleted. Start the application again once it is back"
                    : "' does not exist. Create it, or correct the name"));
      }
    }
    tables.forEach(table -> found.forEach(table::add));
  }

  private Set<String> topics() {
    Set<String> names = new TreeSet<>();
    tables.forEach(table -> names.addAll(table.spec.topics()));
    return names;
  }
}
