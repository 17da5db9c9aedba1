package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestOptions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class QueriesTest {
  @AutoClose
  private final Fixture f =
      new Fixture()
          .json("t", "k VARCHAR, n INT, ts TIMESTAMP")
          .json("u", "k VARCHAR, m BIGINT, ts TIMESTAMP");

  @Test
  void filtersAndProjects() {
    f.write(
        OutputMode.APPEND,
        "SELECT UPPER(k), n + 1, CASE WHEN n > 2 THEN 'many' ELSE 'few' END FROM T WHERE N > 1");
    f.send(
        "t",
        "{'k':'a','n':1,'ts':0}",
        "{'k':'b','n':2,'ts':0}",
        "{'n':3,'ts':0}",
        "{'k':'c','ts':0}");

    assertThat(f.written()).containsExactlyInAnyOrder("[B, 3, few]", "[null, 4, many]");
  }

  @Test
  void nullIsAGroupOfItsOwn() {
    f.write(
        OutputMode.UPDATE,
        "SELECT k, COUNT(*), COUNT(n), SUM(n), AVG(n), MAX(n) FROM t GROUP BY k");
    f.send(
        "t",
        "{'k':'','n':1,'ts':0}",
        "{'k':'','n':2,'ts':0}",
        "{'n':3,'ts':0}",
        "{'k':'c','ts':0}");

    assertThat(f.latest())
        .containsExactly(
            "[, 2, 2, 3, 1.5, 2]", "[c, 1, 0, null, null, null]", "[null, 1, 1, 3, 3.0, 3]");
  }

  @Test
  void anAggregateOfNoRowsHasItsRow() {
    f.write(OutputMode.UPDATE, "SELECT COUNT(*), SUM(n) FROM t");
    assertThat(f.latest()).containsExactly("[0, null]");

    f.send("t", "{'n':3,'ts':0}");
    assertThat(f.latest()).containsExactly("[1, 3]");
  }

  @Test
  void hoppingWindowsAreFinalAndCanBeChained() {
    f.write(
        OutputMode.APPEND,
        """
        SELECT window_end, MAX(total) FROM TABLE(TUMBLE(
          (SELECT k, window_time AS t, SUM(n) AS total
           FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND))
           GROUP BY k, window_start, window_end, window_time),
          DESCRIPTOR(t), INTERVAL '10' SECOND))
        GROUP BY window_start, window_end""");
    f.send("t", "{'k':'a','n':1,'ts':1000}", "{'k':'a','n':2,'ts':6000}");

    assertThat(f.writtenAtTheEnd())
        .containsExactlyInAnyOrder("[1970-01-01T00:00:10, 3]", "[1970-01-01T00:00:20, 2]");
  }

  @Test
  void rowsThatFailAFilterStillHoldTheirSessionTogether() {
    f.write(
        OutputMode.APPEND,
        """
        SELECT k, window_end, COUNT(*), SUM(n)
        FROM TABLE(SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '10' SECOND))
        WHERE n > 0 GROUP BY k, window_start, window_end""");
    f.send(
        "t",
        "{'k':'a','n':1,'ts':0}",
        "{'k':'a','n':2,'ts':16000}",
        "{'k':'a','n':-1,'ts':8000}",
        "{'k':'b','n':0,'ts':9000}");

    assertThat(f.writtenAtTheEnd()).containsExactly("[a, 1970-01-01T00:00:26, 2, 3]");
  }

  @Test
  void aLeftIntervalJoinGivesNoUnmatchedRowBeforeItsMatch() {
    f.write(
        OutputMode.APPEND,
        "SELECT n, m FROM t LEFT JOIN u ON t.k = u.k AND u.ts BETWEEN t.ts AND t.ts + INTERVAL '3' SECOND");
    f.send("t", "{'k':'a','n':1,'ts':0}", "{'k':'b','n':2,'ts':0}", "{'n':3,'ts':0}")
        .driver()
        .run();
    f.send("u", "{'k':'a','m':7,'ts':2000}", "{'k':'b','m':8,'ts':3001}", "{'m':9,'ts':0}");

    assertThat(f.writtenAtTheEnd()).containsExactlyInAnyOrder("[1, 7]", "[2, null]", "[3, null]");
  }

  @Test
  void completeModeGivesTheFirstRows() {
    f.write(
        OutputMode.COMPLETE,
        "SELECT k, SUM(n) AS total FROM t GROUP BY k ORDER BY total DESC LIMIT 2");
    f.send("t", "{'k':'a','n':1,'ts':0}", "{'k':'b','n':2,'ts':0}", "{'k':'c','n':3,'ts':0}");

    assertThat(f.latest()).containsExactly("[b, 2]", "[c, 3]");
  }

  @Test
  void notInIsUnknownOnceTheSubqueryHasANull() {
    f.write(OutputMode.UPDATE, "SELECT n FROM t WHERE k NOT IN (SELECT k FROM u)");
    f.send("t", "{'k':'a','n':1,'ts':0}", "{'k':'b','n':2,'ts':0}", "{'n':3,'ts':0}");
    assertThat(f.latest()).containsExactly("[1]", "[2]", "[3]");

    f.send("u", "{'k':'a','ts':0}");
    assertThat(f.latest()).containsExactly("[2]");

    f.send("u", "{'ts':0}");
    assertThat(f.latest()).isEmpty();
  }

  @Test
  void keepsEachKeysLatestRow() {
    f.write(
        OutputMode.UPDATE,
        "SELECT k, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS r FROM t) WHERE r <= 1");
    for (String row : List.of("'n':1,'ts':5", "'n':2,'ts':7", "'n':3,'ts':6")) {
      f.send("t", "{'k':'a'," + row + "}").driver().run();
    }

    assertThat(f.written()).containsExactly("[a, 1]", "[a, 2]");
  }

  @Test
  void aDistinctRowHasTheTimeOfItsFirstRecordWhateverElseIsInTheCommit() {
    f.sql
        .query("SELECT DISTINCT k FROM t")
        .toStream("q", OutputMode.APPEND)
        .mapWithMetadata((key, row, about) -> row + " at " + about.eventTime().toEpochMilli())
        .keyBy(text -> text, Codec.string())
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    f.send("t", "{'k':'a','ts':5}", "{'k':'a','ts':7000}");

    assertThat(f.written()).containsExactly("[a] at 5");
  }

  @Test
  void aRemainderHasTheSignOfItsDividend() {
    f.write(OutputMode.APPEND, "SELECT MOD(m, CAST(k AS INT)), CAST(k AS TINYINT) % m FROM u");
    f.send(
        "u",
        "{'k':'-1','m':-9223372036854775808,'ts':0}",
        "{'k':'-128','m':9223372036854775807,'ts':0}",
        "{'k':'10','m':-7,'ts':0}",
        "{'k':'0','m':1,'ts':0}",
        "{'k':'3','ts':0}");

    assertThat(f.written()).containsExactly("[0, -1]", "[127, -128]", "[-7, 3]", "[null, null]");
    assertThat(f.driver().deadLetters()).hasSize(1);
  }

  @Test
  void givesEachChangedPlaceOnceForACommit() {
    f.write(
        OutputMode.UPDATE,
        "SELECT k, n, r FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC) AS r FROM t) WHERE r <= 2");
    f.send("t", "{'k':'a','n':1,'ts':0}", "{'k':'a','n':2,'ts':0}", "{'k':'a','n':9,'ts':0}")
        .driver()
        .run();
    f.send("t", "{'k':'a','n':3,'ts':0}", "{'k':'a','n':4,'ts':0}");

    assertThat(f.written()).containsExactlyInAnyOrder("[a, 9, 1]", "[a, 2, 2]", "[a, 4, 2]");
    assertThat(f.latest()).containsExactly("[a, 4, 2]", "[a, 9, 1]");
  }

  @Test
  void joinsEachOfAKeysManyRowsOnceAcrossCommitsAndACrash() {
    f.json("l", "k INT, n INT, pad VARCHAR")
        .json("r", "k INT, m INT")
        .write(OutputMode.APPEND, "SELECT n, m, pad FROM l JOIN r ON l.k = r.k");
    List<String> expected = new ArrayList<>();
    for (int n = 0; n < 900; n++) {
      String pad = "x".repeat(n % 300 == 299 ? 5000 : 0);
      f.send("l", "{'k':1,'n':" + n + ",'pad':'" + pad + "'}");
      if (n % 200 == 0) {
        f.send("r", "{'k':1,'m':" + n / 200 + "}");
      }
      if (n == 500) {
        f.driver().run();
        f.driver().crash();
      }
      for (int m = 0; m < 5; m++) {
        expected.add(List.of(n, m, pad).toString());
      }
    }

    assertThat(f.written().stream().sorted()).isEqualTo(expected.stream().sorted().toList());
  }

  @Test
  void eachDistinctValueOfAFinalWindowIsAKeyOfItsOwn() {
    String windows =
        " FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND)) GROUP BY window_start, window_end";
    f.write(
        OutputMode.APPEND,
        "SELECT COUNT(DISTINCT k), COUNT(DISTINCT n) FILTER (WHERE n > 1), AVG(n), COUNT(*)"
            + windows);
    f.sql
        .query("SELECT COUNT(DISTINCT k), COUNT(*)" + windows)
        .writeTo("one", OutputMode.APPEND, Sink.kafka("one"));
    f.sql
        .query("SELECT COUNT(DISTINCT k), COUNT(*)" + windows)
        .writeTo("early", OutputMode.UPDATE, Sink.kafka("early"));
    f.send(
        "t",
        "{'k':'a','n':1,'ts':1000}",
        "{'k':'a','n':2,'ts':6000}",
        "{'k':'b','n':2,'ts':7000}",
        "{'ts':7000}");
    List<String> counts = List.of("[1, 1]", "[2, 4]", "[2, 3]");
    assertThat(f.driver().output("early").latest().values())
        .map(String::valueOf)
        .containsExactlyInAnyOrderElementsOf(counts);

    assertThat(f.writtenAtTheEnd())
        .containsExactlyInAnyOrder(
            "[1, 0, 1.0, 1]", "[2, 1, 1.6666666666666667, 4]", "[2, 1, 2.0, 3]");
    assertThat(f.driver().output("one").values())
        .map(String::valueOf)
        .containsExactlyInAnyOrderElementsOf(counts);
    assertThat(f.sql.query("SELECT COUNT(DISTINCT k)" + windows).explain())
        .contains("query-windows-2");
  }

  @Test
  void anIntervalJoinWithAnotherConditionCanBeWindowed() {
    f.write(
        OutputMode.APPEND,
        """
        SELECT window_start, COUNT(*), SUM(m) FROM TABLE(TUMBLE(
          (SELECT t.ts, m FROM t LEFT JOIN u
           ON t.k = u.k AND u.ts > t.ts AND u.ts < t.ts + INTERVAL '5' SECOND AND m > n),
          DESCRIPTOR(ts), INTERVAL '10' SECOND))
        GROUP BY window_start, window_end""");
    f.send(
        "t",
        "{'k':'a','n':1,'ts':9000}",
        "{'k':'a','n':9,'ts':9000}",
        "{'k':'a','n':1,'ts':12000}");
    f.send(
        "u",
        "{'k':'a','m':7,'ts':12000}",
        "{'k':'a','m':5,'ts':13999}",
        "{'k':'a','m':2,'ts':14000}");

    assertThat(f.writtenAtTheEnd())
        .containsExactlyInAnyOrder("[1970-01-01T00:00, 3, 12]", "[1970-01-01T00:00:10, 2, 7]");
    assertThat(f.driver().deadLetters()).isEmpty();
  }

  @Test
  void aMergedSessionIsDeletedInUpdateMode() {
    f.write(
        OutputMode.UPDATE,
        "SELECT k, window_start, COUNT(*) FROM TABLE(SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end");
    f.send("t", "{'k':'a','ts':0}", "{'k':'a','ts':16000}");
    assertThat(f.latest()).hasSize(2);

    f.send("t", "{'k':'a','ts':8000}");
    assertThat(f.latest()).containsExactly("[a, 1970-01-01T00:00, 3]");
  }

  @Test
  void theEarliestRowOfEachKeyIsFinal() {
    f.write(
        OutputMode.APPEND,
        "SELECT k, n FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) = 1");
    f.send("t", "{'k':'a','n':1,'ts':5}", "{'k':'a','n':2,'ts':4}", "{'k':'a','n':3,'ts':6}");

    assertThat(f.writtenAtTheEnd()).containsExactly("[a, 2]");
  }

  @Test
  void aKeyedTopicNeedsNoExchange() {
    Source<String, Long> source =
        Source.kafka("in", Codec.string(), Codec.longs()).alreadyPartitioned();
    f.sql.table("keyed", SqlTable.of(source, Long.class).withKey("k", String.class));
    f.write(OutputMode.UPDATE, "SELECT k, SUM(value) FROM keyed GROUP BY k");
    f.driver().input("in").send("a", 2L);

    assertThat(f.latest()).containsExactly("[a, 2]");
    assertThat(f.topology.build().describe().text())
        .contains("q-aggregate")
        .doesNotContain("exchange");
  }

  @Test
  void anInnerIntervalJoinGivesBothSidesKeys() {
    f.with(TestOptions.defaults().instances(2))
        .write(
            OutputMode.APPEND,
            "SELECT t.k, u.k, n, m FROM t JOIN u ON t.k = u.k AND n + 6 = m AND u.ts BETWEEN t.ts AND t.ts + INTERVAL '3' SECOND");
    f.send("t", "{'k':'a','n':1,'ts':0}", "{'k':'b','n':2,'ts':0}", "{'n':3,'ts':0}")
        .driver()
        .run();
    f.send("u", "{'k':'a','m':7,'ts':3000}", "{'k':'b','m':8,'ts':3001}", "{'m':9,'ts':0}");

    assertThat(f.writtenAtTheEnd()).containsExactly("[a, a, 1, 7]");
  }
}
