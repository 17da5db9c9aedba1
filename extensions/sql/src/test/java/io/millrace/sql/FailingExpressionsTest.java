package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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

  @Test
  void hoursAreNotDroppedFromADate() {
    Fixture f = new Fixture().json("t", "due DATE");
    assertThatThrownBy(() -> f.write(OutputMode.APPEND, "SELECT due + INTERVAL '5' HOUR FROM t"))
        .isInstanceOf(SqlException.class)
        .hasMessageContaining("CAST it to TIMESTAMP");
  }
}
