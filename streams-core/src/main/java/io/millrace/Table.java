package io.millrace;

import io.millrace.connect.Sink;

/**
 * The latest value of each key, as it changes. An aggregate emits each changed row once per commit,
 * so how many updates come before a row's final value varies; that value does not.
 */
public final class Table<K, V> {
  final Flow<K, V> flow;

  Table(Flow<K, V> flow) {
    this.flow = flow;
  }

  /** The rows as they change, with a null value for a delete. */
  public EventStream<K, V> toStream() {
    return new EventStream<>(flow);
  }

  /** Writes the rows as they change, with a tombstone for a delete. */
  public void to(Sink<K, V> sink) {
    flow.to(sink);
  }
}
