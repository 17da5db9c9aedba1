package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.testkit.TestOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetractionsTest {
  /** A row of the table {@code a} or {@code b}. */
  record R(String id, Integer g, int n) {}

  record Case(String query, BiFunction<List<R>, List<R>, Stream<List<Object>>> oracle) {
    @Override
    public String toString() {
      return query;
    }
  }

  @AutoClose private final Fixture f = new Fixture();

  RetractionsTest() {
    for (String name : List.of("a", "b")) {
      f.sql.table(
          name,
          SqlTable.json(name, Schema.parse("g INT, n INT, x DOUBLE, ref VARCHAR"))
              .withKey("id", String.class)
              .upsert());
    }
  }

  static Stream<Case> cases() {
    BiPredicate<R, R> same = (l, r) -> l.g() != null && l.g().equals(r.g());
    BiPredicate<R, R> less = same.and((l, r) -> l.n() < r.n());
    return Stream.of(
        new Case(
            "SELECT g, MIN(n), MAX(n), COUNT(DISTINCT n), SUM(n) FILTER (WHERE n > -1) FROM a GROUP BY g",
            (a, b) ->
                groups(a)
                    .map(
                        rows ->
                            row(
                                rows.get(0).g(),
                                numbers(rows).min().orElseThrow(),
                                numbers(rows).max().orElseThrow(),
                                numbers(rows).distinct().count(),
                                numbers(rows).sum()))),
        new Case(
            "SELECT size, COUNT(*) FROM (SELECT COUNT(*) AS size FROM a GROUP BY g) GROUP BY size",
            (a, b) ->
                groups(a)
                    .collect(Collectors.groupingBy(List::size, Collectors.counting()))
                    .entrySet()
                    .stream()
                    .map(each -> row(each.getKey(), each.getValue()))),
        new Case(
            "SELECT g, n, r FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY g ORDER BY n DESC) AS r FROM a) WHERE r <= 2",
            (a, b) ->
                groups(a)
                    .flatMap(
                        rows ->
                            IntStream.range(0, Math.min(2, rows.size()))
                                .mapToObj(
                                    i ->
                                        row(
                                            rows.get(0).g(),
                                            numbers(rows).sorted().toArray()[rows.size() - 1 - i],
                                            i + 1)))),
        new Case(
            "SELECT id FROM (SELECT id, RANK() OVER (PARTITION BY g ORDER BY n) AS r FROM a) WHERE r < 3",
            (a, b) ->
                groups(a)
                    .flatMap(
                        rows ->
                            rows.stream()
                                .filter(
                                    each -> numbers(rows).filter(n -> n < each.n()).count() < 2))
                    .map(each -> row(each.id()))),
        new Case("SELECT a.n, b.n FROM a FULL JOIN b ON a.g = b.g", (a, b) -> fullJoin(a, b, same)),
        new Case(
            "SELECT a.n, b.n FROM a FULL JOIN b ON a.g = b.g AND a.n < b.n",
            (a, b) -> fullJoin(a, b, less)),
        new Case(
            "SELECT id, n FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.g = b.g AND a.n < b.n)",
            (a, b) ->
                a.stream()
                    .filter(l -> b.stream().anyMatch(r -> less.test(l, r)))
                    .map(l -> row(l.id(), l.n()))),
        new Case(
            "SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.g = b.g AND b.n = 1)",
            (a, b) ->
                a.stream()
                    .filter(l -> b.stream().noneMatch(r -> same.test(l, r) && r.n() == 1))
                    .map(l -> row(l.id()))),
        new Case(
            "SELECT id, (SELECT COUNT(*) FROM b WHERE a.g = b.g) FROM a",
            (a, b) ->
                a.stream().map(l -> row(l.id(), b.stream().filter(r -> same.test(l, r)).count()))),
        new Case(
            "SELECT n FROM a EXCEPT ALL SELECT n FROM b",
            (a, b) -> {
              List<Integer> rest = new ArrayList<>(numbers(a).boxed().toList());
              b.forEach(r -> rest.remove((Integer) r.n()));
              return rest.stream().map(n -> row(n));
            }),
        new Case(
            "SELECT g, PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY n), LISTAGG(id, '+') WITHIN GROUP (ORDER BY id DESC) FROM a GROUP BY g",
            (a, b) ->
                groups(a)
                    .map(
                        rows ->
                            row(
                                rows.get(0).g(),
                                numbers(rows).sorted().toArray()[(rows.size() - 1) / 2],
                                rows.stream()
                                    .map(R::id)
                                    .sorted(Comparator.reverseOrder())
                                    .collect(Collectors.joining("+"))))));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void followsRandomUpdatesAndDeletesAcrossInstancesAndCrashes(Case each) {
    long seed = each.query().length();
    Random random = new Random(seed);
    f.with(TestOptions.defaults().instances(2).seed(seed).withFaults())
        .write(OutputMode.UPDATE, each.query());
    Map<String, Map<String, R>> tables = Map.of("a", new HashMap<>(), "b", new HashMap<>());
    for (int step = 1; step <= 160; step++) {
      String table = each.query().contains(" b") && random.nextBoolean() ? "b" : "a";
      R row =
          new R(
              "k" + random.nextInt(12),
              random.nextInt(5) == 0 ? null : random.nextInt(3),
              random.nextInt(4));
      boolean deletes = random.nextInt(4) == 0;
      tables.get(table).compute(row.id(), (id, old) -> deletes ? null : row);
      f.upsert(table, row.id(), deletes ? null : "{'g':%s,'n':%s}".formatted(row.g(), row.n()));
      if (step % 40 == 0) {
        Stream<List<Object>> expected =
            each.oracle()
                .apply(
                    List.copyOf(tables.get("a").values()), List.copyOf(tables.get("b").values()));
        assertThat(f.latest()).isEqualTo(expected.map(String::valueOf).sorted().toList());
      }
    }
  }

  @Test
  void aGroupsOnlyRowChangesInOneStepAlsoThroughAJoin() {
    f.write(OutputMode.UPDATE, "SELECT a.g, SUM(a.n) FROM a JOIN b ON a.g = b.g GROUP BY a.g");
    f.upsert("b", "y", "{'g':1}").upsert("a", "x", "{'g':1,'n':5}").driver().run();
    f.upsert("a", "x", "{'g':1,'n':7}");

    assertThat(f.written()).containsExactly("[1, 5]", "[1, 7]");
  }

  @Test
  void aRowNeverShowsItsFormerPartnerAgain() {
    f.write(OutputMode.UPDATE, "SELECT a.id, b.n FROM a LEFT JOIN b ON a.ref = b.id");
    f.upsert("b", "A", "{'n':1}").upsert("b", "B", "{'n':2}").driver().run();
    f.upsert("a", "x", "{'ref':'A'}").driver().run();
    f.upsert("a", "x", "{'ref':'B'}").driver().run();
    f.upsert("b", "A", "{'n':3}").upsert("a", "x", "{}");

    assertThat(f.written()).containsExactly("[x, 1]", "[x, 2]", "[x, null]");
    assertThat(f.sql.query("SELECT a.id, b.n FROM a LEFT JOIN b ON a.ref = b.id").explain())
        .contains("foreign-key");
  }

  @Test
  void doublesDoNotDrift() {
    f.write(
        OutputMode.UPDATE,
        "SELECT SUM(x), VAR_POP(x), COVAR_POP(x, CAST(n AS DOUBLE)), PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY CAST(n AS DOUBLE)) FROM a");
    f.upsert("a", "big", "{'x':18014398509481984}")
        .upsert("a", "p", "{'x':1,'n':1}")
        .upsert("a", "q", "{'x':2,'n':4}")
        .driver()
        .run();
    f.upsert("a", "big", null);

    assertThat(f.latest()).containsExactly("[3.0, 0.25, 0.75, 2.5]");
  }

  @Test
  void aRowThatFailsIsRetractedAndComesBack() {
    f.write(OutputMode.UPDATE, "SELECT g, MOD(7, SUM(n)) FROM a GROUP BY g");
    for (int n : new int[] {4, 0, 5}) {
      f.upsert("a", "x", "{'g':1,'n':" + n + "}").driver().run();
    }

    assertThat(f.written()).containsExactly("[1, 3]", "null", "[1, 2]");
    assertThat(f.driver().deadLetters()).hasSize(1);
  }

  /** Storing must not make a value differ from its retraction, in state or in the sink's key. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'x':-0.0",
        "'ref':'cut \\ud83d'",
        "'ref':'\\ude00 \\ud83dx \\ud83d\\ude00 \\ufffd'"
      })
  void aStoredRowWithAnOddValueIsRetracted(String field) {
    f.with(TestOptions.defaults().instances(1).partitions(1))
        .write(
            OutputMode.UPDATE,
            "SELECT n, x, ref FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY g ORDER BY n) AS r FROM a) WHERE r <= 2");
    f.upsert("a", "plain", "{'g':1,'n':1}").driver().run();
    f.upsert("a", "odd", "{'g':1,'n':2," + field + "}").driver().run();
    assertThat(f.latest()).hasSize(2);
    f.upsert("a", "odd", null);

    assertThat(f.latest()).containsExactly("[1, null, null]");
  }

  private static Stream<List<Object>> fullJoin(List<R> a, List<R> b, BiPredicate<R, R> on) {
    return Stream.of(
            a.stream()
                .flatMap(l -> b.stream().filter(r -> on.test(l, r)).map(r -> row(l.n(), r.n()))),
            a.stream()
                .filter(l -> b.stream().noneMatch(r -> on.test(l, r)))
                .map(l -> row(l.n(), null)),
            b.stream()
                .filter(r -> a.stream().noneMatch(l -> on.test(l, r)))
                .map(r -> row(null, r.n())))
        .flatMap(rows -> rows);
  }

  private static Stream<List<R>> groups(List<R> rows) {
    return rows.stream()
        .collect(Collectors.groupingBy(row -> Optional.ofNullable(row.g())))
        .values()
        .stream();
  }

  private static IntStream numbers(List<R> rows) {
    return rows.stream().mapToInt(R::n);
  }

  private static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }
}
