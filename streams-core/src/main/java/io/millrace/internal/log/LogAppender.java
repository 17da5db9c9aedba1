package io.millrace.internal.log;

/**
 * Writes outside transactions, without lingering. One thread sends while another may flush. After
 * one record has failed, every call fails.
 */
public interface LogAppender extends AutoCloseable {
  void send(RecordBuffer records);

  /** Waits until all that was sent before the call is stored. */
  void flush();

  /** Never fails. */
  @Override
  void close();
}
