package io.millrace.sql.internal.lower;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.process.Change;
import io.millrace.sql.internal.lower.Staging.Failed;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A join's conditions other than its keys. A pair on which they fail is a dead letter, and no
 * match, also when it is retracted.
 *
 * <p>A stateful operator cannot write a dead letter. So a failure travels among its results as a
 * row that holds a {@link Failed} alone, until {@link #recover} takes it out.
 */
record PairTest(Evaluation evaluation) {
  /** For the rows that are retracted, whose failures were reported when they came. */
  static final Consumer<Object[]> UNREPORTED = failure -> {};

  boolean passes(Object[] left, Object[] right, Consumer<Object[]> failures) {
    Object result = evaluation.attempt(left, right, null);
    if (result instanceof Failed failed) {
      failures.accept(new Object[] {failed});
    }
    return result instanceof Object[];
  }

  /** The same for a stateless operator, where a failure may throw. */
  boolean passes(Object[] left, Object[] right) {
    return evaluation.row(left, right, null) != null;
  }

  /** A failure that leaves a row in its place, for an operator that has one result. */
  static Object[] with(Object[] failure, Object @Nullable [] instead) {
    return new Object[] {new Failed(((Failed) failure[0]).why(), instead)};
  }

  /** As {@link Expansions#paired}, with each new failure as a change of its own. */
  static List<Change<Object[]>> paired(List<Object[]> before, List<Object[]> after) {
    return Stream.concat(
            Expansions.paired(withoutFailures(before), withoutFailures(after)).stream(),
            after.stream()
                .filter(row -> failureIn(row) != null)
                .map(row -> new Change<Object[]>(null, row)))
        .toList();
  }

  private static List<Object[]> withoutFailures(List<Object[]> rows) {
    return rows.stream().filter(row -> failureIn(row) == null).toList();
  }

  static EventStream<Object, Object[]> recover(
      @Nullable PairTest test, EventStream<Object, Object[]> rows) {
    if (test == null) {
      return rows;
    }
    rows.peek((key, row) -> report(row));
    return rows.mapValues(row -> instead(row));
  }

  static EventStream<Object, Change<Object[]>> recoverChanges(
      @Nullable PairTest test, EventStream<Object, Change<Object[]>> changes) {
    if (test == null) {
      return changes;
    }
    changes.peek((key, change) -> report(change == null ? null : change.after()));
    return changes.filter((key, change) -> change != null && failureIn(change.after()) == null);
  }

  @SuppressWarnings("NullAway") // A mapper's null is a tombstone, which stands for no row.
  static Table<Object, Object[]> recoverTable(
      @Nullable PairTest test, Table<Object, Object[]> rows) {
    if (test == null) {
      return rows;
    }
    rows.toStream().peek((key, row) -> report(row));
    return rows.mapValues(row -> instead(row));
  }

  private static void report(Object @Nullable [] row) {
    Failed failed = failureIn(row);
    if (failed != null) {
      throw failed.why();
    }
  }

  private static Object @Nullable [] instead(Object[] row) {
    Failed failed = failureIn(row);
    return failed == null ? row : (Object[]) failed.instead();
  }

  private static @Nullable Failed failureIn(Object @Nullable [] row) {
    return row != null && row.length == 1 && row[0] instanceof Failed failed ? failed : null;
  }
}
