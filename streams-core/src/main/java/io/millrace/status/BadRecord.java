package io.millrace.status;

/** Why a record went to the dead-letter topic. Its {@code millrace.reason} header has the name. */
public enum BadRecord {
  UNDECODABLE,
  /** It has no event time, or one that is over an hour ahead of the clock. */
  BAD_TIMESTAMP,
  NULL_KEY,
  LATE,
  /** User code threw {@link BadRecordException}, or failed and the configuration says to go on. */
  FAILED,
  /** No record: a split of a source connector has changed or gone, and part of it is not read. */
  UNREAD,
  /** A {@link Skip} names it. */
  SKIPPED,
  /** A table's row that could not be used, and that a later record of its key has replaced. */
  REPLACED
}
