package io.millrace.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Partition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/** What {@link ReadAhead} has read and not yet handed out. That object's lock guards it. */
final class Unread {
  private static final class Lane {
    final Queue<Fetched> held = new ArrayDeque<>();
    long bytes;
    long records;
    long unfetched = -1;
    boolean paused;
  }

  private final Map<Partition, Lane> lanes = new LinkedHashMap<>();
  private final ReadLimits limits;

  Unread(ReadLimits limits) {
    this.limits = limits;
  }

  void add(Partition partition) {
    lanes.put(partition, new Lane());
  }

  void remove(Partition partition) {
    lanes.remove(partition);
  }

  Set<Partition> partitions() {
    return lanes.keySet();
  }

  /** Says whether the partition is being read. */
  boolean setPaused(Partition partition, boolean paused) {
    Lane lane = lanes.get(partition);
    if (lane != null) {
      lane.paused = paused;
    }
    return lane != null;
  }

  /** Takes what a poll gave, and each partition's lag after it. */
  void hold(List<Fetched> fetched, Map<Partition, Long> unfetched) {
    for (Fetched batch : fetched) {
      Lane lane = requireNonNull(lanes.get(batch.partition()));
      lane.held.add(batch);
      lane.bytes += batch.heapBytes();
      lane.records += batch.size();
    }
    unfetched.forEach((partition, lag) -> requireNonNull(lanes.get(partition)).unfetched = lag);
  }

  boolean hasReady() {
    for (Lane lane : lanes.values()) {
      if (!lane.paused && !lane.held.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** The first batch of each partition that is not paused. */
  List<Fetched> takeReady() {
    List<Fetched> ready = new ArrayList<>();
    for (Lane lane : lanes.values()) {
      Fetched first = lane.paused ? null : lane.held.poll();
      if (first != null) {
        lane.bytes -= first.heapBytes();
        lane.records -= first.size();
        ready.add(first);
      }
    }
    return ready;
  }

  void putLags(Map<Partition, Long> lags) {
    lanes.forEach(
        (partition, lane) ->
            lags.put(
                partition,
                lane.held.isEmpty()
                    ? lane.unfetched
                    : Math.max(0, lane.unfetched) + Math.max(1, lane.records)));
  }

  /** How many offsets the partitions that are not paused are known to have left. */
  long unfetched() {
    long offsets = 0;
    for (Lane lane : lanes.values()) {
      offsets += lane.paused ? 0 : Math.max(0, lane.unfetched);
    }
    return offsets;
  }

  boolean isFull() {
    return holds(limits.readyBytes());
  }

  boolean isLow() {
    return !holds(limits.readyBytes() / 2);
  }

  private boolean holds(long readyBytes) {
    long ready = 0;
    long all = 0;
    for (Lane lane : lanes.values()) {
      ready += lane.paused ? 0 : lane.bytes;
      all += lane.bytes;
    }
    return ready >= readyBytes || all >= limits.aheadBytes();
  }
}
