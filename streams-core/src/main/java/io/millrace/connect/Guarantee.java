package io.millrace.connect;

import java.util.Locale;

/** How often a connector delivers each record, whatever fails. */
public enum Guarantee {
  EXACTLY_ONCE,
  /** After a failure, some records are delivered again. */
  AT_LEAST_ONCE,
  /** A failure or a rebalance loses the records that were not yet committed. */
  AT_MOST_ONCE;

  /** As {@code describe()} shows it, such as "exactly once". */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
