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

  /**
   * The rows in an output mode. {@code UPDATE} is {@link #toStream()}, and {@code APPEND} is a
   * mistake, since a row is never final. {@code COMPLETE} keeps a copy of the rows, from when it is
   * first deployed, under the name of the table's operator followed by {@code -complete}.
   */
  public EventStream<K, V> toStream(OutputMode mode) {
    return new EventStream<>(TimeOperators.rows(flow, mode));
  }

  /** Writes the rows as they change, with a tombstone for a delete. */
  public void to(Sink<K, V> sink) {
    flow.to(sink);
  }
}
