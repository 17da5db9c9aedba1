package io.millrace.sql;

import java.util.List;
import java.util.stream.Stream;

/**
 * A frame's rows in groups, from {@link DataFrame#groupBy}. Each method gives a row for each group,
 * with its keys and then its aggregates.
 */
public final class GroupedFrame {
  private final Steps steps;
  private final List<Column> keys;

  GroupedFrame(Steps steps, List<Column> keys) {
    this.steps = steps;
    this.keys = keys;
  }

  public DataFrame agg(Column first, Column... more) {
    return steps.aggregate(keys, Stream.concat(Stream.of(first), Stream.of(more)).toList());
  }

  /** The number of rows, in a column called {@code count}. */
  public DataFrame count() {
    return agg(Functions.count("*").as("count"));
  }

  public DataFrame sum(String column) {
    return agg(Functions.sum(column));
  }

  public DataFrame avg(String column) {
    return agg(Functions.avg(column));
  }

  public DataFrame min(String column) {
    return agg(Functions.min(column));
  }

  public DataFrame max(String column) {
    return agg(Functions.max(column));
  }
}
