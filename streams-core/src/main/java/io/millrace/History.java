package io.millrace;

/**
 * How to get every version of a table's rows, each with the time from which it holds. A table's own
 * changes skip versions, so an as-of join cannot use those. Adds to the graph only when asked.
 */
@FunctionalInterface
interface History<K, V> {
  /** The versions, for the join of this name and label. */
  Flow<K, V> versions(String join, String label);

  /** For a table whose versions depend on when commits fall. Asking for them is a mistake. */
  static <K, V> History<K, V> unknown(Flow<K, V> changes) {
    return (join, label) -> {
      changes
          .graph()
          .mistake(
              label
                  + " needs every past version of its table, which a joined or regrouped table does not keep. Join as of each of the tables that it is made from, or use joinLatest");
      return changes;
    };
  }
}
