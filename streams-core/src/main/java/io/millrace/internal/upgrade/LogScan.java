package io.millrace.internal.upgrade;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.wire.AnchorNote;
import io.millrace.internal.wire.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads partitions up to where they end now, outside any task. */
public final class LogScan {
  private static final Duration WAIT = Duration.ofMillis(250);

  /** An open transaction holds a reader up until it times out. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** A worker waits for a search, and can try again. */
  private static final Duration SEARCH_PATIENCE = Duration.ofSeconds(10);

  private LogScan() {}

  /** Passes on every committed record from an offset on. */
  public static void all(
      Log log, LogReader reader, Partition partition, long from, Consumer<LogRecord> action) {
    Predicate<Fetched> passOn =
        batch -> {
          batch.records().forEach(action);
          return false;
        };
    Map<Partition, Long> start = Map.of(partition, from);
    if (!until(reader, start, endsPast(log, start), PATIENCE, passOn).isEmpty()) {
      throw LogException.retriable("Timed out reading " + partition, null);
    }
  }

  /**
   * Whether a committed record from these offsets on is wanted. The rest of that record's batch is
   * shown too, and records that are too large to read are not.
   */
  public static boolean find(Log log, Map<Partition, Long> from, Predicate<LogRecord> wanted) {
    AtomicBoolean found = new AtomicBoolean();
    Predicate<Fetched> search =
        batch -> {
          for (RecordCursor record = batch.cursor(); record.next(); ) {
            if (!record.isTooLarge() && wanted.test(record.record())) {
              found.set(true);
            }
          }
          return found.get();
        };
    try (LogReader reader = log.reader("search-" + UUID.randomUUID())) {
      if (!until(reader, from, endsPast(log, from), SEARCH_PATIENCE, search).isEmpty()
          && !found.get()) {
        throw LogException.retriable("Timed out reading " + from.keySet(), null);
      }
    }
    return found.get();
  }

  /** The names of those of the operators whose exchanges may hold records that are unprocessed. */
  public static List<String> undrained(Log log, Topics topics, List<String> operators) {
    return operators.stream()
        .filter(name -> !isDrained(log, topics.applicationId(), topics.exchange(name)))
        .toList();
  }

  /** The names of those of the operators in whose state records wait. */
  public static List<String> waiting(Log log, Topics topics, List<String> operators) {
    if (operators.isEmpty()) {
      return operators;
    }
    List<Partition> anchors =
        log.describe(List.of(topics.progress())).values().stream()
            .flatMap(info -> partitions(info).stream())
            .toList();
    List<AnchorNote> notes =
        log.committed(topics.applicationId(), anchors).values().stream()
            .map(AnchorNote::of)
            .toList();
    return operators.stream()
        .filter(name -> notes.stream().anyMatch(note -> note.hasWaiting(name)))
        .toList();
  }

  /** Whether an application's offsets have passed records that a source's topics still hold. */
  public static boolean hasRead(Log log, String applicationId, SourceSpec<?, ?> source) {
    List<String> topics =
        source.pattern() == null
            ? source.topics()
            : log.topics().stream().filter(source::reads).toList();
    List<Partition> partitions =
        log.describe(topics).values().stream().flatMap(info -> partitions(info).stream()).toList();
    Map<Partition, Long> starts = log.startOffsets(partitions);
    return log.committed(applicationId, partitions).entrySet().stream()
        .anyMatch(at -> at.getValue().offset() > requireNonNull(starts.get(at.getKey())));
  }

  private static boolean isDrained(Log log, String group, String topic) {
    List<Partition> partitions =
        log.describe(List.of(topic)).values().stream()
            .flatMap(info -> partitions(info).stream())
            .toList();
    Map<Partition, Long> from = new HashMap<>(log.startOffsets(partitions));
    log.committed(group, partitions)
        .forEach((partition, committed) -> from.merge(partition, committed.offset(), Math::max));
    return undrained(log, from).isEmpty();
  }

  /** The partitions that may hold a record from these offsets on, and not only markers. */
  public static Set<Partition> undrained(Log log, Map<Partition, Long> from) {
    Map<Partition, Long> found = new HashMap<>();
    Set<Partition> undrained = new HashSet<>(seekRecords(log, from, found));
    undrained.addAll(found.keySet());
    return undrained;
  }

  /** The offset of each partition's first committed record from these on, where one soon comes. */
  public static Map<Partition, Long> firstRecords(Log log, Map<Partition, Long> from) {
    Map<Partition, Long> found = new HashMap<>();
    seekRecords(log, from, found);
    return found;
  }

  /** Returns the partitions that gave neither a record nor their end. */
  private static Set<Partition> seekRecords(
      Log log, Map<Partition, Long> from, Map<Partition, Long> found) {
    Map<Partition, Long> ends = endsPast(log, from);
    if (ends.isEmpty()) {
      return Set.of();
    }
    try (LogReader reader = log.reader("scan-" + UUID.randomUUID())) {
      return until(
          reader,
          from,
          ends,
          WAIT.multipliedBy(4),
          batch -> {
            if (batch.size() > 0) {
              found.putIfAbsent(batch.partition(), batch.offset(0));
            }
            return batch.size() > 0;
          });
    }
  }

  public static List<Partition> partitions(TopicInfo topic) {
    return IntStream.range(0, topic.partitions())
        .mapToObj(number -> new Partition(topic.name(), number))
        .toList();
  }

  private static Map<Partition, Long> endsPast(Log log, Map<Partition, Long> from) {
    Map<Partition, Long> ends = new HashMap<>(log.endOffsets(from.keySet()));
    ends.entrySet().removeIf(end -> end.getValue() <= requireNonNull(from.get(end.getKey())));
    return ends;
  }

  /** Reads each partition until its end or a batch stops it. Returns those that took too long. */
  private static Set<Partition> until(
      LogReader reader,
      Map<Partition, Long> from,
      Map<Partition, Long> ends,
      Duration patience,
      Predicate<Fetched> stops) {
    Map<Partition, Long> left = new HashMap<>(from);
    left.keySet().retainAll(ends.keySet());
    reader.start(Map.copyOf(left));
    try {
      for (long waits = 0; !left.isEmpty() && waits < patience.dividedBy(WAIT); waits++) {
        for (Fetched batch : reader.poll(WAIT)) {
          Partition partition = batch.partition();
          if (left.containsKey(partition)
              && (stops.test(batch) || batch.nextOffset() >= requireNonNull(ends.get(partition)))) {
            left.remove(partition);
            reader.stop(List.of(partition));
          }
          waits = -1;
        }
      }
      return left.keySet();
    } finally {
      reader.stop(left.keySet());
    }
  }
}
