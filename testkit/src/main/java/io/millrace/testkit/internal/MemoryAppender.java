package io.millrace.testkit.internal;

import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.RecordBuffer;
import org.jspecify.annotations.Nullable;

/** An appender whose records reach the log as they are sent. The cluster's thread owns it. */
final class MemoryAppender implements LogAppender {
  private final MemoryCluster cluster;
  private final MemoryLog connection;
  private @Nullable LogException failure;

  MemoryAppender(MemoryCluster cluster, MemoryLog connection) {
    this.cluster = cluster;
    this.connection = connection;
  }

  @Override
  public void send(RecordBuffer records) {
    flush();
    try {
      records.forEach(
          (timestamp, key, value, headers) ->
              cluster.produce(
                  records.topic(), records.partition(), timestamp, key, value, headers));
    } catch (LogException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public void flush() {
    connection.check();
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void close() {}
}
