package io.millrace.benchmarks.millrace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.benchmarks.millrace.SweepRuns.Case;
import io.millrace.benchmarks.millrace.SweepRuns.Run;
import io.millrace.connect.CollectionSource;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.Source;
import io.millrace.connect.SourceConnector;
import io.millrace.connectors.ConsoleSink;
import io.millrace.connectors.SocketSource;
import io.millrace.connectors.file.FileSink;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.jdbc.Database;
import io.millrace.connectors.jdbc.JdbcSink;
import io.millrace.connectors.jdbc.JdbcSource;
import io.millrace.connectors.row.RowMapping;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** For the {@link Sweep}: each source connector into Kafka, and Kafka into each sink connector. */
final class SweptConnectors {
  private static final int FILES = 4;
  private static final String TABLE = "millrace_sweep";

  /** A row of the table that is polled. */
  record Numbered(long id, long amount, String note) {}

  private SweptConnectors() {}

  /** The database's cases are there only if it has a URL. */
  static Map<String, Case> byName(Optional<String> jdbcUrl) {
    var all = new LinkedHashMap<String, Case>();
    addFiles(all, "csv", Format.csv(Item.class));
    addFiles(all, "jsonl", Format.jsonLines(Item.class));
    addFiles(all, "avro", Format.avro(Item.class));
    addFiles(all, "parquet", Format.parquet(Item.class));
    all.put("from-collection", run -> read(run, CollectionSource.of(run.items(), Item.JSON)));
    all.put("from-socket", run -> read(run, serve(run.items())));
    all.put("to-console", run -> write(run, ConsoleSink.table(20, table -> {})));
    jdbcUrl.ifPresent(
        url -> {
          all.put("from-jdbc", run -> read(run, polled(url, run.items())));
          all.put("to-jdbc", run -> write(run, upserts(url)));
        });
    return all;
  }

  private static void addFiles(Map<String, Case> all, String name, Format<Item> format) {
    all.put("from-" + name, run -> read(run, files(run, format)));
    all.put("to-" + name, run -> write(run, FileSink.to(run.folder(), format)));
  }

  private static <V> SweepRuns.End read(Run run, SourceConnector<?, String, V> source) {
    run.toKafka(
        run.inputs().topology().stream(Source.from("in", source))
            .peek((key, value) -> run.meter().start()));
    return SweepRuns.End.ALL_COMMITTED;
  }

  private static SweepRuns.End write(Run run, SinkConnector<? super String, Item> sink) {
    run.inputs().left().to(Sink.into("out", sink));
    return SweepRuns.End.ALL_PUBLISHED;
  }

  private static FileSource<Item> files(Run run, Format<Item> format) throws IOException {
    List<Item> items = run.items();
    Files.createDirectories(run.folder());
    for (int part = 0; part < FILES; part++) {
      Path file = run.folder().resolve("part-" + part + "." + format.extension());
      try (var writer = format.writer(Files.newOutputStream(file))) {
        for (int i = part; i < items.size(); i += FILES) {
          writer.write(items.get(i));
        }
      }
    }
    return FileSource.of(run.folder(), format);
  }

  /** Serves the notes to one connection. That thread's CPU time counts too. */
  private static SocketSource serve(List<Item> items) throws IOException {
    var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    var sender =
        new Thread(
            () -> {
              try (server;
                  var out = new BufferedOutputStream(server.accept().getOutputStream())) {
                for (Item item : items) {
                  out.write((item.note() + "\n").getBytes(UTF_8));
                }
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    sender.setDaemon(true);
    sender.start();
    return SocketSource.lines(server.getInetAddress().getHostAddress(), server.getLocalPort());
  }

  private static JdbcSource<Numbered> polled(String url, List<Item> items) throws SQLException {
    createTable(url, "BIGINT");
    try (var connection = DriverManager.getConnection(url);
        var insert = connection.prepareStatement("INSERT INTO " + TABLE + " VALUES (?, ?, ?)")) {
      connection.setAutoCommit(false);
      for (int i = 0; i < items.size(); i++) {
        insert.setLong(1, i);
        insert.setLong(2, items.get(i).amount());
        insert.setString(3, items.get(i).note());
        insert.addBatch();
      }
      insert.executeBatch();
      connection.commit();
    }
    return JdbcSource.polling(Database.at(url), TABLE, "id", RowMapping.of(Numbered.class))
        .longestTransaction(Duration.ZERO);
  }

  private static JdbcSink<String, Item> upserts(String url) throws SQLException {
    createTable(url, "TEXT");
    return JdbcSink.upsert(
            Database.at(url), TABLE, RowMapping.of("id", String.class), RowMapping.of(Item.class))
        .offsetsIn(TABLE + "_offsets");
  }

  private static void createTable(String url, String idType) throws SQLException {
    try (var connection = DriverManager.getConnection(url);
        var statement = connection.createStatement()) {
      statement.execute("DROP TABLE IF EXISTS %s, %s_offsets".formatted(TABLE, TABLE));
      statement.execute(
          "CREATE TABLE %s (id %s PRIMARY KEY, amount BIGINT, note TEXT)".formatted(TABLE, idType));
    }
  }
}
