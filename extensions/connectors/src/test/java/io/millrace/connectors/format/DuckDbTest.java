package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.format.Samples.Flat;
import io.millrace.connectors.format.Samples.Leg;
import io.millrace.connectors.format.Samples.Nested;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet against another implementation. */
class DuckDbTest {
  private static Connection duck;

  @TempDir Path folder;

  @BeforeAll
  static void open() throws SQLException {
    duck = DriverManager.getConnection("jdbc:duckdb:");
  }

  @AfterAll
  static void close() throws SQLException {
    duck.close();
  }

  private Path copy(String query, String options) throws SQLException {
    Path copy = folder.resolve("copy.parquet");
    try (Statement statement = duck.createStatement()) {
      statement.execute("COPY (%s) TO '%s' (FORMAT parquet, %s)".formatted(query, copy, options));
    }
    return copy;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"snappy", "zstd", "gzip", "lz4_raw", "uncompressed", "zstd, PARQUET_VERSION v2"})
  void whatWeWriteAndDuckDbRewritesComesBack(String compression) throws Exception {
    String options = "ROW_GROUP_SIZE 2048, COMPRESSION " + compression;
    Format<Flat> flat = Format.parquet(Flat.class);
    List<Flat> rows = Samples.many(2500, 1, Samples::flat);
    Path ours = Samples.write(flat, rows, folder.resolve("ours.parquet"));
    assertThat(Samples.shown(flat, Samples.values(flat, copy("FROM '" + ours + "'", options))))
        .isEqualTo(Samples.shown(flat, rows));

    Format<Nested> nested = Format.parquet(Nested.class);
    List<Nested> trees = Samples.many(500, 2, Samples::nested);
    Samples.write(nested, trees, ours);
    assertThat(Samples.values(nested, copy("FROM '" + ours + "'", options))).isEqualTo(trees);
  }

  @Test
  void duckDbsOwnTypesMeanTheSameBothWays() throws Exception {
    record Row(
        UUID id,
        long unsigned,
        BigDecimal price,
        LocalDate on,
        LocalTime at,
        LocalDateTime nanos,
        Instant zoned,
        Leg leg) {}
    String query =
        """
        SELECT '00112233-4455-6677-8899-aabbccddeeff'::UUID id, 4000000000::UINTEGER unsigned, -12.50::DECIMAL(4,2) price,
          DATE '1969-12-31' "on", TIME '01:02:03.5' "at", TIMESTAMP_NS '1969-12-31 23:59:59.25' nanos,
          TIMESTAMPTZ '2024-01-01 12:00:00+02' zoned, {'TO': 'SFO', 'seats': [1, NULL]} leg""";
    Format<Row> format = Format.parquet(Row.class);
    List<Row> rows =
        Samples.values(format, copy(query + ", INTERVAL 1 DAY unread", "COMPRESSION snappy"));
    assertThat(rows)
        .containsExactly(
            new Row(
                UUID.fromString("00112233-4455-6677-8899-aabbccddeeff"),
                4_000_000_000L,
                new BigDecimal("-12.50"),
                LocalDate.of(1969, 12, 31),
                LocalTime.parse("01:02:03.5"),
                LocalDateTime.parse("1969-12-31T23:59:59.25"),
                Instant.parse("2024-01-01T10:00:00Z"),
                new Leg("SFO", Arrays.asList(1, null))));
    Path ours = Samples.write(format, rows, folder.resolve("ours.parquet"));
    try (Statement statement = duck.createStatement();
        ResultSet same =
            statement.executeQuery(
                "SELECT count(*) FROM '%s' JOIN (%s) USING (unsigned, price, \"on\", \"at\", nanos, zoned)"
                    .formatted(ours, query))) {
      assertThat(same.next() && same.getInt(1) == 1).isTrue();
    }
  }

  @Test
  void aValueOrColumnThatDoesNotFitIsNamed() throws Exception {
    record Count(int n) {}
    Format<Count> format = Format.parquet(Count.class);
    assertThat(
            Samples.read(
                format, copy("FROM (VALUES (1.0), (1.5), (NULL)) t(N)", "COMPRESSION snappy")))
        .containsExactly(
            new Count(1),
            "line 2: column 'n' is not a whole number, or is out of range",
            "line 3: column 'n' has no value");
    assertThatThrownBy(() -> Samples.read(format, copy("SELECT 1 m", "COMPRESSION snappy")))
        .hasMessageContaining("lacks the columns [n]");
    assertThatThrownBy(() -> Samples.read(format, copy("SELECT 1 n", "COMPRESSION brotli")))
        .hasMessageContaining("BROTLI");
  }
}
