package io.millrace.sql.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Each call in {@code functions/calls.txt} gives DuckDB's result for all combinations of edge
 * arguments in columns. Planning treats literals in its own ways, so some combinations are also
 * written out: {@code -Dfunctions.literals=N} sets how many for each call. {@code
 * -Doracle.only=REGEX} picks calls.
 */
class FunctionOracleTest {
  private static final Pattern ONLY = Pattern.compile(System.getProperty("oracle.only", ""));
  private static final int LITERALS = Integer.getInteger("functions.literals", 0);
  private static final List<ZoneId> ZONES =
      Stream.of("America/New_York", "Asia/Kolkata").map(ZoneId::of).toList();

  private final Map<String, Argument> arguments = Argument.all();
  private final Map<String, List<Compiled>> values = new HashMap<>();
  private final DuckDb duckDb = new DuckDb();

  FunctionOracleTest() throws SQLException {
    // It would compute what two TRYs share outside them.
    duckDb.execute("PRAGMA disable_optimizer");
    for (Argument argument : arguments.values()) {
      duckDb.execute(argument.duckDbTable());
    }
  }

  @AfterEach
  void close() throws SQLException {
    duckDb.close();
  }

  @TestFactory
  Stream<DynamicTest> calls() {
    return CallCheck.in("calls").stream()
        .filter(call -> ONLY.matcher(call.sql()).find())
        .map(call -> dynamicTest(call.sql(), () -> check(call)));
  }

  private void check(CallCheck call) throws SQLException {
    RelDataType columns =
        Types.row(
            Stream.concat(call.columns().stream(), Stream.of("unused")).toList(),
            Stream.concat(
                    call.columns().stream()
                        .map(column -> Types.nullable(valuesOf(column).get(0).type())),
                    Stream.of(Types.of(int.class)))
                .toList());
    if (call.refusal() != null) {
      assertThatThrownBy(() -> new Compiled(call.sql(), columns, ZoneOffset.UTC))
          .isInstanceOf(SqlException.class)
          .hasMessageContaining(call.refusal());
      return;
    }
    for (ZoneId zone :
        call.sql().matches(".*(instant|LOCAL TIME).*") ? ZONES : List.of(ZoneOffset.UTC)) {
      Compiled compiled = new Compiled(call.sql(), columns, zone);
      List<Expected> rows = expected(call, zone);
      List<String> wrong = new ArrayList<>();
      for (Expected row : rows) {
        Object[] held = new Object[row.choices().size()];
        Arrays.setAll(held, i -> valuesOf(call.columns().get(i)).get(row.choices().get(i)).held());
        row.compare(compiled.on(held), () -> writtenOut(call, row), wrong);
      }
      Collections.shuffle(rows, new Random(call.sql().hashCode()));
      for (Expected row :
          rows.subList(0, call.columns().isEmpty() ? 0 : Math.min(LITERALS, rows.size()))) {
        String sql = writtenOut(call, row);
        // Planning may see that a result is null before another argument has failed.
        if (!(sql.contains("NULL") && Compiled.FAILURE.equals(row.value()))) {
          row.compare(ofLiterals(sql, zone), () -> "the literals " + sql, wrong);
        }
      }
      assertThat(wrong.stream().limit(5))
          .as("%d of %d in %s", wrong.size(), rows.size(), zone)
          .isEmpty();
    }
  }

  /**
   * Literals may be refused where a column is not, as a bad pattern is, but never give another
   * value.
   */
  private static @Nullable Object ofLiterals(String sql, ZoneId zone) {
    try {
      return Compiled.constant(sql, zone).on();
    } catch (SqlException e) {
      return Expected.REFUSAL;
    }
  }

  private List<Expected> expected(CallCheck call, ZoneId zone) throws SQLException {
    List<String> columns = call.columns();
    String ids =
        columns.stream().map(column -> ", " + column + "_id").collect(Collectors.joining());
    String tables =
        columns.stream()
            .map(
                column ->
                    ", %s_values AS of_%s (%2$s_id, %2$s)".formatted(kindOf(column).name(), column))
            .collect(Collectors.joining());
    duckDb.execute("SET TimeZone = '" + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone) + "'");
    String query =
        "SELECT TRY(%1$s), TRY([%1$s]) IS NULL OR (%2$s) IS TRUE, (%3$s) IS TRUE%4$s FROM (SELECT 1)%5$s"
            .formatted(call.duckDbSql(), call.fails(), call.only(), ids, tables);
    return duckDb.rows(query.replace("WITH LOCAL TIME", "WITH TIME")).stream()
        .map(Expected::of)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private String writtenOut(CallCheck call, Expected row) {
    return Argument.USE
        .matcher(call.sql())
        .replaceAll(
            use ->
                Matcher.quoteReplacement(
                    kindOf(use.group())
                        .asWritten(row.choices().get(call.columns().indexOf(use.group())))));
  }

  private Argument kindOf(String column) {
    return Argument.of(column, arguments);
  }

  private List<Compiled> valuesOf(String column) {
    Argument kind = kindOf(column);
    return values.computeIfAbsent(kind.name(), name -> kind.values());
  }
}
