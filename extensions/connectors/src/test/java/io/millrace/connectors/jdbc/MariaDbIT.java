package io.millrace.connectors.jdbc;

import static io.millrace.connectors.jdbc.Calls.assertFatal;
import static io.millrace.connectors.jdbc.Calls.open;
import static io.millrace.connectors.jdbc.Calls.readInto;
import static io.millrace.connectors.jdbc.Calls.reader;
import static io.millrace.connectors.jdbc.Calls.rest;
import static io.millrace.connectors.jdbc.Calls.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.Source;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mariadb.jdbc.MariaDbPoolDataSource;

/** Needs Debian's {@code mariadb-server}, and runs only when it is named with {@code -Dtest}. */
@Timeout(60)
class MariaDbIT {
  record Total(long totalCents) {}

  record Event(long id, Instant at, LocalDateTime plain) {}

  private static final TimeZone JVM_ZONE = TimeZone.getDefault();

  private static MariaDb server;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    server = new MariaDb(folder, "--default-time-zone=+02:00");
  }

  @AfterAll
  static void stop() {
    TimeZone.setDefault(JVM_ZONE);
    if (server != null) {
      server.close();
    }
  }

  @BeforeEach
  void empty() throws SQLException {
    server.sql("DROP TABLE IF EXISTS millrace_offsets, totals, events");
    server.sql("CREATE TABLE totals (customer varchar(20) PRIMARY KEY, total_cents bigint)");
    server.sql(
        "CREATE TABLE events (id bigint AUTO_INCREMENT PRIMARY KEY, at timestamp(6) NULL, plain datetime(6))");
  }

  private static JdbcSink<String, Total> totals() {
    return JdbcSink.upsert(
        server.database(),
        "totals",
        RowMapping.of("customer", String.class),
        RowMapping.of(Total.class));
  }

  private static JdbcSource<Event> eventsBy(String column) {
    return JdbcSource.polling(server.database(), "events", column, RowMapping.of(Event.class))
        .longestTransaction(Duration.ZERO)
        .every(Duration.ZERO);
  }

  /** The second is a time of day that the JVM's zone skips. */
  @ParameterizedTest
  @ValueSource(
      strings = {"2024-01-31T12:00:00.000001Z", "2024-03-10T02:30:00Z", "1970-01-01T00:00:01Z"})
  void aTimestampIsTheInstantWhateverTheZones(Instant time) throws Exception {
    Event event = new Event(1, time, LocalDateTime.ofInstant(time, ZoneOffset.UTC));
    try (var writer =
        open(JdbcSink.insert(server.database(), "events", RowMapping.of(Event.class)), 0)) {
      store(writer, 0, null, event);
    }
    assertThat(
            server.sql(
                "SELECT FLOOR(UNIX_TIMESTAMP(at)), TIMESTAMPDIFF(HOUR, plain, at) FROM events"))
        .containsExactly(time.getEpochSecond() + "|2");
    for (String column : List.of("id", "at", "plain")) {
      try (var reader = reader(eventsBy(column))) {
        assertThat(rest(reader)).containsExactly(event);
        assertThat(rest(reader)).isEmpty();
      }
    }
  }

  @Test
  void aPositionInTheServersZoneGoesOnAtTheNextRow() throws Exception {
    server.sql("INSERT INTO events (at) VALUES ('2024-01-31 14:00'), ('2024-01-31 14:01')");
    var shown = new Split.Position(1, Instant.parse("2024-01-31T14:00:00Z").toEpochMilli() * 1000);
    try (var reader = reader(eventsBy("at"), shown)) {
      assertThat(rest(reader))
          .containsExactly(new Event(2, Instant.parse("2024-01-31T12:01:00Z"), null));
    }
  }

  @Test
  void aSourceGoesOnFromItsOwnPosition() throws Exception {
    server.sql("INSERT INTO events (at) SELECT FROM_UNIXTIME(seq) FROM seq_1_to_4500");
    var topology = Topology.builder();
    topology.stream(Source.from("in", eventsBy("at").every(Duration.ofSeconds(1))))
        .mapValues(event -> event.at().getEpochSecond())
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    try (var driver = TestDriver.of(topology.build())) {
      driver.run();
      driver.crash();
      server.sql("INSERT INTO events (at) VALUES (FROM_UNIXTIME(4501))");
      driver.advanceClock(Duration.ofSeconds(2));
      assertThat(driver.output("out", Codec.string(), Codec.longs()).values())
          .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(1, 4501).boxed().toList());
    }
  }

  @Test
  void aPoolGetsItsConnectionBackAsItWas() throws Exception {
    try (var pool = new MariaDbPoolDataSource(server.url() + "&maxPoolSize=1")) {
      reader(JdbcSource.polling(Database.of(pool), "events", "id", RowMapping.of(Event.class)))
          .close();
      try (Connection connection = pool.getConnection()) {
        assertThat(Postgres.sql(connection, "SELECT @@time_zone, @@sql_mode"))
            .isEqualTo(server.sql("SELECT '+02:00', @@sql_mode"));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2500})
  void aSlowTransactionIsAwaited(int rows) throws Exception {
    List<Event> read = new ArrayList<>();
    try (Connection slow = server.connect();
        var reader = reader(eventsBy("id"))) {
      assertThat(rest(reader)).isEmpty();
      slow.setAutoCommit(false);
      Postgres.sql(slow, "INSERT INTO events (id) SELECT seq FROM seq_1_to_" + rows);
      server.sql("INSERT INTO events (id) VALUES (9000)");
      assertThat(rest(reader)).isEmpty();
      try (var starting = reader(eventsBy("id"))) {
        assertThat(readInto(read, starting)).isEqualTo(SplitReader.Next.MORE);
        slow.commit();
        read.addAll(rest(starting));
      }
      assertThat(rest(reader)).hasSize(rows + 1).isEqualTo(read);
    }
  }

  @Test
  void aTruncatedTableStopsTheSource() throws Exception {
    server.sql("INSERT INTO events () VALUES (), (), ()");
    try (var reader = reader(eventsBy("id"))) {
      rest(reader);
      server.sql("DELETE FROM events WHERE id = 3");
      assertThat(rest(reader)).isEmpty();
      server.sql("TRUNCATE events");
      server.sql("INSERT INTO events () VALUES ()");
      assertFatal(() -> rest(reader), "numbered anew");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bob", "Bob ", "B\u00f6b"})
  void keysThatACollationConfusesNameItAndBothArriveOnceItIsChanged(String other) throws Exception {
    var both =
        new SinkBatch<>(
            List.of(
                new SinkBatch.Entry<>("Bob", new Total(1), 0),
                new SinkBatch.Entry<>(other, new Total(2), 0)),
            0,
            1,
            0,
            SinkBatch.End.COMMIT);
    server.sql("ALTER TABLE totals CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");
    try (var writer = open(totals(), 0)) {
      writer.write(both);
      assertFatal(writer::prepare, "utf8mb4_nopad_bin");
    }
    server.sql("ALTER TABLE totals MODIFY customer varchar(20) COLLATE utf8mb4_nopad_bin");
    try (var writer = open(totals(), 0)) {
      writer.write(both);
      writer.prepare();
    }
    assertThat(server.sql("SELECT * FROM totals")).containsExactlyInAnyOrder("Bob|1", other + "|2");
  }

  @Test
  void oneKeyNeitherUpdatesNorDeletesTheRowOfAnother() throws Exception {
    try (var writer = open(totals(), 0)) {
      store(writer, 0, "B\u00f6b", new Total(1));
      store(writer, 1, "B\u00f6b", new Total(2));
      store(writer, 2, "B\u00f6b", new Total(2));
      store(writer, 3, "b\u00f6b", null);
      store(writer, 4, "Ann", new Total(3));
      store(writer, 5, "Ann", null);
      assertFatal(() -> store(writer, 6, "b\u00f6b", new Total(4)), "differ only in case");
    }
    assertThat(server.sql("SELECT * FROM totals")).containsExactly("B\u00f6b|2");
  }

  @Test
  void aTimeInAKeyIsKeptWholeOrRefused() throws Exception {
    server.sql("ALTER TABLE totals MODIFY customer timestamp(3)");
    var keys = RowMapping.of("customer", Instant.class);
    var sink = JdbcSink.upsert(server.database(), "totals", keys, RowMapping.of(Total.class));
    try (var writer = open(sink, 0)) {
      store(writer, 0, Instant.ofEpochMilli(1001), new Total(1));
      store(writer, 1, Instant.ofEpochMilli(1001), new Total(2));
      assertFatal(
          () -> store(writer, 2, Instant.ofEpochSecond(1, 1_100_000), new Total(3)), "round a key");
    }
    assertThat(server.sql("SELECT UNIX_TIMESTAMP(customer), total_cents FROM totals"))
        .containsExactly("1.001|2");
  }

  @Test
  void aZeroDateIsNotPassedOver() throws Exception {
    server.sql("INSERT INTO events (plain) VALUES (0), (NOW())");
    try (var reader = reader(eventsBy("plain"))) {
      assertFatal(() -> rest(reader), "zero date");
    }
  }

  @Test
  void aCharColumnDoesNotDropTheEndOfAKey() throws Exception {
    server.sql("ALTER TABLE totals MODIFY customer char(20)");
    try (var writer = open(totals(), 0)) {
      assertFatal(() -> store(writer, 0, "a ", new Total(1)), "spaces at its end");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE totals ADD needed int NOT NULL",
        "ALTER TABLE totals MODIFY customer enum('b')",
        "CREATE TRIGGER no BEFORE INSERT ON totals FOR EACH ROW SIGNAL SQLSTATE '45000'"
      })
  void aRefusalIsNotRetried(String change) throws Exception {
    server.sql(change);
    try (var writer = open(totals(), 0)) {
      assertFatal(() -> store(writer, 0, "secret", new Total(1)), ", error 1");
    }
  }

  @Test
  void aLockThatTimesOutIsRetried() throws Exception {
    server.sql("SET GLOBAL innodb_lock_wait_timeout = 1");
    try (Connection other = server.connect();
        var writer = open(totals(), 0)) {
      other.setAutoCommit(false);
      Postgres.sql(other, "INSERT INTO totals VALUES ('a', 1)");
      assertThatThrownBy(() -> store(writer, 0, "a", new Total(2)))
          .hasMessageContaining("HY000, error 1205")
          .isInstanceOfSatisfying(
              ConnectorException.class, e -> assertThat(e.isRetriable()).isTrue());
    }
  }

  @Test
  void longTimesAndUnsignedNumbersDoNotWrapAround() throws Exception {
    record Odd(BigDecimal huge, String span, LocalTime time) {}
    server.sql("ALTER TABLE events ADD (huge bigint unsigned, span time, time time(3))");
    server.sql(
        "INSERT INTO events VALUES (1, NULL, NULL, 18446744073709551615, '30:00:00', '01:02:03.5')");
    var source = JdbcSource.polling(server.database(), "events", "id", RowMapping.of(Odd.class));
    try (var reader = reader(source.longestTransaction(Duration.ZERO))) {
      assertThat(rest(reader))
          .containsExactly(
              new Odd(
                  new BigDecimal("18446744073709551615"),
                  "30:00:00",
                  LocalTime.parse("01:02:03.5")));
    }
  }
}
