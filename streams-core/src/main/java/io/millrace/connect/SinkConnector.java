package io.millrace.connect;

import io.millrace.state.Codec;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Optional;

/**
 * A sink other than Kafka. Pass it to {@link Sink#into}. All tasks share it, so it must be
 * thread-safe.
 *
 * <p>Each task commits its output to a partition of an internal topic, and a {@link SinkWriter}
 * drains that off the worker's thread. A writer sees only committed records, and the same offset
 * always holds the same ones. While it is slow or failing, the inputs wait.
 */
public interface SinkConnector<K, V> {
  /**
   * What a writer is opened for.
   *
   * @param sink the sink's name
   * @param partition the part of the output that this writer drains
   * @param streamId names the run of offsets, in letters, digits, '-' and '_'. After a reset or a
   *     resize, or if the topic is created again, it is another, and offsets start again at 0.
   * @param position all before this offset is known to have been prepared: the end of some batch
   * @param complete whether the output mode is {@code COMPLETE}, so that a task's records in a
   *     commit replace all its earlier ones
   * @param clock the engine's, which a test driver controls
   */
  record Context(
      String applicationId,
      String sink,
      int partition,
      String streamId,
      long position,
      boolean complete,
      InstantSource clock) {}

  /** Where it writes, for {@code describe()}. No secret belongs in it. */
  String description();

  Guarantee guarantee();

  /** Opens a writer, off the worker's thread. Every partition opens one, even with no output. */
  SinkWriter<K, V> open(Context context) throws IOException;

  /** If not, keys arrive as null, and the stream needs no key codec. */
  default boolean needsKeys() {
    return true;
  }

  /**
   * Whether it keeps a row for each key, and so wants the null values of a source that is read as a
   * stream. A table's deletes do not depend on it.
   */
  default boolean takesSourceDeletes() {
    return false;
  }

  /** Whether it can write a table's deletes. If not, each becomes a dead letter. */
  default boolean writesDeletes() {
    return true;
  }

  /** The codec for values on their way through the internal topic, if not the stream's own. */
  default Optional<Codec<V>> valueCodec() {
    return Optional.empty();
  }

  /** Whether one writer, that of partition 0, takes the output of all tasks. */
  default boolean hasOneWriter() {
    return false;
  }
}
