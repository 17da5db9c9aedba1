package io.millrace.internal.kafka;

import java.util.Map;

/** Where each client's defaults differ from Kafka's. A user's setting overrides them. */
final class ClientDefaults {
  private static final int CALL_TIMEOUT_MS = (int) Clients.CALL_TIMEOUT.toMillis();
  private static final int SIZED_BY_SYSTEM = -1;

  // A reader lowers these two to keep within its limits.
  static final int MAX_FETCH_BYTES = 8 << 20;
  static final int MAX_POLL_RECORDS = 8000;

  static final Map<String, Object> ADMIN = Map.of("retry.backoff.ms", 10);

  static final Map<String, Object> READER =
      Map.of(
          // A partition that was just started or resumed waits for the fetch in flight.
          "fetch.max.wait.ms", 50,
          "fetch.max.bytes", MAX_FETCH_BYTES,
          "max.poll.records", MAX_POLL_RECORDS,
          "receive.buffer.bytes", SIZED_BY_SYSTEM,
          "retry.backoff.ms", 10);

  /** Over those of any reader. Closing waits for the fetch in flight, and then for one more. */
  static final Map<String, Object> BRIEF_READER = Map.of("fetch.max.wait.ms", 2);

  static final Map<String, Object> OFFSET_READER =
      Map.of(
          "retry.backoff.ms", 5,
          // Short, because its worker's other tasks stand still meanwhile.
          "default.api.timeout.ms", 5000);

  static final Map<String, Object> MEMBER =
      Map.of(
          // The shortest session that brokers allow by default.
          "session.timeout.ms", 6000,
          // A member hears of a rebalance from a heartbeat.
          "heartbeat.interval.ms", 300,
          "retry.backoff.ms", 50);

  static final Map<String, Object> PRODUCER =
      Map.of(
          "compression.type",
          "lz4",
          "batch.size",
          256 << 10,
          // Every transaction ends in a flush, so lingering fills batches and delays nothing.
          "linger.ms",
          100,
          "buffer.memory",
          64L << 20,
          "send.buffer.bytes",
          SIZED_BY_SYSTEM,
          // A transaction that starts before the last one's markers are written sleeps this long.
          "retry.backoff.ms",
          1,
          "max.block.ms",
          CALL_TIMEOUT_MS,
          "transaction.timeout.ms",
          CALL_TIMEOUT_MS);

  /** Over those of any producer. */
  static final Map<String, Object> PROMPT_PRODUCER =
      Map.of(
          "linger.ms", 0,
          // Most batches hold a record or two, and would each pay for a compressor's buffers.
          "compression.type", "none",
          "retry.backoff.ms", 10);

  private ClientDefaults() {}
}
