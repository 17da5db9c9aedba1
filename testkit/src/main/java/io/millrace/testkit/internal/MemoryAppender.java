package io.millrace.testkit.internal;

import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.RecordBuffer;

/** An appender whose records reach the log as they are sent. The cluster's thread owns it. */
final class MemoryAppender implements LogAppender {
  private final MemoryCluster cluster;
  private final MemoryLog connection;

  MemoryAppender(MemoryCluster cluster, MemoryLog connection) {
    this.cluster = cluster;
    this.connection = connection;
  }

  @Override
  public void send(RecordBuffer records) {
    connection.check();
    records.forEach(
        (timestamp, key, value, headers) ->
            cluster.produce(records.topic(), records.partition(), timestamp, key, value, headers));
  }

  @Override
  public void flush() {
    connection.check();
  }

  @Override
  public void close() {}
}
