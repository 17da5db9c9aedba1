package io.millrace.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.sql.SQLTransientException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import javax.sql.DataSource;

/**
 * How to reach a database. Its URL and password appear in no message.
 *
 * <pre>{@code
 * Database.at("jdbc:postgresql://localhost/shop", "shop", System.getenv("DB_PASSWORD"))
 * }</pre>
 */
public final class Database {
  static final int STATEMENT_TIMEOUT_SECONDS = 120;

  /**
   * SQLSTATEs and their classes: connection, rollback, resources, operator; an object or lock in
   * use; timeouts; a former primary after a failover, and a transaction that stalled.
   */
  private static final Set<String> PASSING =
      Set.of(
          "08", "40", "53", "57", "70100", "55006", "55P03", "HY008", "HYT00", "HYT01", "25006",
          "25P03");

  /**
   * The errors of MySQL and MariaDB that pass, though their SQLSTATE says nothing: a full disk or
   * table, a changed row, a lock's timeout, a server that is read-only, and a query's timeout.
   */
  private static final Set<Integer> PASSING_CODES =
      Set.of(1021, 1114, 1020, 1205, 1290, 1836, 3024);

  private static final String GENERAL_ERROR = "HY000";

  private static final Map<String, String> CAUSES =
      Map.ofEntries(
          Map.entry("08", "the database cannot be reached"),
          Map.entry("22", "a value does not fit its column; widen the column"),
          Map.entry("23", "a row breaks a constraint; relax the constraint"),
          Map.entry("28", "the user or password is wrong"),
          Map.entry("3D", "there is no such database"),
          Map.entry("3F", "there is no such schema"),
          Map.entry("42", "the table or a column is missing or not allowed"),
          Map.entry("42501", "the user lacks a privilege"),
          Map.entry("42804", "a column has another type"),
          Map.entry("42P01", "there is no such table; its name is case-sensitive"),
          Map.entry("42P10", "the key columns need a primary key or a unique index"));

  private interface Opener {
    Connection open() throws SQLException;
  }

  private final Opener opener;

  private Database(Opener opener) {
    this.opener = opener;
  }

  /** A URL that needs no user, or holds it. The driver must be on the class path. */
  public static Database at(String url) {
    return at(url, new Properties());
  }

  public static Database at(String url, String user, String password) {
    Properties login = new Properties();
    login.setProperty("user", requireNonNull(user, "user"));
    login.setProperty("password", requireNonNull(password, "password"));
    return at(url, login);
  }

  /** A pool of the application's. Each writer and reader keeps one connection. */
  public static Database of(DataSource source) {
    return new Database(source::getConnection);
  }

  private static Database at(String url, Properties login) {
    return new Database(JdbcUrl.of(url, login)::connect);
  }

  Connection connect() throws SQLException {
    Connection connection = opener.open();
    try {
      // Or a connection that the network has dropped in silence would wait for good.
      connection.setNetworkTimeout(Runnable::run, (STATEMENT_TIMEOUT_SECONDS + 30) * 1000);
    } catch (SQLFeatureNotSupportedException e) {
      // An embedded database has no network.
    }
    return connection;
  }

  /** Without the driver's own message, which may quote a row or the URL. */
  static ConnectorException failure(String action, SQLException thrown) {
    SQLException e =
        thrown.getSQLState() == null && thrown.getNextException() != null
            ? thrown.getNextException()
            : thrown;
    String state = Objects.requireNonNullElse(e.getSQLState(), "none");
    String group = state.substring(0, Math.min(2, state.length()));
    String cause =
        CAUSES.getOrDefault(state, CAUSES.getOrDefault(group, "the database's log has the cause"));
    String code = e.getErrorCode() > 0 ? ", error " + e.getErrorCode() : "";
    String message = "Cannot " + action + ": " + cause + " (SQLSTATE " + state + code + ").";
    boolean passing =
        PASSING.contains(group)
            || PASSING.contains(state)
            || (state.equals(GENERAL_ERROR) && PASSING_CODES.contains(e.getErrorCode()))
            || e instanceof SQLRecoverableException
            // MariaDB's driver gives this class to every error that it has no other for.
            || (e instanceof SQLTransientConnectionException
                ? e.getErrorCode() <= 0
                : e instanceof SQLTransientException);
    return passing
        ? ConnectorException.retriable(message, null)
        : ConnectorException.fatal(message, null);
  }
}
