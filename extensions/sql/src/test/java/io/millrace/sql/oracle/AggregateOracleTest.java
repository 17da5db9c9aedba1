package io.millrace.sql.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.sql.Row;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;
import io.millrace.sql.internal.row.Types;
import io.millrace.testkit.TestDriver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Each call in {@code functions/aggregates.txt} gives DuckDB's result for each pair of edge values.
 */
class AggregateOracleTest {
  private final Map<String, Argument> arguments = Argument.all();

  @TestFactory
  Stream<DynamicTest> aggregates() {
    return CallCheck.in("aggregates").stream()
        .collect(Collectors.groupingBy(call -> call.columns().get(0)))
        .entrySet()
        .stream()
        .map(calls -> dynamicTest(calls.getKey(), () -> check(calls.getKey(), calls.getValue())));
  }

  private void check(String column, List<CallCheck> calls) throws SQLException {
    Argument kind = Argument.of(column, arguments);
    Topology.Builder topology = Topology.builder();
    SqlSession sql = SqlSession.on(topology).table("t", pairs(column, kind));
    List<CallCheck> planned = new ArrayList<>();
    for (CallCheck call : calls) {
      String query = "SELECT a, b, " + call.sql() + " FROM t GROUP BY a, b";
      if (call.refusal() != null) {
        assertThatThrownBy(() -> sql.query(query)).hasMessageContaining(call.refusal());
      } else {
        String name = "q" + planned.size();
        sql.query(query).writeTo(name, OutputMode.UPDATE, Sink.kafka(name));
        planned.add(call);
      }
    }
    List<String> wrong = new ArrayList<>();
    try (DuckDb duckDb = new DuckDb();
        TestDriver driver = TestDriver.of(topology.build())) {
      duckDb.execute(kind.duckDbTable());
      for (int i = 0; i < planned.size(); i++) {
        CallCheck call = planned.get(i);
        Map<List<?>, @Nullable Object> results = new HashMap<>();
        for (Row row : driver.<Row, Row>output("q" + i).latest().values()) {
          results.put(row.values().subList(0, 2), row.values().get(2));
        }
        String query =
            """
            SELECT %s, (%s) IS TRUE, (%s) IS TRUE, a, b FROM (
              SELECT x.id AS a, y.id AS b, UNNEST([x.value, y.value]) AS %s
              FROM %5$s_values x JOIN %5$s_values y ON x.id <= y.id)
            GROUP BY a, b
            """
                .formatted(call.duckDbSql(), call.fails(), call.only(), column, kind.name());
        for (List<@Nullable Object> row : duckDb.rows(query)) {
          Expected group = Expected.of(row);
          group.compare(
              results.getOrDefault(group.choices(), Compiled.FAILURE),
              () ->
                  call.sql() + " of " + group.choices().stream().map(kind.literals()::get).toList(),
              wrong);
        }
      }
    }
    assertThat(wrong).isEmpty();
  }

  private static SqlTable pairs(String column, Argument kind) {
    List<Compiled> values = kind.values();
    List<Object[]> rows = new ArrayList<>();
    for (int a = 0; a < values.size(); a++) {
      for (int b = a; b < values.size(); b++) {
        rows.add(new Object[] {a, b, values.get(a).on()});
        rows.add(new Object[] {a, b, values.get(b).on()});
      }
    }
    return SqlTable.of(
        Schema.parse("a INT, b INT, " + column + " " + Types.name(values.get(0).type())), rows);
  }
}
