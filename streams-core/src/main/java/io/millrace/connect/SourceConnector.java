package io.millrace.connect;

import io.millrace.state.Codec;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source other than Kafka: a list of splits, each of which yields raw records. Pass it to {@link
 * Source#from}. All tasks share it, so it must be thread-safe.
 *
 * <p>The engine hashes splits to tasks, and commits each split's position with the output and state
 * that came of it. A source whose readers can go on from a position is therefore exactly once.
 * Event time, dead letters and retries ({@link ConnectorException}) are the engine's too.
 *
 * @param <R> a raw record, in whatever form is cheapest: a line, or a row with its header. It may
 *     be the value itself.
 */
public interface SourceConnector<R, K, V> {
  /** What it reads, for {@code describe()}. No secret belongs in it. */
  String description();

  Guarantee guarantee();

  /**
   * Whether the splits are listed once and all end. Their end closes every window, and an
   * application with only such sources then stops.
   */
  boolean isBounded();

  /** How often to list again, for an unbounded source whose splits appear over time. */
  default Optional<Duration> listingInterval() {
    return Optional.empty();
  }

  /**
   * All the splits that exist now, read or not, in the order in which to read them. It is called
   * off the worker's thread. A finished split is remembered while it is listed and for a day after,
   * so the record is no larger than the list. One that goes when partly read is a dead letter.
   */
  List<Split> splits() throws IOException;

  /**
   * Whether a split with a new version has only had records added, so that it can be read on from
   * its position. It is called on the worker, once for each change. If that cannot be told now,
   * throw a retriable {@link ConnectorException}: false gives the split up for good. It is also
   * asked of a split that has the {@link Split#identity} of one with another id.
   */
  default boolean hasOnlyGrown(Split split, String earlierVersion) {
    return false;
  }

  /**
   * How long a split must have been unchanged, or gone, before a table believes that it has lost
   * rows. Until then it may be in the middle of being written again.
   */
  default Duration patience() {
    return Duration.ZERO;
  }

  /**
   * Opens a reader for the records after a position, off the worker's thread.
   *
   * @param clock the engine's, which a test driver controls
   */
  SplitReader<R> open(Split split, Split.Position after, InstantSource clock) throws IOException;

  /** For state and sinks that need the keys' bytes. Reading encodes nothing. */
  Codec<K> keyCodec();

  /** The same for values. */
  Codec<V> valueCodec();

  /** A record's key, if it has one. Like {@link #value}, it is called on the worker. */
  default @Nullable K key(R record) {
    return null;
  }

  /**
   * Decodes a record. Null deletes a table's row, and is skipped in a stream. If it throws, the
   * record is a dead letter with its split and number, and a {@code CodecException}'s message.
   */
  @Nullable V value(R record);

  /** The record as it was written, for its dead letter; null if it has no such form. */
  default byte @Nullable [] original(R record) {
    return null;
  }
}
