package io.millrace.internal.kafka;

import io.millrace.config.Config;
import io.millrace.internal.log.Log;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * What one reader may hold, in bytes. Input passes four places, and each gets a quarter of the
 * reader's share: fetch responses, what paused partitions keep of them, one poll's unpacked
 * records, and what has been read ahead.
 *
 * @param brokers each may have a response in the consumer at once
 * @param settings the user's own for the consumer, which come first
 */
record ReadLimits(long shareBytes, int brokers, Map<String, Object> settings) {
  /** Less would only crawl, since one Kafka batch may take a quarter of it. */
  private static final long MIN_SHARE_BYTES = 4 << 20;

  private static final long MIN_FETCH_BYTES = 64 << 10;

  /** Enough to carry either thread over the other's turn off the processor. */
  private static final long MAX_READY_BYTES = 4 << 20;

  /** More would only leave the processor's caches. */
  private static final long MAX_POLL_BYTES = 32 << 20;

  static ReadLimits of(Config config, int brokers) {
    return new ReadLimits(
        Math.max(MIN_SHARE_BYTES, config.memoryBudgetBytes() / 3 / config.workers()),
        Math.max(1, brokers),
        config.consumerSettings());
  }

  /** One response, as it is compressed. A broker sends its first batch whole, whatever the size. */
  int fetchBytes() {
    long each = Math.max(MIN_FETCH_BYTES, shareBytes / 4 / brokers);
    return setting(
        ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
        (int) Math.min(ClientDefaults.MAX_FETCH_BYTES, each));
  }

  /** One partition's part of a response. */
  int partitionFetchBytes() {
    return setting(
        ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
        ConsumerConfig.DEFAULT_MAX_PARTITION_FETCH_BYTES);
  }

  long pausedBytes() {
    return shareBytes / 4;
  }

  /** One poll of the consumer, apart from its largest key or value. */
  long pollBytes() {
    return Math.min(MAX_POLL_BYTES, shareBytes / 4);
  }

  int pollRecords() {
    return setting(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, ClientDefaults.MAX_POLL_RECORDS);
  }

  /** What is read ahead for partitions that are not paused. */
  long readyBytes() {
    return Math.min(MAX_READY_BYTES, shareBytes / 16);
  }

  /** The same, with what paused partitions hold. */
  long aheadBytes() {
    return 4 * readyBytes();
  }

  /** A record's key, its value, or its headers. All that a writer takes is within it. */
  int recordBytes() {
    return Math.max(Log.MAX_BATCH_BYTES, partitionFetchBytes());
  }

  private int setting(String name, int otherwise) {
    Object given = settings.get(name);
    return given == null ? otherwise : (int) ConfigDef.parseType(name, given, ConfigDef.Type.INT);
  }
}
