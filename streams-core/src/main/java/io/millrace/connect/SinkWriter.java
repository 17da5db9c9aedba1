package io.millrace.connect;

import java.io.Closeable;
import java.io.IOException;

/**
 * Drains one partition of a sink's output. It is called by one thread at a time, never a worker's,
 * and may block: {@link #write} for each batch at hand, then {@link #prepare} if that {@link
 * #isDue}, then {@link #publish}. After any failure, a new writer gets all that was not prepared.
 *
 * <p>A writer that has lost its partition may run on for a while, beside its successor. There are
 * two ways to be exactly once in spite of that.
 *
 * <ul>
 *   <li><b>Store the offset.</b> In one transaction of the destination, write the rows and move a
 *       stored offset from the first batch's {@code from} to the last one's {@code to}; fail as
 *       retriable if it stood elsewhere. Commit in {@code prepare}, and give it in {@link
 *       #storedPosition}. Keep it by stream id and partition.
 *   <li><b>Publish after the commit.</b> Write where nobody looks, under names that no other writer
 *       uses, and list them in the receipt. The engine commits the receipt in its fenced
 *       transaction, so only one writer's copy of an offset is ever published. What was begun below
 *       the offset that a published receipt reaches, and is still hidden, can be deleted; anything
 *       else may be a successor's.
 * </ul>
 */
@FunctionalInterface
public interface SinkWriter<K, V> extends Closeable {
  /**
   * The offset that the destination itself records, asked once before the first batch. Batches
   * start from this or from the context's position, whichever is higher.
   */
  default long storedPosition() throws IOException {
    return 0;
  }

  void write(SinkBatch<K, V> batch) throws IOException;

  /**
   * Whether to prepare now, asked after writing and then ten times a second until it is. A file
   * sink says no until its files are large or old enough. The engine does not ask when the
   * application closes, finishes or drains.
   */
  default boolean isDue() {
    return true;
  }

  /**
   * Makes all that has been written durable, after which the engine may purge it. More may be
   * written before the receipt is published, but nothing is prepared.
   *
   * @return a receipt for {@link #publish}, of up to 1 MiB; empty if there is nothing left to do
   */
  default byte[] prepare() throws IOException {
    return new byte[0];
  }

  /**
   * Makes visible what a committed receipt lists. After a failure a later writer gets the same
   * receipt before its first batch, perhaps on another machine or while the first is still at it,
   * so doing it twice must do no harm. In the complete mode, the first writer after a restart gets
   * the last receipt even if it has been published.
   */
  default void publish(byte[] receipt) throws IOException {}

  /** Discards what has not been prepared, and leaves alone what has. */
  @Override
  default void close() throws IOException {}
}
