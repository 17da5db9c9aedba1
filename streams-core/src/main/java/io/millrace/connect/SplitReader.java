package io.millrace.connect;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one split. It is called by one thread at a time, never a worker's, and one batch ahead of
 * what is being processed. A call may block, but should time out: a task's splits take turns.
 *
 * @param <R> a raw record
 */
@FunctionalInterface
public interface SplitReader<R> extends Closeable {
  /** What follows a batch. */
  enum Next {
    /** More can be read at once. */
    MORE,
    /**
     * Nothing for now: the reader is asked again in some milliseconds. A timed trigger, an {@code
     * availableNow} run and the loading of a table each read up to this.
     */
    CAUGHT_UP,
    /**
     * The same, but records are being held back for a limited time, as those of a file that may not
     * be whole. An {@code availableNow} run and the loading of a table wait for them.
     */
    PENDING,
    /**
     * The split's version is no longer the listed one. It is closed, and goes on as next listed.
     */
    CHANGED,
    /** Nothing, ever. The split is not opened again. */
    END
  }

  /** Takes what an earlier reader gave to {@link SourceBatch#remember}, before the first read. */
  default void recall(byte[] memo) throws IOException {}

  /** Takes the answer to {@link SourceBatch#askForPage}, which is null if there is no such page. */
  default void recallPage(byte @Nullable [] page) throws IOException {}

  /** Adds records until the batch is full or none is at hand. If it throws, none of them counts. */
  Next read(SourceBatch<R> batch) throws IOException;

  @Override
  default void close() throws IOException {}
}
