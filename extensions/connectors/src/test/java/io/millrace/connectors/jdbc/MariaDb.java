package io.millrace.connectors.jdbc;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A private MariaDB server on loopback, without logins. */
final class MariaDb implements AutoCloseable {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

  private final int port;
  private final Process server;

  MariaDb(Path folder, String setting) throws IOException, InterruptedException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Path data = Files.createDirectories(folder.resolve("data/test")).getParent();
    Path log = folder.resolve("log");
    server =
        new ProcessBuilder(
                "/usr/sbin/mariadbd",
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + data,
                "--socket=" + folder.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--skip-grant-tables",
                "--innodb-log-file-size=8M",
                "--innodb-flush-log-at-trx-commit=0",
                setting)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    long start = System.nanoTime();
    while (!answers()) {
      if (server.waitFor(100, TimeUnit.MILLISECONDS)
          || System.nanoTime() - start > START_TIMEOUT.toNanos()) {
        close();
        throw new IOException("MariaDB did not start: " + Files.readString(log));
      }
    }
  }

  private boolean answers() {
    try (Connection connection = connect()) {
      return connection.isValid(0);
    } catch (SQLException e) {
      return false;
    }
  }

  String url() {
    return "jdbc:mariadb://127.0.0.1:" + port + "/test?user=test";
  }

  Database database() {
    return Database.at(url());
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(url());
  }

  List<String> sql(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return Postgres.sql(connection, sql);
    }
  }

  @Override
  public void close() {
    server.destroyForcibly().onExit().join();
  }
}
