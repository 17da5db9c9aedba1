package io.millrace.testkit.internal;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A reader that never waits. The cluster's thread owns it. */
final class MemoryReader implements LogReader {
  /** A poll ends with the record that passes this. */
  private static final long POLL_BYTES = 2 << 20;

  private static final class Cursor {
    final Partition partition;
    long position;
    boolean paused;
    long heardLastStable = -1;

    Cursor(Partition partition) {
      this.partition = partition;
    }
  }

  private final MemoryCluster cluster;
  private final MemoryLog connection;
  private final Map<Partition, Cursor> cursors = new HashMap<>();

  /** The order in which the next poll serves them. */
  private final List<Cursor> turns = new ArrayList<>();

  MemoryReader(MemoryCluster cluster, MemoryLog connection) {
    this.cluster = cluster;
    this.connection = connection;
  }

  @Override
  public void start(Map<Partition, Long> offsets) {
    // Sorted, because the order of a Map.of differs from one JVM to the next.
    var sorted =
        new TreeMap<Partition, Long>(
            Comparator.comparing(Partition::topic).thenComparingInt(Partition::number));
    sorted.putAll(offsets);
    sorted.forEach(
        (partition, offset) -> {
          Cursor cursor = cursors.get(partition);
          if (cursor == null) {
            cursor = new Cursor(partition);
            cursors.put(partition, cursor);
            turns.add(cursor);
          }
          cursor.position = offset;
          cursor.paused = false;
        });
  }

  @Override
  public void stop(Collection<Partition> partitions) {
    partitions.forEach(cursors::remove);
    turns.removeIf(cursor -> !cursors.containsKey(cursor.partition));
  }

  @Override
  public void setPaused(Partition partition, boolean paused) {
    Cursor cursor = cursors.get(partition);
    if (cursor != null) {
      cursor.paused = paused;
    }
  }

  @Override
  public List<Fetched> poll(Duration wait) {
    connection.check();
    Random order = cluster.pollOrder();
    if (order != null) {
      Collections.shuffle(turns, order);
    }
    List<Fetched> fetched = new ArrayList<>();
    int room = cluster.pollSize();
    long roomBytes = POLL_BYTES;
    int served = 0;
    while (room > 0 && roomBytes > 0 && served < turns.size()) {
      Fetched batch = fetch(turns.get(served++), room, roomBytes);
      if (batch != null) {
        fetched.add(batch);
        room -= batch.size();
        roomBytes -= batch.heapBytes();
      }
    }
    Collections.rotate(turns, -served);
    return fetched;
  }

  private @Nullable Fetched fetch(Cursor cursor, int room, long roomBytes) {
    MemoryPartition log = cluster.find(cursor.partition);
    if (log == null) {
      return null;
    }
    // A paused partition is not fetched, so its lag is heard once and then goes stale.
    if (!cursor.paused || cursor.heardLastStable < 0) {
      cursor.heardLastStable = log.lastStable();
    }
    if (cursor.paused || log.heldBack) {
      return null;
    }
    if (cursor.position < log.start() || cursor.position > log.end()) {
      throw LogException.offsetGone(
          "Could not read %s at offset %d: the log does not hold that offset, only %d to %d."
              .formatted(cursor.partition, cursor.position, log.start(), log.end()),
          null);
    }
    if (cursor.position >= cursor.heardLastStable) {
      return null;
    }
    Fetched batch = log.read(cursor.position, room, roomBytes);
    cursor.position = batch.nextOffset();
    return batch;
  }

  @Override
  public long lag(Partition partition) {
    Cursor cursor = cursors.get(partition);
    return cursor == null ? -1 : Math.max(-1, cursor.heardLastStable - cursor.position);
  }

  @Override
  public void close() {
    cursors.clear();
    turns.clear();
  }
}
