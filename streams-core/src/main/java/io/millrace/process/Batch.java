package io.millrace.process;

import java.time.Instant;
import java.util.List;

/**
 * All records of one batch, from every instance.
 *
 * @param id the batch's start divided by the interval, so one more than that of the batch before. A
 *     batch that is replayed has the same id and the same records.
 * @param end what Spark calls the batch's time
 */
public record Batch<K, V>(long id, Instant end, List<KeyValue<K, V>> records) {}
