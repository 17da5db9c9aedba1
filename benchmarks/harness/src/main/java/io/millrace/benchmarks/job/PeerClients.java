package io.millrace.benchmarks.job;

import java.util.Map;

/** The Kafka client settings that Flink and Spark are tuned with. */
public final class PeerClients {
  private PeerClients() {}

  /** Large fetches, of committed records. */
  public static Map<String, String> consumer() {
    return Map.of(
        "isolation.level", "read_committed",
        "max.poll.records", "8000",
        "fetch.max.wait.ms", "50",
        "receive.buffer.bytes", "-1");
  }

  /** Large lz4 batches. Both engines flush when they commit, so lingering delays nothing. */
  public static Map<String, String> producer() {
    return Map.of(
        "compression.type", "lz4",
        "batch.size", Integer.toString(256 << 10),
        "linger.ms", "100",
        "buffer.memory", Integer.toString(64 << 20),
        "send.buffer.bytes", "-1",
        "retry.backoff.ms", "1");
  }
}
