package io.millrace.benchmarks.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.process.Change;
import io.millrace.process.KeyValue;
import io.millrace.sql.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/**
 * The {@link HeapShape}s of SQL's regular joins, rankings and groups. Row {@code i} has the amount
 * {@code i}.
 */
final class SqlShapes {
  private static final int ROWS = 300_000;
  private static final int LARGE_ROWS = 1_000;
  private static final String NOTE = "x".repeat(1000);
  private static final String LARGE_NOTE = NOTE.repeat(300);

  private static final String JOIN =
      "SELECT l.k, l.amount + r.amount, l.note FROM l JOIN r ON l.k = r.k";
  private static final String LEFT_JOIN =
      "SELECT l.k, l.amount + COALESCE(r.amount, -1), l.note FROM l LEFT JOIN r ON l.k = r.k AND l.amount >= r.amount";
  private static final String LEFT_JOIN_ON_KEYS =
      "SELECT l.k, l.amount + COALESCE(r.amount, -1), l.note FROM l LEFT JOIN r ON l.k = r.k";
  private static final String TOP =
      """
      SELECT k, amount, note
      FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY amount DESC) AS place FROM l) t
      WHERE place <= 3
      """;
  private static final String GROUP = "SELECT k, SUM(amount), MAX(note) FROM l GROUP BY k";
  private static final String DISTINCT =
      "SELECT k, MAX(amount), MAX(note) FROM l GROUP BY k HAVING COUNT(DISTINCT note || amount) > 0";

  private final Map<String, HeapShape> all = new LinkedHashMap<>();

  private SqlShapes() {}

  static Map<String, HeapShape> byName() {
    var shapes = new SqlShapes();
    shapes.addOwnKeys("sql-many-keys", ROWS, NOTE);
    shapes.addOwnKeys("sql-large-values", LARGE_ROWS, LARGE_NOTE);
    shapes.addHotKey();
    return shapes.all;
  }

  private void addOwnKeys(String strain, int rows, String note) {
    HeapShape.Load load =
        (size, to) -> {
          for (int i = 0; i < size; i++) {
            to.send("left", "k" + i, new Item(i, note), i);
            to.send("right", "k" + i, new Item(0, ""), i);
          }
        };
    HeapShape.Oracle each = (size, results) -> expect(size, i -> "k" + i, note, i -> true, results);
    Map.of("join", JOIN, "left-join", LEFT_JOIN, "top", TOP, "group", GROUP, "distinct", DISTINCT)
        .forEach(
            (name, query) ->
                all.put(strain + "/" + name, HeapShape.ofEvents(rows, load, job(query), each)));
  }

  private void addHotKey() {
    // The right row lies behind as many others as there are left rows, so it finds those stored.
    HeapShape.Load load =
        (size, to) -> {
          for (int i = 0; i < size; i++) {
            to.send("left", "hot", new Item(i, NOTE), i);
            to.send("right", "hot", new Item(-1, NOTE), i);
          }
          to.send("right", "hot", new Item(0, ""), size);
        };
    HeapShape.Oracle each = (size, results) -> expect(size, i -> "hot", NOTE, i -> true, results);
    String lastRight = "(SELECT * FROM r WHERE amount = 0 AND note = '') r ON";
    addHot("join", load, JOIN.replace("r ON", lastRight), each);
    addHot("left-join", load, LEFT_JOIN_ON_KEYS.replace("r ON", lastRight), each);
    // It counts each row's partners, so the right row would rewrite them all in one commit.
    all.put(
        "sql-hot-key/left-join-with-condition",
        HeapShape.refused(
            ROWS, load, job(LEFT_JOIN.replace("r ON", lastRight)), KeyedShapes.TOO_MUCH_AT_ONCE));
    all.put(
        "sql-hot-key/over",
        HeapShape.refused(
            ROWS,
            load,
            job("SELECT k, SUM(amount) OVER (PARTITION BY k ORDER BY amount), '' FROM l"),
            "a partition of OVER has more than"));
    addHot(
        "top",
        load,
        TOP,
        (size, results) -> expect(size, i -> "hot", NOTE, i -> i >= size - 3, results));
    addHot(
        "distinct",
        load,
        DISTINCT,
        (size, results) -> results.add("hot", new Item(size - 1L, NOTE)));
    addHot(
        "top-of-groups",
        load,
        "SELECT 'hot', amount, note FROM (SELECT amount, MAX(note) AS note FROM l GROUP BY amount) t ORDER BY amount DESC LIMIT 3",
        (size, results) -> expect(size, i -> "hot", NOTE, i -> i >= size - 3, results));
  }

  private void addHot(String name, HeapShape.Load load, String query, HeapShape.Oracle oracle) {
    all.put("sql-hot-key/" + name, HeapShape.ofEvents(ROWS, load, job(query), oracle));
  }

  private static void expect(
      int size, IntFunction<String> keyOf, String note, IntPredicate isKept, Results results) {
    for (int i = 0; i < size; i++) {
      if (isKept.test(i)) {
        results.add(keyOf.apply(i), new Item(i, note));
      }
    }
  }

  /** The query's columns are a key, an amount and a note. */
  private static HeapShape.Job job(String query) {
    return (size, in) ->
        SqlOperators.session(in)
            .query(query)
            .toChanges("it")
            .flatMap((key, change) -> events(change));
  }

  private static List<KeyValue<String, Item>> events(Change<Row> change) {
    List<KeyValue<String, Item>> events = new ArrayList<>();
    if (change.before() != null) {
      events.add(event(Results.RETRACTS, change.before()));
    }
    if (change.after() != null) {
      events.add(event("", change.after()));
    }
    return events;
  }

  private static KeyValue<String, Item> event(String sign, Row row) {
    return KeyValue.of(
        sign + row.get(0), new Item((Long) requireNonNull(row.get(1)), String.valueOf(row.get(2))));
  }
}
