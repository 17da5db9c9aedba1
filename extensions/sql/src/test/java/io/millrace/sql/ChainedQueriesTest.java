package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestOptions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One application's groups, read from their topic by another. */
class ChainedQueriesTest {
  private static final Schema TOTALS = Schema.parse("total BIGINT");

  @ParameterizedTest
  @ValueSource(strings = {"VARCHAR", "BIGINT", "INT", "DOUBLE"})
  void aNullGroupIsARowOfAnUpsertTable(String keyType) {
    assertThat(
            secondApplication(
                keyType, SqlTable.json("totals", TOTALS).upsert(), "SELECT total FROM totals"))
        .containsExactly("[1]", "[6]");
  }

  @Test
  void itsKeyIsNull() {
    SqlTable texts = SqlTable.json("totals", TOTALS).withKey("k", String.class).upsert();
    SqlTable numbers =
        SqlTable.json(TOTALS, values -> Source.kafka("totals", Codec.longs(), values))
            .withKey("k", Long.class)
            .upsert();
    for (String query :
        List.of("SELECT k, total FROM totals", "SELECT k, SUM(total) FROM totals GROUP BY k")) {
      assertThat(secondApplication("VARCHAR", texts, query))
          .containsExactly("[200, 1]", "[null, 6]");
      assertThat(secondApplication("BIGINT", numbers, query))
          .containsExactly("[200, 1]", "[null, 6]");
    }
    assertThat(
            secondApplication(
                "VARCHAR",
                texts,
                "SELECT a.k, b.total FROM totals a LEFT JOIN totals b ON a.k = b.k"))
        .containsExactly("[200, 1]", "[null, null]");
  }

  private static List<String> secondApplication(String keyType, SqlTable totals, String query) {
    try (Fixture first = new Fixture().json("t", "k " + keyType + ", n INT");
        Fixture second = new Fixture().with(TestOptions.defaults().partitions(3).instances(2))) {
      first.write(OutputMode.UPDATE, "SELECT k, SUM(n) AS total FROM t GROUP BY k");
      first.send("t", "{'k':200,'n':1}", "{'n':2}").driver().run();
      first.send("t", "{'n':4}");
      second.sql.table("totals", totals);
      second.write(OutputMode.UPDATE, query);
      for (var record : first.driver().output("out", Codec.bytes(), Codec.bytes()).records()) {
        second.driver().input("totals").sendBytes(record.key(), record.value());
      }
      assertThat(second.driver().deadLetters()).isEmpty();
      return second.latest();
    }
  }
}
