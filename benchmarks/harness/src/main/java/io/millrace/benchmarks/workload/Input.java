package io.millrace.benchmarks.workload;

import io.millrace.examples.cli.Feed;
import java.util.List;

/** Records to load before a run. Workloads with equal inputs share one loaded copy. */
public interface Input {
  /** How many partitions every topic has. */
  int PARTITIONS = 4;

  /** The topics that it fills. */
  List<String> topics();

  /** How many records count toward records per second. */
  long records();

  /** Sends the records, and then a closing record to each partition. */
  void send(Feed feed);
}
