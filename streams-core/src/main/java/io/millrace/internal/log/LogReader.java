package io.millrace.internal.log;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Reads committed records from chosen partitions, outside any group. One thread owns it. */
public interface LogReader extends AutoCloseable {
  /** Starts to read each partition at its offset, unpaused, also if it was being read already. */
  void start(Map<Partition, Long> offsets);

  /** Stops reading those of the partitions that are being read. */
  void stop(Collection<Partition> partitions);

  /** Does nothing to a partition that is not being read. */
  void setPaused(Partition partition, boolean paused);

  /**
   * Reads at most one batch from each partition, waiting at most {@code wait} for anything to come.
   * Together they are bounded in bytes, however well the records were compressed. No unpaused
   * partition starves. A position that the log does not hold is a fatal failure that names the
   * partition.
   */
  List<Fetched> poll(Duration wait);

  /**
   * Offsets between the position and the last stable offset, as last heard; -1 if not known yet.
   */
  long lag(Partition partition);

  @Override
  void close();
}
