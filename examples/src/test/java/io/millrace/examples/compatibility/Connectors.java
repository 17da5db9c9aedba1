package io.millrace.examples.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.CollectionSource;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.SourceConnector;
import io.millrace.connectors.ConsoleSink;
import io.millrace.connectors.RateSource;
import io.millrace.connectors.SocketSource;
import io.millrace.connectors.file.FileSink;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.jdbc.Database;
import io.millrace.connectors.jdbc.JdbcSink;
import io.millrace.connectors.jdbc.JdbcSource;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Every connector, and the files, tables and socket that they use. */
final class Connectors implements AutoCloseable {
  record Item(String k, long n) {}

  final List<String> printed = new ArrayList<>();
  private final Path files;
  private final Oracle database;
  private final ServerSocketChannel server;
  private final List<SocketChannel> clients = new ArrayList<>();
  private int round;

  Connectors(Path files, Oracle database) throws IOException {
    this.files = files;
    this.database = database;
    server = ServerSocketChannel.open();
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    server.configureBlocking(false);
  }

  void addTo(Topology.Builder topology, Results out) {
    String all = "SELECT k, n FROM a";
    Database jdbc = Database.at(database.url);
    var csv = read(topology, "csv", watched("*.csv", Format.csv(Item.class)));
    out.stream("csv", csv.mapValues(Item::n), all);
    var json = read(topology, "json", watched("*.jsonl", Format.jsonLines(Item.class)));
    out.stream("json", json.mapValues(Item::n), all);
    var parquet = read(topology, "parquet", watched("*.parquet", Format.parquet(Item.class)));
    out.stream("parquet", parquet.mapValues(Item::n), all);
    var polled =
        JdbcSource.polling(jdbc, "polled", "id", RowMapping.of(Item.class))
            .longestTransaction(Duration.ZERO);
    out.stream("polled", read(topology, "polled", polled).mapValues(Item::n), all);
    out.lines(
        "ticks",
        topology.stream(Source.from("ticks", RateSource.perSecond(1 / 30.0)))
            .mapValues(tick -> Long.toString(tick.value())),
        false,
        "FROM range(7)");
    out.lines(
        "listed",
        topology.stream(
            Source.from("listed", CollectionSource.of(List.of("0", "1"), Codec.string()))),
        false,
        "FROM range(2)");
    var lines =
        SocketSource.lines(
            InetAddress.getLoopbackAddress().getHostAddress(), server.socket().getLocalPort());
    out.lines(
        "socket",
        topology.stream(Source.from("socket", lines)).keyBy(line -> line, Codec.string()),
        true,
        "FROM range(3)");

    var archive =
        FileSink.to(files.resolve("out"), Format.csv(Item.class)).rollAfter(Duration.ZERO);
    csv.to(Sink.into("archive", archive));
    csv.to(Sink.into("inserts", JdbcSink.insert(jdbc, "inserted", RowMapping.of(Item.class))));
    var counts = csv.count("csv-counts");
    var key = RowMapping.of("k", String.class);
    counts.to(
        Sink.into(
            "upserts", JdbcSink.upsert(jdbc, "upserted", key, RowMapping.of("n", Long.class))));
    counts
        .toStream(OutputMode.COMPLETE)
        .to(Sink.into("console", ConsoleSink.table(20, printed::add)));
  }

  void createTables() throws SQLException {
    database.run(
        """
        CREATE TABLE polled (id BIGINT PRIMARY KEY, k VARCHAR, n BIGINT);
        CREATE TABLE inserted (k VARCHAR, n BIGINT);
        CREATE TABLE upserted (k VARCHAR PRIMARY KEY, n BIGINT)""");
  }

  /** The text files grow, so that they are read on from a stored position. */
  void send(int number) throws IOException, SQLException {
    announce(number);
    Path in = Files.createDirectories(files.resolve("in"));
    database.run(
        """
        COPY (SELECT k, n FROM a WHERE round <= %1$s ORDER BY t, k) TO '%2$s/a.csv';
        COPY (SELECT k, n FROM a WHERE round <= %1$s ORDER BY t, k) TO '%2$s/a.jsonl' (FORMAT json);
        COPY (SELECT k, n FROM a WHERE round = %1$s) TO '%2$s/%1$s.parquet';
        INSERT INTO polled SELECT t * 100 + n, k, n FROM a WHERE round = %1$s"""
            .formatted(round, in));
  }

  void announce(int number) {
    round = number;
  }

  /** Tells a new connection the round. */
  void serve() throws IOException {
    SocketChannel client = server.accept();
    if (client != null) {
      clients.add(client);
      client.write(ByteBuffer.wrap((round + "\n").getBytes(UTF_8)));
    }
  }

  @Override
  public void close() throws IOException {
    for (SocketChannel client : clients) {
      client.close();
    }
    server.close();
  }

  private FileSource<Item> watched(String glob, Format<Item> format) {
    return FileSource.of(files.resolve("in"), format)
        .glob(glob)
        .watch(Duration.ZERO, Duration.ofSeconds(30));
  }

  private static EventStream<String, Item> read(
      Topology.Builder topology, String name, SourceConnector<?, ?, Item> connector) {
    return topology.stream(Source.from(name, connector, Item::k, Codec.string()));
  }
}
