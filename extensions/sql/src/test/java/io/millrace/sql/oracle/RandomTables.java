package io.millrace.sql.oracle;

import io.millrace.connect.Source;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlTable;
import io.millrace.sql.oracle.Fixture.Message;
import io.millrace.state.Codec;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A small shop, drawn from a seed: few distinct values, many nulls, and times out of order. */
final class RandomTables {
  private static final JsonMapper JSON = new JsonMapper();

  /** The orders cross midnight after a leap day. */
  private static final LocalDateTime START = LocalDateTime.parse("2024-02-29T23:00:00");

  /** The visits cross the start of summer time in the United States. */
  private static final Instant FIRST_VISIT = Instant.parse("2024-03-10T00:00:00Z");

  private static final Duration DELAY = Duration.ofMinutes(30);
  private static final int ORDERS = 60;
  private static final int NULL_ONE_IN = 6;

  private final Random random;

  private RandomTables(long seed) {
    random = new Random(seed);
  }

  static List<Fixture> of(long seed) {
    RandomTables tables = new RandomTables(seed);
    List<Message> rates = tables.rates();
    String customerColumns = "name VARCHAR, region VARCHAR, credit INT";
    String rateColumns = "currency VARCHAR NOT NULL, rate DECIMAL(6, 4), ts TIMESTAMP NOT NULL";
    return List.of(
        Fixture.of(
            "orders",
            "id BIGINT NOT NULL, customer INT, product VARCHAR, qty INT, price DECIMAL(10, 2),"
                + " currency VARCHAR, weight DOUBLE, paid BOOLEAN, note VARCHAR, due DATE,"
                + " tags ARRAY<VARCHAR>, ts TIMESTAMP NOT NULL",
            events(ORDERS, tables::order),
            table -> table.withWatermark("ts", DELAY)),
        Fixture.of(
            "payments",
            "id INT NOT NULL, order_id BIGINT, amount DECIMAL(12, 3), channel VARCHAR,"
                + " ts TIMESTAMP NOT NULL",
            events(ORDERS * 2 / 3, tables::payment),
            table -> table.withWatermark("ts", DELAY)),
        new Fixture(
            "customers",
            SqlTable.json(
                    Schema.parse(customerColumns),
                    rows -> Source.kafka("customers", Codec.ints(), rows))
                .withKey("id", Integer.class)
                .upsert("id"),
            tables.customers(),
            customerColumns + ", id INT"),
        Fixture.of(
            "rates",
            rateColumns,
            rates,
            table -> table.withWatermark("ts", DELAY).upsert("currency")),
        Fixture.of(
            "rate_history",
            rateColumns,
            rates.stream().map(rate -> new Message(null, rate.json())).toList(),
            table -> table),
        Fixture.of(
            "visits",
            "id INT, seen TIMESTAMP_LTZ, city VARCHAR PATH '$.address.city',"
                + " device ROW(os VARCHAR, version INT), extra VARCHAR",
            events(30, tables::visit),
            table -> table),
        Fixture.of("marks", "k VARCHAR, v INT", events(40, tables::mark), table -> table),
        Fixture.of("blanks", "k VARCHAR, v INT", List.of(), table -> table),
        products());
  }

  private Map<String, Object> order(int id) {
    return object(
        "id", id,
        "customer", maybe(random.nextInt(10)),
        "product", oneOf("tea", "coffee", "cocoa", "toast", "jam"),
        "qty", maybe(random.nextInt(-3, 9)),
        "price",
            random.nextInt(4) == 0
                ? oneOf(cents(2000), cents(10), cents(-250))
                : maybe(cents(random.nextInt(10_000))),
        "currency", oneOf("EUR", "GBP", "NOK", "XXX"),
        "weight", maybe(random.nextDouble(30)),
        "paid", maybe(random.nextBoolean()),
        "note",
            oneOf("", " rush ", "Rush at 5", "gift wrap", "50% off", "it's late", "größe 東京", "42"),
        "due", maybe(LocalDate.of(2023, 12, 25).plusDays(random.nextInt(9) * 12L + 1).toString()),
        "tags",
            maybe(
                Stream.generate(() -> oneOf("new", "sale", "bulk"))
                    .limit(random.nextInt(4))
                    .toList()),
        // Distinct, on whole minutes so that some meet the ends of windows, and every third behind.
        "ts", minute(2 * id - (id % 3 == 0 ? 7 : 0)));
  }

