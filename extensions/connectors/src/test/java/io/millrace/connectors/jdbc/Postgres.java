package io.millrace.connectors.jdbc;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * A private PostgreSQL server on loopback. Tests that need it are skipped where none is installed.
 */
public final class Postgres implements AutoCloseable {
  public static final String PASSWORD = "not-for-logs";

  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  private final Path programs;
  private final Path folder = Files.createTempDirectory("millrace-postgres-");
  private final int port;

  private Postgres(Path programs) throws IOException {
    this.programs = programs;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Files.writeString(folder.resolve("password"), PASSWORD);
    if (IS_ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
    }
    run(
        "initdb",
        "--no-sync",
        "-U",
        "test",
        "-A",
        "password",
        "--pwfile=password",
        "-E",
        "UTF8",
        "--no-locale",
        "data");
    resume();
  }

  public static Postgres start() throws IOException {
    File[] versions =
        Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
    Optional<Path> programs =
        Stream.of(versions)
            .map(version -> version.toPath().resolve("bin"))
            .filter(bin -> Files.exists(bin.resolve("initdb")))
            .findAny();
    assumeTrue(
        programs.isPresent() || "required".equals(System.getProperty("millrace.postgres")),
        "PostgreSQL is not installed");
    return new Postgres(
        programs.orElseThrow(() -> new IOException("PostgreSQL is required, and not installed")));
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  public Database database() {
    return Database.at(url(), "test", PASSWORD);
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), "test", PASSWORD);
  }

  /** Runs statements, and returns any rows with their fields joined by bars. */
  public List<String> sql(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return sql(connection, sql);
    }
  }

  public static List<String> sql(Connection connection, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        List<String> fields = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          fields.add(result.getString(i));
        }
        rows.add(String.join("|", fields));
      }
    }
    return rows;
  }

  void crash() throws IOException {
    run("pg_ctl", "-D", "data", "-m", "immediate", "stop");
  }

  void resume() throws IOException {
    String settings =
        "-F -p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories=";
    run("pg_ctl", "-D", "data", "-l", "log", "-o", settings, "-w", "start");
  }

  private void run(String program, String... arguments) throws IOException {
    // The server refuses to run as root.
    List<String> command =
        new ArrayList<>(IS_ROOT ? List.of("runuser", "-u", "postgres", "--") : List.of());
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    Path output = folder.resolve("output");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(program + " failed: " + Files.readString(output));
    }
  }

  @Override
  public void close() throws IOException {
    crash();
    Utils.delete(folder.toFile());
  }
}
