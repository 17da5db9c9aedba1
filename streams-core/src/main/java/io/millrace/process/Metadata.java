package io.millrace.process;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What is known of a record besides its key and value.
 *
 * @param eventTime its event time; the Kafka timestamp if its source declares none
 * @param origin where it was read; empty for the result of many records, such as an aggregate
 */
public record Metadata(Instant eventTime, List<Header> headers, Optional<Origin> origin) {
  /**
   * A record's place in Kafka, and its Kafka timestamp. For a connector's record: its source's name
   * and its split as {@code name:split}, 0, its line or row, and the time of reading.
   */
  public record Origin(String topic, int partition, long offset, Instant timestamp) {}

  /** A function of a record and its metadata. */
  @FunctionalInterface
  public interface Mapper<K, V, R> {
    R apply(K key, V value, Metadata metadata);
  }

  /** The last header of that name. */
  public Optional<Header> header(String name) {
    return headers.stream()
        .filter(header -> header.name().equals(name))
        .reduce((earlier, later) -> later);
  }
}
