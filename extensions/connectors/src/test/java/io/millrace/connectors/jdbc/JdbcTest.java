package io.millrace.connectors.jdbc;

import static io.millrace.connectors.jdbc.Calls.assertFatal;
import static io.millrace.connectors.jdbc.Calls.open;
import static io.millrace.connectors.jdbc.Calls.readInto;
import static io.millrace.connectors.jdbc.Calls.reader;
import static io.millrace.connectors.jdbc.Calls.rest;
import static io.millrace.connectors.jdbc.Calls.store;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.Source;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.Samples;
import io.millrace.connectors.format.Samples.Flat;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import io.millrace.status.Status;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class JdbcTest {
  record Total(long totalCents) {}

  record Order(long id, int cents) {}

  private static Postgres postgres;

  @BeforeAll
  static void start() throws IOException {
    postgres = Postgres.start();
  }

  @AfterAll
  static void stop() throws IOException {
    if (postgres != null) {
      postgres.close();
    }
  }

  @BeforeEach
  void empty() throws SQLException {
    postgres.sql(
        "DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE orders (id bigint, cents int);"
            + " CREATE TABLE totals (customer text PRIMARY KEY, total_cents bigint CHECK (total_cents >= 0))");
  }

  private static JdbcSink<String, Total> totals(Database database, String table) {
    return JdbcSink.upsert(
        database, table, RowMapping.of("customer", String.class), RowMapping.of(Total.class));
  }

  private static JdbcSource<Order> orders() {
    return JdbcSource.polling(postgres.database(), "orders", "id", RowMapping.of(Order.class))
        .longestTransaction(Duration.ZERO);
  }

  @Test
  void upsertsAndDeletesMatchAMapWhateverFails() throws SQLException {
    var topology = Topology.builder();
    topology
        .table("t", Source.kafka("in", Codec.string(), Codec.json(Total.class)))
        .to(Sink.into("db", totals(postgres.database(), "public.totals")));
    Map<String, Long> expected = new HashMap<>();
    Random random = new Random(1);
    try (var driver =
        TestDriver.of(topology.build(), TestOptions.defaults().seed(1).withFaults())) {
      for (long n = 0; n < 200; n++) {
        String key = "'); DROP TABLE totals; --" + random.nextInt(30);
        Long value = random.nextInt(4) == 0 ? null : n;
        expected.compute(key, (unused, old) -> value);
        driver.input("in").send(key, value == null ? null : new Total(value));
        if (n % 20 == 19) {
          driver.run();
        }
      }
    }
    assertThat(postgres.sql("SELECT * FROM totals"))
        .containsExactlyInAnyOrderElementsOf(
            expected.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList());
  }

  @Test
  void aTableIsCopiedOnceThroughCrashesOfBothSides() throws Exception {
    postgres.sql(
        "CREATE TABLE copy (id bigint, cents int); INSERT INTO orders SELECT n, 1 FROM generate_series(-5, 4500) n");
    var topology = Topology.builder();
    topology.stream(Source.from("in", orders()))
        .to(
            Sink.into(
                "db", JdbcSink.insert(postgres.database(), "copy", RowMapping.of(Order.class))));
    try (var driver = TestDriver.of(topology.build())) {
      driver.run();
      postgres.sql("INSERT INTO orders VALUES (5000, 1), (5001, NULL)");
      postgres.crash();
      try {
        driver.advanceClock(Duration.ofSeconds(2));
        assertThat(driver.status().tasks())
            .flatMap(Status.Task::failures)
            .anyMatch(failure -> failure.contains("SQLSTATE"));
      } finally {
        postgres.resume();
      }
      driver.advanceClock(Duration.ofSeconds(20));
      driver.advanceClock(Duration.ofSeconds(20));
      assertThat(postgres.sql("SELECT count(*) FROM copy")).containsExactly("4507");
      driver.crash();
      driver.advanceClock(Duration.ofSeconds(2));
      assertThat(driver.deadLetters())
          .singleElement()
          .asString()
          .contains("column 'cents' has no value");
    }
    assertThat(postgres.sql("SELECT count(*), count(DISTINCT id) FROM copy"))
        .containsExactly("4507|4507");
  }

  @Test
  void offsetsGoToTheTableThatIsNamed() throws Exception {
    postgres.sql("CREATE TABLE noted (id bigint, cents int); INSERT INTO orders VALUES (1, 5)");
    var sink = JdbcSink.insert(postgres.database(), "noted", RowMapping.of(Order.class));
    var topology = Topology.builder();
    topology.stream(Source.from("in", orders())).to(Sink.into("db", sink.offsetsIn("own_offsets")));
    try (var driver = TestDriver.of(topology.build())) {
      driver.run();
    }
    assertThat(postgres.sql("SELECT * FROM noted")).containsExactly("1|5");
    assertThat(postgres.sql("SELECT * FROM own_offsets WHERE next_offset > 0")).hasSize(1);
  }

  @Test
  void aZombieCannotWriteOverItsSuccessor() throws Exception {
    try (var zombie = open(totals(postgres.database(), "totals"), 0);
        var owner = open(totals(postgres.database(), "totals"), 0)) {
      store(owner, 0, "a", new Total(1));
      store(owner, 1, "a", new Total(2));
      assertThatThrownBy(() -> store(zombie, 0, "a", new Total(1)))
          .isInstanceOfSatisfying(
              ConnectorException.class, e -> assertThat(e.isRetriable()).isTrue());
    }
    assertThat(postgres.sql("SELECT * FROM totals")).containsExactly("a|2");
    assertThatThrownBy(() -> open(totals(postgres.database(), "totals"), 5))
        .hasMessageContaining("lacks rows that it had committed");
    postgres.sql("UPDATE millrace_offsets SET next_offset = 5");
    try (var repaired = open(totals(postgres.database(), "totals"), 5)) {
      store(repaired, 5, "a", new Total(3));
    }
    assertThat(postgres.sql("SELECT * FROM totals")).containsExactly("a|3");
  }

  @Test
  void everyTypeComesBackFromATableWithAnAwkwardName() throws Exception {
    postgres.sql(
        """
        CREATE TABLE "Odd ""name""; --" (n serial, "Text" text, flag bool, small int2, number int4, big int8, single float4,
          wide float8, price numeric(7,2), total numeric, huge numeric, day date, time time, local timestamp,
          instant timestamptz, cabin varchar(20), id uuid, blob bytea, note text)""");
    String table = "Odd \"name\"; --";
    Format<Flat> shape = Format.csv(Flat.class);
    List<Flat> rows = Samples.many(300, 1, Samples::flat);
    try (var writer = open(JdbcSink.insert(postgres.database(), table, shape.mapping()), 0)) {
      writer.write(
          new SinkBatch<>(
              rows.stream().map(row -> new SinkBatch.Entry<Object, Flat>(null, row, 0)).toList(),
              0,
              1,
              0,
              SinkBatch.End.COMMIT));
      writer.prepare();
    }
    List<Flat> read = new ArrayList<>();
    try (var reader =
        reader(
            JdbcSource.polling(postgres.database(), table, "n", shape.mapping())
                .longestTransaction(Duration.ZERO))) {
      readInto(read, reader);
    }
    assertThat(Samples.shown(shape, read)).isEqualTo(Samples.shown(shape, rows));
  }

  @Test
  void aRowThatCommitsAfterAHigherOneIsNotMissed() throws Exception {
    List<Order> rows = new ArrayList<>();
    try (Connection slow = postgres.connect();
        var reader = reader(orders().longestTransaction(Duration.ofSeconds(2)))) {
      slow.setAutoCommit(false);
      Postgres.sql(slow, "INSERT INTO orders VALUES (1, 0)");
      postgres.sql("INSERT INTO orders VALUES (2, 0)");
      SplitReader.Next next = readInto(rows, reader);
      slow.commit();
      while (next == SplitReader.Next.MORE) {
        next = readInto(rows, reader);
      }
    }
    assertThat(rows).extracting(Order::id).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders", "seen"})
  void aWriterIsAwaitedHoweverLongItTakes(String table) throws Exception {
    postgres.sql("CREATE VIEW seen AS SELECT * FROM orders");
    var source =
        JdbcSource.polling(postgres.database(), table, "id", RowMapping.of(Order.class))
            .longestTransaction(Duration.ZERO);
    List<Order> rows = new ArrayList<>();
    try (Connection slow = postgres.connect();
        var reader = reader(source)) {
      slow.setAutoCommit(false);
      Postgres.sql(slow, "INSERT INTO orders VALUES (1, 0)");
      postgres.sql("INSERT INTO orders VALUES (2, 0)");
      SplitReader.Next next = readInto(rows, reader);
      assertThat(rows).isEmpty();
      slow.commit();
      while (next == SplitReader.Next.MORE) {
        next = readInto(rows, reader);
      }
    }
    assertThat(rows).extracting(Order::id).containsExactly(1L, 2L);
  }

  @Test
  void noColumnRoundsOrShiftsAValueInSilence() throws Exception {
    postgres.sql("CREATE TABLE t (price numeric(7,2), whole int, day date, at timestamptz)");
    assertFatal(
        () -> insert("price", BigDecimal.class, new BigDecimal("1.005")), "price of t would round");
    assertFatal(() -> insert("whole", Double.class, 1.5), "whole of t would round");
    assertFatal(() -> insert("day", Instant.class, Instant.ofEpochSecond(1)), "time of day");
    insert("price", BigDecimal.class, new BigDecimal("1.500"));
    insert("at", LocalDate.class, LocalDate.EPOCH);
    insert("at", String.class, "1970-01-01 00:00");
    assertThat(postgres.sql("SELECT sum(price), count(*) FILTER (WHERE at = 'epoch') FROM t"))
        .containsExactly("1.50|2");
  }

  /** In a session that is far from UTC. */
  private static <V> void insert(String column, Class<V> type, V value) throws Exception {
    DataSource pool =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            Connection connection = postgres.connect();
            Postgres.sql(
                connection, "SET TIME ZONE 'Asia/Tokyo'; DROP TABLE IF EXISTS millrace_offsets");
            return connection;
          }
        };
    try (var writer =
        open(JdbcSink.insert(Database.of(pool), "t", RowMapping.of(column, type)), 0)) {
      store(writer, 0, null, value);
    }
  }

  @Test
  void aTimestampWillDoUntilItRepeats() throws Exception {
    postgres.sql(
        "ALTER TABLE orders ADD at timestamptz; INSERT INTO orders VALUES (1, 0, '2024-01-01 00:00:00.000002Z'), (2, 0, '2024-01-01 00:00:00.000001Z')");
    var source =
        JdbcSource.polling(postgres.database(), "orders", "at", RowMapping.of(Order.class))
            .longestTransaction(Duration.ZERO)
            .every(Duration.ZERO);
    List<Order> rows = new ArrayList<>();
    try (var reader = reader(source)) {
      readInto(rows, reader);
      assertThat(rows).extracting(Order::id).containsExactly(2L, 1L);
      postgres.sql(
          "INSERT INTO orders VALUES (3, 0, '2024-01-01 00:00:00.000002Z'), (4, 0, now())");
      assertThatThrownBy(() -> readInto(rows, reader))
          .hasMessageContaining("same value in two rows");
    }
  }

  @Test
  void failuresNameTheCauseAndNoSecret() throws Exception {
    assertFatal(
        () -> open(totals(Database.at(postgres.url() + "?user=test&password=secret"), "totals"), 0),
        "password is wrong");
    assertFatal(() -> open(totals(postgres.database(), "Totals"), 0), "no such table");
    assertFatal(
        () -> open(totals(postgres.database(), "orders"), 0), "lacks the columns [customer]");
    try (var writer = open(totals(postgres.database(), "totals"), 0)) {
      assertFatal(() -> store(writer, 0, "secret", new Total(-1)), "breaks a constraint");
    }
    assertThat(postgres.sql("SELECT next_offset FROM millrace_offsets")).containsExactly("0");
    assertThatThrownBy(() -> Database.at("jdbc:other:password=secret"))
        .hasMessageContaining("driver")
        .hasMessageNotContaining("secret");
  }

  @Test
  void anotherDatabaseGetsUpdatesAndInserts(@TempDir Path folder) throws Exception {
    String url = "jdbc:duckdb:" + folder.resolve("db");
    try (Connection duck = DriverManager.getConnection(url)) {
      Postgres.sql(duck, "CREATE TABLE totals (customer text, total_cents bigint)");
      try (var writer = open(totals(Database.at(url), "totals"), 0)) {
        store(writer, 0, "a", new Total(1));
        store(writer, 1, "b", new Total(2));
        store(writer, 2, "a", new Total(3));
        store(writer, 3, "b", null);
      }
      assertThat(Postgres.sql(duck, "SELECT * FROM totals")).containsExactly("a|3");
    }
  }

  @Test
  void keysThatAnUnknownDatabaseTakesForTheSameStopTheApplication(@TempDir Path folder)
      throws Exception {
    String url = "jdbc:duckdb:" + folder.resolve("db");
    try (Connection duck = DriverManager.getConnection(url)) {
      Postgres.sql(duck, "CREATE TABLE totals (customer text COLLATE NOCASE, total_cents bigint)");
      try (var writer = open(totals(Database.at(url), "totals"), 0)) {
        store(writer, 0, "Bob", new Total(1));
        store(writer, 1, "Bob", new Total(2));
      }
      for (Total change : new Total[] {new Total(3), null}) {
        try (var writer = open(totals(Database.at(url), "totals"), 0)) {
          assertFatal(() -> store(writer, 2, "bob", change), "collation of customer");
        }
      }
      assertThat(Postgres.sql(duck, "SELECT * FROM totals")).containsExactly("Bob|2");
    }
  }

  @Test
  void aDeleteThatAnInsertCannotWriteIsADeadLetter() throws SQLException {
    var topology = Topology.builder();
    var inserts = JdbcSink.insert(postgres.database(), "orders", RowMapping.of(Order.class));
    topology
        .table("t", Source.kafka("in", Codec.string(), Codec.json(Order.class)))
        .to(Sink.into("db", inserts));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("k", new Order(1, 2));
      driver.run();
      driver.input("in").send("k", null);
      assertThat(driver.deadLetters()).singleElement().asString().contains("can only add rows");
    }
    assertThat(postgres.sql("SELECT * FROM orders")).containsExactly("1|2");
  }

  private static JdbcSource<Order> eagerly() {
    return orders().every(Duration.ZERO);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE orders ALTER id SET NOT NULL, ALTER id ADD GENERATED ALWAYS AS IDENTITY (CACHE 20)",
        "CREATE SEQUENCE orders_id_seq CACHE 20; ALTER TABLE orders ALTER id SET DEFAULT nextval('orders_id_seq')"
      })
  void aSequenceThatEachWriterCachesIsRefusedUntilItIsNot(String numbering) throws Exception {
    postgres.sql(numbering);
    assertFatal(() -> reader(eagerly()), "ALTER SEQUENCE orders_id_seq CACHE 1");
    postgres.sql("ALTER SEQUENCE orders_id_seq CACHE 1");
    try (Connection one = postgres.connect();
        Connection other = postgres.connect();
        var reader = reader(eagerly())) {
      for (long id = 1; id <= 6; id++) {
        Postgres.sql(id % 2 == 0 ? one : other, "INSERT INTO orders (cents) VALUES (0)");
        assertThat(rest(reader)).containsExactly(new Order(id, 0));
      }
    }
  }

  @Test
  void writersWithBlocksOfFiftyStopTheApplicationAlsoAfterARestart() throws Exception {
    postgres.sql("INSERT INTO orders VALUES (1, 0), (51, 0)");
    try (var driver = TestDriver.of(ids(orders()))) {
      assertThat(driver.output("out").values()).containsExactly(1L, 51L);
      postgres.sql("INSERT INTO orders VALUES (2, 0), (52, 0)");
      assertThatThrownBy(() -> driver.advanceClock(Duration.ofSeconds(2)))
          .hasMessageContaining("has got a row with id at 2 after higher ones");
    }
    var position = new Split.Position(2, 51);
    try (var reader = reader(eagerly(), position)) {
      assertFatal(() -> rest(reader), "a row with id up to 51");
    }
    try (var reader = reader(eagerly().allowingMissedRows(), position)) {
      assertThat(rest(reader)).extracting(Order::id).containsExactly(52L);
    }
    postgres.sql("UPDATE orders SET id = 53 WHERE id = 2");
    try (var reader = reader(eagerly(), position)) {
      assertThat(rest(reader)).extracting(Order::id).containsExactly(52L, 53L);
    }
  }

  @Test
  void aRowWithoutAValueStopsTheSource() throws Exception {
    try (var reader = reader(eagerly())) {
      assertThat(rest(reader)).isEmpty();
      postgres.sql("INSERT INTO orders VALUES (NULL, 0)");
      assertFatal(() -> rest(reader), "id is null");
    }
  }

  @Test
  void aDeleteDoesNotHideALateRow() throws Exception {
    postgres.sql("INSERT INTO orders VALUES (1, 0), (3, 0), (5, 0)");
    try (var reader = reader(eagerly())) {
      rest(reader);
      postgres.sql("DELETE FROM orders WHERE id < 5; INSERT INTO orders VALUES (2, 0)");
      assertFatal(() -> rest(reader), "id at 2");
    }
  }

  private static Topology ids(JdbcSource<Order> source) {
    var topology = Topology.builder();
    topology.stream(Source.from("in", source))
        .mapValues(Order::id)
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    return topology.build();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void norDoesOneAmongOldRowsOrDuringAStop(boolean duringAStop) throws Exception {
    postgres.sql(
        "INSERT INTO orders SELECT n, 0 FROM generate_series(1, 5000) n WHERE n % 50 <> 7");
    try (var driver = TestDriver.of(ids(orders()))) {
      driver.run();
      postgres.sql("DELETE FROM orders WHERE id < 20; UPDATE orders SET id = 6000 WHERE id = 99");
      driver.restart();
      assertThat(driver.output("out").values()).hasSize(4901);
      if (duringAStop) {
        driver.stop();
      }
      postgres.sql("DELETE FROM orders WHERE id < 40; INSERT INTO orders VALUES (2507, 0)");
      assertThatThrownBy(
              () -> {
                if (duringAStop) {
                  driver.restart();
                }
                for (int poll = 0; poll < 6; poll++) {
                  driver.advanceClock(Duration.ofSeconds(2));
                }
              })
          .hasMessageContaining("has got a row with id at 2507");
    }
  }

  /** No two ids are consecutive, so nothing short of all of them tells which were read. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void norDoesOneFarBehindInATableFullOfGaps(boolean duringAStop) throws Exception {
    postgres.sql(
        "INSERT INTO orders SELECT 2 * n, 0 FROM generate_series(1, 26000) n; CREATE INDEX ON orders (id)");
    var topology = Topology.builder();
    topology.stream(Source.from("in", orders()))
        .filter((key, order) -> order.cents() > 0)
        .mapValues(Order::id)
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    try (var driver = TestDriver.of(topology.build())) {
      driver.run();
      postgres.sql("DELETE FROM orders WHERE id < 23000; INSERT INTO orders VALUES (60000, 1)");
      driver.advanceClock(Duration.ofSeconds(2));
      driver.loseLocalState();
      assertThat(driver.output("out").values()).containsExactly(60000L);
      if (duringAStop) {
        driver.stop();
      }
      long late = duringAStop ? 30001 : 3;
      postgres.sql(
          "DELETE FROM orders WHERE id = 30000; INSERT INTO orders VALUES (" + late + ", 0)");
      assertThatThrownBy(
              () -> {
                if (duringAStop) {
                  driver.restart();
                  driver.run();
                } else {
                  driver.advanceClock(Duration.ofSeconds(2));
                }
              })
          .hasMessageContaining("has got a row with id at " + late);
    }
  }

  @Test
  void aRowIsLateWhereAllHaveBeenPurged() throws Exception {
    postgres.sql("INSERT INTO orders SELECT 2 * n, 0 FROM generate_series(1, 4200) n");
    try (var driver = TestDriver.of(ids(orders()))) {
      driver.run();
      postgres.sql("DELETE FROM orders WHERE id < 8000; INSERT INTO orders VALUES (9000, 0)");
      driver.restart();
      assertThat(driver.output("out").values()).hasSize(4201);
      driver.stop();
      postgres.sql("INSERT INTO orders VALUES (3, 0)");
      assertThatThrownBy(
              () -> {
                driver.restart();
                driver.run();
              })
          .hasMessageContaining("has got a row with id at 3");
    }
  }

  record Document(long id, String body) {}

  @Test
  void aPageIsBoundedInBytesAndAHugeRowIsNotFetched() throws Exception {
    postgres.sql(
        "CREATE TABLE t AS SELECT n AS id, repeat('x', CASE n WHEN 50 THEN 20000000 ELSE 100000 END) AS body FROM generate_series(1, 100) n");
    var source =
        JdbcSource.polling(postgres.database(), "t", "id", RowMapping.of(Document.class))
            .longestTransaction(Duration.ZERO);
    List<Document> page = new ArrayList<>();
    try (var reader = reader(source)) {
      readInto(page, reader);
    }
    assertThat(page).hasSize(11);

    var topology = Topology.builder();
    topology.stream(Source.from("in", source))
        .mapValues(Document::id)
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    try (var driver = TestDriver.of(topology.build())) {
      assertThat(driver.output("out").values()).hasSize(99).doesNotHaveDuplicates();
      assertThat(driver.deadLetters())
          .singleElement()
          .asString()
          .contains("id 50 has more than 16777216 bytes");
    }
  }

  @Test
  void aTableThatIsNumberedAnewStopsTheSource() throws Exception {
    String two = "INSERT INTO orders (cents) VALUES (0), (0);";
    postgres.sql("ALTER TABLE orders DROP id, ADD id serial;" + two + two);
    try (var reader = reader(eagerly())) {
      rest(reader);
      postgres.sql("DELETE FROM orders WHERE id = 4");
      assertThat(rest(reader)).isEmpty();
      postgres.sql("TRUNCATE orders RESTART IDENTITY;" + two);
      assertFatal(() -> rest(reader), "numbered anew");
    }
  }

  @Test
  void aCrashInMidBatchLosesNoRowAndPurgedRowsAreForgotten() throws Exception {
    postgres.sql(
        "INSERT INTO orders SELECT 2 * n, 0 FROM generate_series(1, 12500) n; CREATE INDEX ON orders (id)");
    var memory = new Calls.Memory();
    try (var reader = reader(orders())) {
      rest(reader, memory);
    }
    assertThat(memory.pages).hasSize(1);

    postgres.sql("DELETE FROM orders WHERE id < 24000; INSERT INTO orders VALUES (24801, 0)");
    try (var reader = reader(orders(), new Split.Position(12400, 24800))) {
      reader.recall(memory.memo);
      assertThat(rest(reader, memory)).hasSize(101);
    }
    assertThat(memory.pages).isEmpty();
  }

  /** Rows have even ids, so an odd one is late wherever it is. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void onlyALateRowStopsASourceWhoseTableIsPurgedAndUpdated(int seed) throws Exception {
    Random random = new Random(seed);
    long[] millis = {0};
    InstantSource clock = () -> Instant.ofEpochMilli(millis[0] += 1000);
    var source = orders();
    Split split = source.splits().get(0);
    int top = 0;
    long count = 0;
    var memory = new Calls.Memory();
    try (Connection writer = postgres.connect()) {
      Postgres.sql(writer, "CREATE INDEX ON orders (id)");
      var reader = source.open(split, Split.Position.START, clock);
      for (int round = 0; round < 6; round++) {
        int added = round == 0 && seed <= 2 ? 60_000 : 1 + random.nextInt(1500);
        int from = random.nextInt(top + 1);
        Postgres.sql(
            writer,
            """
            DELETE FROM orders WHERE id BETWEEN %d AND %d;
            INSERT INTO orders SELECT 2 * n, 0 FROM generate_series(%d, %d) n;
            UPDATE orders SET id = %d WHERE id = (SELECT min(id) FROM orders WHERE id > %2$d)"""
                .formatted(
                    from,
                    Math.min(top, from + 999),
                    top / 2 + 1,
                    top / 2 + added,
                    top + 2 * added + 2));
        List<Order> rows = rest(reader, memory);
        assertThat(rows.size()).isBetween(added, added + 1);
        count += rows.size();
        top += 2 * added + 2;
        if (round == 3 && seed % 2 == 0) {
          reader.close();
          // Without a memo, as after a release that kept none.
          reader = source.open(split, new Split.Position(count, top), clock);
        }
      }
      try (var last = reader) {
        ThrowingCallable aRound =
            () -> {
              for (int poll = 0; poll < 4; poll++) {
                rest(last, memory);
              }
            };
        assertThatCode(aRound).doesNotThrowAnyException();
        Postgres.sql(
            writer,
            "DELETE FROM orders WHERE id BETWEEN %d - 20 AND %1$d + 20; INSERT INTO orders VALUES (%1$d, 0)"
                .formatted(random.nextInt(top) | 1));
        assertFatal(aRound, "has got a row");
      }
    }
  }

  @Test
  void keysThatTheTableTakesForTheSameAreNotMerged() throws Exception {
    postgres.sql("CREATE EXTENSION citext; ALTER TABLE totals ALTER customer TYPE citext");
    try (var writer = open(totals(postgres.database(), "totals"), 0)) {
      store(writer, 0, "Bob", new Total(1));
      store(writer, 1, "Bob", new Total(2));
      store(writer, 2, "bob", null);
      assertFatal(() -> store(writer, 3, "bob", new Total(3)), "differ only in case");
    }
    assertThat(postgres.sql("SELECT * FROM totals")).containsExactly("Bob|2");
  }

  @Test
  void aKeyIsNotRoundedToAnother() throws Exception {
    postgres.sql("CREATE TABLE t (at timestamptz(3) PRIMARY KEY, total_cents int)");
    var keys = RowMapping.of("at", Instant.class);
    var sink = JdbcSink.upsert(postgres.database(), "t", keys, RowMapping.of(Total.class));
    try (var writer = open(sink, 0)) {
      store(writer, 0, Instant.ofEpochMilli(1), new Total(1));
      assertFatal(
          () -> store(writer, 1, Instant.ofEpochSecond(0, 1_001_000), new Total(2)), "round a key");
    }
  }

  @Test
  void whatNoRetryCanCureIsNotRetried() throws Exception {
    postgres.sql("CREATE VIEW sums AS SELECT id, sum(cents) AS cents FROM orders GROUP BY id");
    var sink = JdbcSink.insert(postgres.database(), "sums", RowMapping.of(Order.class));
    try (var writer = open(sink, 0)) {
      assertFatal(() -> store(writer, 0, null, new Order(1, 1)), "SQLSTATE 55000");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "//127.0.0.1:1?password=secret",
        "//127.0.0.1:1/a/b?password=secret",
        "//127.0.0.1:1&password=secret",
        "//user:secret@127.0.0.1/db",
        "/user:secret@127.0.0.1/db",
        "//user:secret?more@127.0.0.1/db",
        "//user:secret/more@127.0.0.1/db",
        "/127.0.0.1/db?password=secret",
        "//127.0.0.1/db?password=secret%zz"
      })
  void theDriverIsNotShownThePasswordOfABadUrl(String rest) throws Throwable {
    String logged =
        driverLog(
            () ->
                assertThatThrownBy(() -> Database.at("jdbc:postgresql:" + rest))
                    .hasMessageContaining("URL")
                    .hasMessageNotContaining("secret"));
    assertThat(logged).doesNotContain("secret");
  }

  @Test
  void noDriverLogsThePasswordOfAGoodUrl() throws Throwable {
    String encoded = Postgres.PASSWORD.replace("-", "%2D");
    String logged =
        driverLog(
            () -> {
              Database.at(postgres.url() + "?password=" + encoded + "&user=test").connect().close();
              assertThatThrownBy(() -> Database.at("jdbc:other://db;password=secret"))
                  .hasMessageContaining("No JDBC driver");
            });
    assertThat(logged)
        .contains("Connecting with URL")
        .doesNotContain(encoded, Postgres.PASSWORD, "secret");
  }

  /** All that PostgreSQL's driver logs meanwhile, at any level. */
  private static String driverLog(Executable action) throws Throwable {
    var logged = new ByteArrayOutputStream();
    var handler = new StreamHandler(logged, new SimpleFormatter());
    handler.setLevel(Level.ALL);
    Logger driver = Logger.getLogger("org.postgresql");
    driver.setLevel(Level.ALL);
    driver.addHandler(handler);
    try {
      action.execute();
    } finally {
      driver.setLevel(null);
      driver.removeHandler(handler);
      handler.close();
    }
    return logged.toString(UTF_8);
  }
}
