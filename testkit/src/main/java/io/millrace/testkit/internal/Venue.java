package io.millrace.testkit.internal;

import io.millrace.config.Config;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.process.Header;
import io.millrace.state.internal.backend.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Where a driver's topics and local state are: in memory, or on a real broker and a real disk. */
public interface Venue extends AutoCloseable {
  /** A connection for one instance. */
  Log connect(Config config);

  /** The local state of that name, as it was left. */
  Storage storage(String name, Config config);

  void createTopic(TopicSpec topic);

  void addPartitions(String topic, int more);

  /** The number of partitions; zero if there is no such topic. */
  int partitions(String topic);

  /** Appends a record. The partition may be {@link RecordBuffer#BY_KEY}. */
  void produce(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers);

  /** All committed records from an offset on. */
  Fetched read(Partition partition, long fromOffset);

  /** Frees the heap that records before the offset take. A real broker has them on disk. */
  default void purge(Partition partition, long beforeOffset) {}

  /** Frees the heap that superseded records take. A real broker compacts by itself. */
  default void compact() {}

  /** Whether nothing is on its way to any worker, so that idle workers will stay so. */
  boolean isStill();

  /** How long a worker with nothing to do should wait for the cluster. */
  Duration patience();

  /** Makes a connection fail at some point of its next commit, where that can be arranged. */
  void doom(Log connection, Random random);

  /** Makes a connection fail from now on, where that can be arranged. */
  void cut(Log connection);

  @Override
  void close();
}
