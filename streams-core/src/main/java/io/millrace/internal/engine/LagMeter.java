package io.millrace.internal.engine;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Manifest;
import io.millrace.status.Lag;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Measures an application's lag at the brokers, so that the figure is true whatever its workers do.
 * It needs no consumer and reads no record. One thread owns it.
 */
public final class LagMeter {
  /** An age is sought between this and the epoch, by halving the ratio of its bounds. */
  private static final long LEAST_AGE_MILLIS = 250;

  /** That many halvings find it to within about 1%. */
  private static final int HALVINGS = 11;

  /** A search costs the brokers a dozen lookups, so its result serves for some measurements. */
  private static final int MEASUREMENTS_PER_SEARCH = 10;

  /**
   * A partition that the application reads.
   *
   * @param start where it begins while it has no offset, unless the log begins later
   */
  public record Watched(Lag.Kind kind, String name, Partition partition, long start) {}

  private final Log log;
  private final String group;
  private final int width;

  /** For each partition that is behind, when its first unread record was written. */
  private final Map<Partition, Long> writtenMillis = new HashMap<>();

  private Map<Partition, Long> lastEnds = Map.of();
  private long lastMillis;
  private int untilSearch;

  public LagMeter(Log log, String group, int width) {
    this.log = log;
    this.group = group;
    this.width = width;
  }

  /** The partitions of an application's exchanges and outboxes. */
  public static List<Watched> exchangesOf(Manifest manifest, String applicationId) {
    List<Watched> watched = new ArrayList<>();
    new TreeMap<>(manifest.operators())
        .forEach(
            (name, stored) -> {
              Lag.Kind kind = stored.isOutbox() ? Lag.Kind.SINK : Lag.Kind.EXCHANGE;
              String topic = manifest.topics(applicationId).exchange(name);
              for (int task = 0; stored.hasExchange() && task < manifest.width(); task++) {
                watched.add(new Watched(kind, name, new Partition(topic, task), 0));
              }
            });
    return watched;
  }

  public List<Lag> measure(List<Watched> watched, long nowMillis) {
    Map<Partition, Long> positions = positions(watched);
    Map<Partition, Long> ends = log.endOffsets(positions.keySet());

    // Busy input is always a little ahead, so only what was there the last time counts as behind.
    Map<Partition, Long> behind = new HashMap<>(positions);
    behind
        .entrySet()
        .removeIf(
            at ->
                at.getValue()
                    >= lastEnds.getOrDefault(at.getKey(), ends.getOrDefault(at.getKey(), 0L)));
    writtenMillis.keySet().retainAll(behind.keySet());
    if (--untilSearch <= 0 && !behind.isEmpty()) {
      searchWriteTimes(behind, nowMillis);
      untilSearch = MEASUREMENTS_PER_SEARCH;
    }
    behind.keySet().forEach(partition -> writtenMillis.putIfAbsent(partition, lastMillis));
    lastEnds = ends;
    lastMillis = nowMillis;

    List<Lag> lags = new ArrayList<>();
    for (Watched each : watched) {
      Partition partition = each.partition();
      lags.add(
          new Lag(
              each.kind(),
              each.name(),
              partition.topic(),
              partition.number(),
              partition.number() % width,
              requireNonNull(positions.get(partition)),
              ends.getOrDefault(partition, 0L),
              Duration.ofMillis(
                  Math.max(0, nowMillis - writtenMillis.getOrDefault(partition, nowMillis)))));
    }
    return List.copyOf(lags);
  }

  private Map<Partition, Long> positions(List<Watched> watched) {
    Map<Partition, Committed> committed = log.lastCommitted(group);
    Map<Partition, Long> positions = new HashMap<>();
    List<Partition> unread = new ArrayList<>();
    for (Watched each : watched) {
      Committed last = committed.get(each.partition());
      positions.put(each.partition(), last == null ? each.start() : last.offset());
      if (last == null) {
        unread.add(each.partition());
      }
    }
    log.startOffsets(unread)
        .forEach((partition, first) -> positions.merge(partition, first, Math::max));
    return positions;
  }

  /** Kafka finds the offset for a time, but not the time for an offset. */
  private void searchWriteTimes(Map<Partition, Long> positions, long nowMillis) {
    Map<Partition, Long> first = log.startOffsets(positions.keySet());
    Map<Partition, AgeBounds> ages = new HashMap<>();
    positions
        .keySet()
        .forEach(partition -> ages.put(partition, new AgeBounds(LEAST_AGE_MILLIS, nowMillis)));
    for (int i = 0; i < HALVINGS; i++) {
      Map<Partition, Long> times = new HashMap<>();
      ages.forEach((partition, age) -> times.put(partition, nowMillis - age.middle()));
      Map<Partition, Long> found = log.firstAtOrAfter(times);
      ages.replaceAll(
          (partition, age) ->
              found.getOrDefault(partition, Long.MAX_VALUE)
                      <= Math.max(
                          requireNonNull(positions.get(partition)),
                          first.getOrDefault(partition, 0L))
                  ? new AgeBounds(age.least(), age.middle())
                  : new AgeBounds(age.middle(), age.most()));
    }
    ages.forEach((partition, age) -> writtenMillis.put(partition, nowMillis - age.middle()));
  }

  private record AgeBounds(long least, long most) {
    long middle() {
      return Math.round(Math.sqrt((double) least * most));
    }
  }
}
