package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.connect.Sink;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which field of a JSON record a column takes, and what a number in it means. */
class JsonFieldsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      c VARCHAR | {'c':'ABC','C':'SELL'} | [ABC]
      c VARCHAR | {'C':'SELL','c':'ABC'} | [ABC]
      c VARCHAR | {'c':null,'C':'SELL'} | [null]
      c VARCHAR | {'C':'SELL'} | [SELL]
      C VARCHAR | {'C':'SELL','c':'ABC'} | [SELL]
      c INT | {'C':'text','c':1} | [1]
      c INT | {'c':1,'C':{'x':[]}} | [1]
      c ROW(s VARCHAR) | {'c':{'s':'ABC','S':'SELL'},'C':{'s':'no'}} | [{s=ABC}]
      c ARRAY<ROW(s INT)> | {'C':[{'s':1,'S':2},{'S':3}]} | [[{s=1}, {s=3}]]
      c INT PATH '$.a.bb' | {'a':{'bb':1},'A':{'bb':2}} | [1]
      c INT PATH '$.a.bb' | {'a':{'bB':1,'Bb':2}} | bad
      c INT PATH '$.s', d INT PATH '$.S' | {'S':2} | [null]
      c INT PATH '$.S', d INT PATH '$.s' | {'S':2,'s':1} | [2]
      c VARCHAR | {'C':{'n':[12345678901234567.890,1e2,-0.0]}} | [{"n":[12345678901234567.890,1e2,-0.0]}]
      c DECIMAL(20, 2) | {'C':12345678901234567.89,'x':[]} | [12345678901234567.89]
      c TIMESTAMP_LTZ | {'c':1700000000} | [2023-11-14T22:13:20Z]
      c TIMESTAMP_LTZ | {'c':1700000000.25} | [2023-11-14T22:13:20.250Z]
      c TIMESTAMP_LTZ | {'c':1.7e9} | [2023-11-14T22:13:20Z]
      c TIMESTAMP_LTZ | {'c':1700000000123} | [2023-11-14T22:13:20.123Z]
      c TIMESTAMP | {'c':1700000000123456} | [2023-11-14T22:13:20.123]
      c TIMESTAMP | {'c':1700000000123456789} | [2023-11-14T22:13:20.123]
      c TIMESTAMP | {'c':5000} | bad
      """)
  void reads(String columns, String json, String expected) {
    try (Fixture f = new Fixture().json("t", columns)) {
      f.write(OutputMode.APPEND, "SELECT c FROM t").send("t", json);

      assertThat(f.written()).isEqualTo(expected.equals("bad") ? List.of() : List.of(expected));
      assertThat(f.driver().deadLetters()).hasSize(expected.equals("bad") ? 1 : 0);
    }
  }

  record User(int userId) {}

  @Test
  void aComponentTakesTheColumnOfItsExactName() {
    try (Fixture f = new Fixture().json("t", "user_id INT, userId INT")) {
      assertThatThrownBy(
              () -> f.sql.query("SELECT user_id, 2 AS userid FROM t").toStream("a", User.class))
          .hasMessageContaining("any of the columns [user_id, userid]");
      f.sql.query("SELECT * FROM t").toStream("b", User.class).to(Sink.kafka("out"));

      assertThat(f.send("t", "{'user_id':1,'userId':2}").written())
          .containsExactly("User[userId=2]");
    }
  }
}
