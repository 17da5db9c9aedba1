package io.millrace.internal.upgrade;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.wire.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads partitions up to where they end now, outside any task. */
public final class LogScan {
  private static final Duration WAIT = Duration.ofMillis(250);

  private LogScan() {}

  /** Passes on every committed record from an offset on. */
  public static void all(
      Log log, LogReader reader, Partition partition, long from, Consumer<LogRecord> action) {
    // An open transaction holds a reader up until it times out.
    boolean finished =
        until(
            log,
            reader,
            Map.of(partition, from),
            Duration.ofMinutes(2),
            record -> {
              action.accept(record);
              return false;
            });
    if (!finished) {
      throw LogException.retriable("Timed out reading " + partition, null);
    }
  }

  /** The names of those of the operators whose exchanges may hold records that are unprocessed. */
  public static List<String> undrained(Log log, Topics topics, List<String> operators) {
    return operators.stream()
        .filter(name -> !isDrained(log, topics.applicationId(), topics.exchange(name)))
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
    // Markers and aborted records may lie between a committed offset and the end.
    try (LogReader reader = log.reader("drain-check-" + UUID.randomUUID())) {
      return until(log, reader, from, WAIT.multipliedBy(4), record -> true);
    }
  }

  public static List<Partition> partitions(TopicInfo topic) {
    return IntStream.range(0, topic.partitions())
        .mapToObj(number -> new Partition(topic.name(), number))
        .toList();
  }

  /** Says whether it reached every end, before a record stopped it and without too long a wait. */
  private static boolean until(
      Log log,
      LogReader reader,
      Map<Partition, Long> from,
      Duration patience,
      Predicate<LogRecord> stops) {
    Map<Partition, Long> ends = new HashMap<>(log.endOffsets(from.keySet()));
    ends.entrySet().removeIf(end -> end.getValue() <= requireNonNull(from.get(end.getKey())));
    if (ends.isEmpty()) {
      return true;
    }
    reader.start(from);
    try {
      for (long waits = 0; !ends.isEmpty() && waits < patience.dividedBy(WAIT); waits++) {
        for (Fetched batch : reader.poll(WAIT)) {
          if (batch.records().stream().anyMatch(stops)) {
            return false;
          }
          ends.computeIfPresent(
              batch.partition(), (partition, end) -> batch.nextOffset() >= end ? null : end);
          waits = -1;
        }
      }
      return ends.isEmpty();
    } finally {
      reader.stop(from.keySet());
    }
  }
}