  private Map<String, Object> payment(int id) {
    int order = Math.max(0, id * 3 / 2 - random.nextInt(3));
    return object(
        "id", id,
        "order_id", maybe(random.nextInt(4) == 0 ? random.nextInt(10) : order),
        "amount",
            maybe(cents(random.nextBoolean() ? 100 * random.nextInt(6) : random.nextInt(9_000))),
        "channel", oneOf("card", "cash", "voucher"),
        "ts", minute(2 * order + random.nextInt(-3, 18)));
  }

  private Map<String, Object> visit(int id) {
    return object(
        "id", id,
        "seen", maybe(FIRST_VISIT.plusMillis(random.nextInt(20 * 3_600_000)).toString()),
        "address", maybe(object("city", oneOf("Oslo", "Lima", "Pune"))),
        "device", maybe(object("os", oneOf("linux", "ios"), "version", maybe(random.nextInt(20)))),
        "extra",
            oneOf("{\"plan\":{\"name\":\"pro\"}}", "{\"plan\":{}}", "{\"plan\":{\"name\":7}}"));
  }

  private Map<String, Object> mark(int unused) {
    return object("k", oneOf("tea", "coffee", "milk"), "v", maybe(random.nextInt(5)));
  }

  private List<Message> customers() {
    List<Message> changes = new ArrayList<>();
    for (int change = 0; change < 40; change++) {
      int id = random.nextInt(12);
      Map<String, Object> row =
          object(
              "id", id,
              "name", oneOf("Ann", "Bo", "Cy", "Di", "Ed"),
              "region", oneOf("north", "south", "west"),
              "credit", maybe(10 * random.nextInt(10)));
      changes.add(new Message(id, random.nextInt(4) == 0 ? null : JSON.writeValueAsString(row)));
    }
    return changes;
  }

  private List<Message> rates() {
    List<Message> versions = new ArrayList<>();
    for (int minute = 10; minute < 2 * ORDERS; minute += random.nextInt(1, 12)) {
      String currency = List.of("EUR", "GBP", "NOK").get(random.nextInt(3));
      BigDecimal rate = BigDecimal.valueOf(random.nextInt(20_000), 4);
      Map<String, Object> row =
          object("currency", currency, "rate", maybe(rate), "ts", minute(minute));
      versions.add(new Message(currency, JSON.writeValueAsString(row)));
    }
    return versions;
  }

  /** Static, and with a name that occurs twice. */
  private static Fixture products() {
    String columns = "name VARCHAR, category VARCHAR, list_price DECIMAL(6, 2)";
    List<Object[]> rows =
        List.of(
            new Object[] {"tea", "drink", cents(250)},
            new Object[] {"tea", "gift", cents(4000)},
            new Object[] {"coffee", "drink", null},
            new Object[] {"toast", null, cents(199)},
            new Object[] {"soup", "food", cents(650)},
            new Object[] {null, "food", cents(100)});
    return new Fixture(
        "products",
        SqlTable.of(Schema.parse(columns), rows),
        events(
            rows.size(),
            i ->
                object(
                    "name",
                    rows.get(i)[0],
                    "category",
                    rows.get(i)[1],
                    "list_price",
                    rows.get(i)[2])),
        columns);
  }

  private static List<Message> events(int count, IntFunction<Map<String, Object>> row) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Message(null, JSON.writeValueAsString(row.apply(i))))
        .toList();
  }

  private static Map<String, Object> object(@Nullable Object... namesAndValues) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fields.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return fields;
  }

  private @Nullable Object maybe(Object value) {
    return random.nextInt(NULL_ONE_IN) == 0 ? null : value;
  }

  private @Nullable Object oneOf(Object... values) {
    return maybe(values[random.nextInt(values.length)]);
  }

  private static BigDecimal cents(long cents) {
    return BigDecimal.valueOf(cents, 2);
  }

  private static String minute(int minute) {
    return START.plusMinutes(minute).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
  }
}
