package io.millrace.examples.docs;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSink;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.jdbc.Database;
import io.millrace.connectors.jdbc.JdbcSink;
import io.millrace.connectors.jdbc.JdbcSource;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Optional;

/** The samples of docs/connectors.md on files and databases. */
final class FilesAndTables {
  record Flight(LocalDateTime date, int delay, String origin, Optional<String> gate) {}

  record Airport(String iata, String state) {}

  private FilesAndTables() {}

  static void files(Topology.Builder topology, Path inbox, Path archive) {
    var csv = FileSource.of(inbox, Format.csv(Flight.class).dayFirst()).glob("*.csv").watch();
    var parquet = FileSink.to(archive, Format.parquet(Flight.class)).partitionBy("origin");
    topology.stream(Source.from("inbox", csv))
        .filter((key, flight) -> flight.delay() > 15)
        .to(Sink.into("archive", parquet));
  }

  static EventStream<String, String> states(
      Topology.Builder topology, EventStream<String, Flight> flights) {
    var file = FileSource.of(Path.of("airports.csv"), Format.csv(Airport.class));
    var airports =
        topology.globalTable(Source.from("airports", file, Airport::iata, Codec.string()));
    return flights.join(airports, (key, flight) -> flight.origin(), (flight, at) -> at.state());
  }

  static void tables(Topology.Builder topology, String password) {
    Database database = Database.at("jdbc:postgresql://localhost/air", "air", password);
    var polled = JdbcSource.polling(database, "flights", "id", RowMapping.of(Flight.class));
    var origin = RowMapping.of("origin", String.class);
    var count = RowMapping.of("flights", Long.class);
    topology.stream(Source.from("flights", polled, Flight::origin, Codec.string()))
        .count("departures")
        .to(Sink.into("counts", JdbcSink.upsert(database, "departures", origin, count)));
  }
}
