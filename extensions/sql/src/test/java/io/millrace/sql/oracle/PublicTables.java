package io.millrace.sql.oracle;

import io.millrace.sql.oracle.Fixture.Message;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The public flights, airports and earthquakes in the folder that {@code millrace.data} names. */
final class PublicTables {
  static final Path FOLDER = Path.of(System.getProperty("millrace.data", ""));

  private PublicTables() {}

  static List<Fixture> read(DuckDb duckDb) throws SQLException {
    return List.of(
        Fixture.of(
            "flights",
            "date TIMESTAMP, delay INT, distance INT, origin VARCHAR, destination VARCHAR",
            asJson(
                duckDb,
                "* REPLACE (strptime(date::VARCHAR, '%Y/%m/%d %H:%M') AS date)",
                "flights.jsonl"),
            table -> table.withWatermark("date", Duration.ZERO)),
        Fixture.of(
            "airports",
            "iata VARCHAR, name VARCHAR, city VARCHAR, state VARCHAR, latitude DOUBLE",
            asJson(duckDb, "iata, name, city, state, latitude", "airports.csv"),
            table -> table),
        Fixture.of(
            "quakes",
            "net VARCHAR, mag DOUBLE, felt INT, alert VARCHAR, time TIMESTAMP, coordinates ARRAY<DOUBLE>",
            asJson(
                duckDb,
                "properties.net, properties.mag, properties.felt, properties.alert,"
                    + " epoch_ms(properties.time) AS time, geometry.coordinates",
                "earthquakes.jsonl"),
            table -> table.withWatermark("time", Duration.ofDays(7))));
  }

  private static List<Message> asJson(DuckDb duckDb, String columns, String file)
      throws SQLException {
    String reader = file.endsWith(".csv") ? "read_csv" : "read_json";
    String sql =
        "SELECT to_json(t)::VARCHAR FROM (SELECT %s FROM %s(?)) t".formatted(columns, reader);
    return duckDb.rows(sql, FOLDER.resolve(file).toString()).stream()
        .map(row -> new Message(null, (String) row.get(0)))
        .toList();
  }
}
