package io.millrace.connectors.jdbc;

import io.millrace.status.SafeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Says up to which value a table can be read without passing a row that is yet to commit. A value
 * is safe once it has been visible for the longest transaction and, in PostgreSQL, once all who
 * were writing to the table at that time have finished. For one thread at a time.
 */
final class Horizon {
  /**
   * The lock is taken before a serial is drawn. A view's or a parent's rows may be in any table.
   */
  private static final String WRITERS =
      "SELECT l.virtualtransaction FROM pg_locks l, pg_class written, pg_class polled"
          + " WHERE l.mode = 'RowExclusiveLock' AND l.relation = written.oid"
          + " AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())"
          + " AND polled.oid = to_regclass(?) AND written.relkind IN ('r', 'p')"
          + " AND (written.oid = polled.oid OR polled.relkind <> 'r' OR polled.relhassubclass)";

  /** Reading the locks briefly holds up the server's own use of them. */
  private static final long LOOK_AGAIN_NANOS = Duration.ofMillis(200).toNanos();

  private static final long WARN_NANOS = Duration.ofMinutes(1).toNanos();

  /** The database's transactions take real time, also under a test's clock. */
  private record Sighting(long highest, long nanos) {}

  private final Session session;
  private final long waitNanos;
  private final Deque<Sighting> young = new ArrayDeque<>();
  private final Set<String> awaited = new HashSet<>();

  /** The highest value that is old enough, and has not been held against the writers. */
  private OptionalLong aged = OptionalLong.empty();

  /** What is safe when the awaited writers have finished. */
  private OptionalLong candidate = OptionalLong.empty();

  private long lookedNanos;
  private long warnedNanos;

  Horizon(Session session, Duration longestTransaction) {
    this.session = session;
    this.waitNanos = longestTransaction.toNanos();
  }

  void saw(long highest) {
    young.add(new Sighting(highest, System.nanoTime()));
  }

  /** A value that has become safe since the last call. */
  OptionalLong advance() throws SQLException {
    long now = System.nanoTime();
    while (!young.isEmpty() && now - young.getFirst().nanos() >= waitNanos) {
      aged = OptionalLong.of(young.removeFirst().highest());
    }
    if (candidate.isEmpty() && aged.isPresent()) {
      candidate = aged;
      aged = OptionalLong.empty();
      awaited.addAll(writers());
      warnedNanos = now;
    } else if (!awaited.isEmpty() && now - lookedNanos >= LOOK_AGAIN_NANOS) {
      awaited.retainAll(writers());
      if (!awaited.isEmpty() && now - warnedNanos >= WARN_NANOS) {
        warnedNanos = now;
        SafeLog.of(JdbcSource.class)
            .warn(
                "Reading {} waits for open transactions that may add earlier rows: {} in pg_locks",
                session.table,
                awaited);
      }
    }
    if (!awaited.isEmpty()) {
      return OptionalLong.empty();
    }
    OptionalLong safe = candidate;
    candidate = OptionalLong.empty();
    return safe;
  }

  /**
   * The first marks of a range with those that are yet to commit, where the database shows them.
   */
  long[] written(Cursor cursor, long after, long upTo, int limit) throws SQLException {
    if (session.dialect != Dialect.MYSQL) {
      return new long[0];
    }
    int isolation = session.connection.getTransactionIsolation();
    session.connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
    try {
      return cursor.firstMarks(after, upTo, limit);
    } finally {
      session.connection.setTransactionIsolation(isolation);
    }
  }

  private Set<String> writers() throws SQLException {
    Set<String> writers = new HashSet<>();
    if (session.dialect == Dialect.POSTGRESQL) {
      session.texts(WRITERS, session.table).forEach(row -> writers.add(row.get(0)));
    }
    lookedNanos = System.nanoTime();
    return writers;
  }
}
