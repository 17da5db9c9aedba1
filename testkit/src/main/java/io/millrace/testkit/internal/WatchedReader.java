package io.millrace.testkit.internal;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A reader that remembers how far it has read. The test's thread owns it. */
final class WatchedReader implements LogReader {
  private final LogReader reader;
  private final Map<Partition, Long> positions = new HashMap<>();
  private final Set<Partition> paused = new HashSet<>();

  WatchedReader(LogReader reader) {
    this.reader = reader;
  }

  /** The next offset of each partition that is being read and is not paused. */
  Stream<Map.Entry<Partition, Long>> positions() {
    return positions.entrySet().stream().filter(entry -> !paused.contains(entry.getKey()));
  }

  @Override
  public void start(Map<Partition, Long> offsets) {
    reader.start(offsets);
    positions.putAll(offsets);
    paused.removeAll(offsets.keySet());
  }

  @Override
  public void stop(Collection<Partition> partitions) {
    reader.stop(partitions);
    partitions.forEach(positions::remove);
  }

  @Override
  public void setPaused(Partition partition, boolean pause) {
    reader.setPaused(partition, pause);
    if (pause) {
      paused.add(partition);
    } else {
      paused.remove(partition);
    }
  }

  @Override
  public List<Fetched> poll(Duration wait) {
    List<Fetched> fetched = reader.poll(wait);
    fetched.forEach(batch -> positions.put(batch.partition(), batch.nextOffset()));
    return fetched;
  }

  @Override
  public long lag(Partition partition) {
    return reader.lag(partition);
  }

  @Override
  public void close() {
    positions.clear();
    reader.close();
  }
}
