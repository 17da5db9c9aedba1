package io.millrace.internal.operator;

/** What the API, the planner and the check of an upgrade may need to know about an operator. */
public enum Trait {
  /** It reads write time, which otherwise is not worked out at all. */
  USES_CLOCK,

  /** Its results are its input's records, so its past is its input's too. */
  PASSES_RECORDS,

  /** It makes calls that answer later, and each result keeps its record's write time. */
  CALLS,

  /** It gives each key's records in the order of their event times. */
  ORDERS_BY_TIME,

  /** It stores nothing but an accumulator for each key, whose result is that key's row. */
  AGGREGATES,

  /** Its rows are windows. */
  WINDOWED,

  /** Its windows are emitted again when they change. */
  UPDATES_WINDOWS,
  /** It gives a table's changes as events. */
  GIVES_CHANGES,

  /** It emits in the complete output mode. */
  COMPLETE,

  /** It is {@link Expiring}, and its rows follow from no other table's. */
  CAN_EXPIRE,

  /** Its rows have been given a time to live. */
  EXPIRES,

  /** The manifest names its values' codec, but it keeps only where each key's update came from. */
  STORES_NO_VALUES
}
