package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What has no right result gives none, and does not give a wrong one. */
class FailingExpressionsTest {
  @ParameterizedTest
  @ValueSource(strings = {"ROUND(n, -1)", "CAST(d AS INT)", "DIV(b, -1)"})
  void isADeadLetter(String expression) {
    try (Fixture f = new Fixture().json("t", "n INT, d DOUBLE, b BIGINT")) {
      f.write(OutputMode.APPEND, "SELECT " + expression + " FROM t");
      f.send("t", "{'n':2147483647,'d':'NaN','b':-9223372036854775808}");
      assertThat(f.written()).isEmpty();
      assertThat(f.driver().deadLetters()).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
      SPLIT(REPEAT(s, n), ''); 1,048,576 parts
      REGEXP_SPLIT_TO_ARRAY(REPEAT(s, n), 'a'); 1,048,576 parts
      REGEXP_EXTRACT_ALL(REPEAT(s, n), '.'); 1,048,576 parts
      REGEXP_EXTRACT_ALL(REPEAT(s, 9000), '(?=(.*))'); 16,777,216 characters
      REPEAT(s, n) || REPEAT(s, n); 16,777,216 characters
      ARRAY_JOIN(SPLIT(REPEAT(s, 90000), ''), REPEAT(s, 90000)); 16,777,216 characters
      REPEAT(s, n) LIKE '%' || REPEAT(s, 90000) || 'b'; 100,000,000 steps
      """)
  void whatARecordWouldBlowUpIsADeadLetter(String expression, String limit) {
    try (Fixture f = new Fixture().json("t", "s VARCHAR, n INT")) {
      f.write(OutputMode.APPEND, "SELECT " + expression + " FROM t");
      assertThat(f.send("t", "{'s':'a','n':16000000}").written()).isEmpty();
      assertThat(f.driver().deadLetters()).singleElement().asString().contains(limit);
    }
  }

  @Test
  @Timeout(20)
  void longTextsAreSearchedInLinearTime() {
    try (Fixture f = new Fixture().json("t", "s VARCHAR, p VARCHAR")) {
      f.write(
          OutputMode.APPEND,
          "SELECT CONTAINS(s, p), STRPOS(s, p), REPLACE(s, p, '') = s, SPLIT_PART(s, p, 2), TRIM(BOTH REPLACE(p, 'a', 'c') || 'a' FROM s), REGEXP_MATCHES(s, '.*b.*') FROM t");
      f.send("t", "{'s':'%s','p':'%sb'}".formatted("a".repeat(600_000), "a".repeat(300_000)));

      assertThat(f.written()).containsExactly("[false, 0, true, , , false]");
    }
  }

  @Test
  void aListOfManyCopiesThatIsTooLargeIsADeadLetter() {
    try (Fixture f = new Fixture().json("t", "s VARCHAR, copies ARRAY<INT>")) {
      f.write(
          OutputMode.UPDATE,
          "SELECT CHAR_LENGTH(STRING_AGG(s, ',')) FROM t, UNNEST(t.copies) AS c(n)");
      f.send("t", "{'s':'" + "x".repeat(100_000) + "','copies':[" + "0,".repeat(199) + "0]}");
      f.driver().run();
      assertThat(f.driver().deadLetters()).singleElement().asString().contains("over 16 MiB");
    }
  }

  @Test
  void hoursAreNotDroppedFromADate() {
    Fixture f = new Fixture().json("t", "due DATE");
    assertThatThrownBy(() -> f.write(OutputMode.APPEND, "SELECT due + INTERVAL '5' HOUR FROM t"))
        .isInstanceOf(SqlException.class)
        .hasMessageContaining("CAST it to TIMESTAMP");
  }
}
