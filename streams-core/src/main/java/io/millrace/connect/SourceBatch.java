package io.millrace.connect;

import org.jspecify.annotations.Nullable;

/** The batch that a read fills. Each record has its {@link Split.Position}. */
public interface SourceBatch<R> {
  /**
   * Adds a record, which the reader must not change afterwards.
   *
   * @param bytes its rough size, which bounds the read-ahead
   */
  void add(R record, int bytes, long number, long mark);

  /**
   * Adds a record that cannot even be taken apart, for the dead-letter topic.
   *
   * @param why holds nothing of its content
   */
  void addBad(String why, byte @Nullable [] original, long number, long mark);

  /**
   * Stores some kilobytes with the split's position, for {@link SplitReader#recall}. They replace
   * the last ones as soon as the batch is begun, so they may tell of records after that position.
   */
  default void remember(byte[] memo) {}

  /**
   * Stores some kilobytes under a number, or with null deletes them, as soon as the batch is begun.
   * A split may have any number of such pages, since they are kept on disk.
   */
  default void rememberPage(long number, byte @Nullable [] page) {}

  /**
   * Has {@link SplitReader#recallPage} called before the next read, with the first page whose
   * number is at least this. The split has not caught up until then.
   */
  default void askForPage(long from) {}

  /** Whether the read should return now. */
  boolean isFull();
}
