package io.millrace.sql.oracle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.sql.DataFrame;
import io.millrace.sql.Row;
import io.millrace.sql.SqlException;
import io.millrace.sql.SqlSession;
import io.millrace.sql.oracle.Fixture.Message;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.TestOutput;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Each query under {@code resources/oracle} ends with the rows that DuckDB gives in batch, in every
 * output mode that takes it, on several partitions and instances, with and without crashes.
 *
 * <p>{@code -Doracle.seed=N} draws other tables and faults, and {@code -Doracle.only=REGEX} picks
 * queries by title.
 */
class OracleTest {
  private static final long SEED = Long.getLong("oracle.seed", 1);
  private static final Pattern ONLY = Pattern.compile(System.getProperty("oracle.only", ""));
  private static final Map<String, String> VIEWS = new LinkedHashMap<>();

  static {
    VIEWS.put(
        "paid_orders", "SELECT id, customer, ts, qty * price AS total FROM orders WHERE paid");
    VIEWS.put(
        "spending", "SELECT customer, SUM(total) AS spent FROM paid_orders GROUP BY customer");
  }

  private final DuckDb duckDb = new DuckDb();

  OracleTest() throws SQLException {}

  @AfterEach
  void close() throws SQLException {
    duckDb.close();
  }

  @TestFactory
  Stream<DynamicTest> randomTables() throws SQLException {
    List<Fixture> tables = load(RandomTables.of(SEED));
    for (Map.Entry<String, String> view : VIEWS.entrySet()) {
      duckDb.execute("CREATE VIEW " + view.getKey() + " AS " + view.getValue());
    }
    duckDb.execute("CREATE MACRO div(a, b) AS a // b");
    duckDb.execute("CREATE MACRO initial(text) AS upper(text[1])");
    duckDb.execute("CREATE MACRO with_tax(price, percent) AS price * (100 + percent) * 0.01");
    return tests(tables, "scalars", "aggregates", "joins", "subqueries", "ranking", "windows");
  }

  @TestFactory
  Stream<DynamicTest> dataFrames() throws SQLException {
    List<Fixture> tables = load(RandomTables.of(SEED));
    return Query.in("frames")
        .filter(query -> ONLY.matcher(query.title()).find())
        .map(
            query ->
                dynamicTest(
                    query.title(),
                    () -> check(query, tables, sql -> Frames.named(query.title(), sql))));
  }

  @TestFactory
  Stream<DynamicTest> publicData() throws SQLException {
    assumeTrue(Files.exists(PublicTables.FOLDER.resolve("flights.jsonl")), "needs -Dmillrace.data");
    return tests(load(PublicTables.read(duckDb)), "public-data");
  }

  private List<Fixture> load(List<Fixture> tables) throws SQLException {
    for (Fixture table : tables) {
      duckDb.load(table);
    }
    return tables;
  }

  private Stream<DynamicTest> tests(List<Fixture> tables, String... files) {
    return Stream.of(files)
        .flatMap(Query::in)
        .filter(query -> ONLY.matcher(query.title()).find())
        .map(
            query ->
                dynamicTest(
                    query.title(), () -> check(query, tables, sql -> sql.query(query.sql()))));
  }

  private void check(Query query, List<Fixture> tables, Function<SqlSession, DataFrame> planning)
      throws SQLException {
    List<List<@Nullable Object>> rows = duckDb.answer(query);
    if (SEED == 1) {
      assertEquals(query.empty(), rows.isEmpty(), "Whether DuckDB finds no rows");
    }
    Topology.Builder builder = Topology.builder();
    DataFrame frame = planning.apply(session(builder, query, tables));
    Set<OutputMode> modes = writeInEachMode(frame, query);
    Topology topology = builder.build();

    long seed = SEED * 31 + query.title().hashCode();
    TestOptions shared = TestOptions.defaults().partitions(3).instances(2).seed(seed);
    for (TestOptions options : List.of(shared.seed(0), shared.withFaults())) {
      try (TestDriver driver = TestDriver.of(topology, options)) {
        send(driver, query, tables, new Random(seed));
        driver.closeTime();
        assertEquals(List.of(), driver.deadLetters());
        for (OutputMode mode : modes) {
          TestOutput<Row, Row> output = driver.output(topic(mode));
          boolean keyed =
              mode != OutputMode.APPEND
                  && output.records().stream().anyMatch(row -> row.key() != null);
          new Answer(rows)
              .check(mode.toString(), keyed ? output.latest().values() : output.values());
        }
      }
    }
  }

  private static SqlSession session(Topology.Builder builder, Query query, List<Fixture> tables) {
    SqlSession sql = SqlSession.on(builder, query.zone());
    tables.forEach(table -> sql.table(table.name(), table.table()));
    if (usesViews(query)) {
      VIEWS.forEach(sql::view);
    }
    sql.function(
        "initial",
        String.class,
        String.class,
        text -> text.substring(0, 1).toUpperCase(Locale.ROOT));
    sql.function(
        "with_tax",
        BigDecimal.class,
        BigDecimal.class,
        Integer.class,
        (price, percent) -> price.multiply(BigDecimal.valueOf(100 + percent, 2)));
    return sql;
  }

  private static Set<OutputMode> writeInEachMode(DataFrame frame, Query query) {
    Set<OutputMode> modes = EnumSet.noneOf(OutputMode.class);
    List<String> refusals = new ArrayList<>();
    for (OutputMode mode : OutputMode.values()) {
      try {
        frame.writeTo(topic(mode), mode, Sink.kafka(topic(mode)));
        modes.add(mode);
      } catch (SqlException refusal) {
        refusals.add(refusal.getMessage());
      }
    }
    assertFalse(modes.isEmpty(), refusals::toString);
    assertTrue(!query.appends() || modes.contains(OutputMode.APPEND), refusals::toString);
    return modes;
  }

  /** Mixes the topics, and commits now and then, so that early results have to be taken back. */
  private static void send(TestDriver driver, Query query, List<Fixture> tables, Random random) {
    List<Fixture> turns = new ArrayList<>();
    for (Fixture table : tables) {
      if (query.mentions(table.name()) || (table.name().equals("orders") && usesViews(query))) {
        turns.addAll(Collections.nCopies(table.messages().size(), table));
      }
    }
    Collections.shuffle(turns, random);
    Map<String, Integer> sent = new HashMap<>();
    for (Fixture table : turns) {
      Message message = table.messages().get(sent.merge(table.name(), 1, Integer::sum) - 1);
      byte[] key =
          message.key() instanceof Integer id
              ? Codec.ints().encode(id)
              : utf8((String) message.key());
      driver.input(table.name(), Codec.bytes(), Codec.bytes()).send(key, utf8(message.json()));
      if (random.nextInt(turns.size()) < 4) {
        driver.run();
      }
    }
  }

  private static byte @Nullable [] utf8(@Nullable String text) {
    return text == null ? null : Codec.string().encode(text);
  }

  private static boolean usesViews(Query query) {
    return VIEWS.keySet().stream().anyMatch(query::mentions);
  }

  private static String topic(OutputMode mode) {
    return "out-" + mode.name().toLowerCase(Locale.ROOT);
  }
}
