package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Functions inside the engine, whose results must also get to a sink. */
class CallsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      arrays_zip(a, a) | [{"0":1,"1":1},{"0":2,"1":2}]
      epoch_ms(t) | 1709254800000
      half(f) | 0.75
      plus_one(a[1]) | 2
      hour_of(CAST(t AS TIMESTAMP WITH LOCAL TIME ZONE)) | 1
      instant(t) | "2024-02-29T19:30:00Z"
      pi | 3
      length('abc') | -3
      day('abc') | "ABC"
      """)
  void gives(String call, String json) {
    try (Fixture f =
        new Fixture(ZoneId.of("Asia/Kolkata"))
            .json("t", "a ARRAY<INT>, t TIMESTAMP, f FLOAT, pi INT")) {
      f.sql
          .function("half", Float.class, Float.class, x -> x / 2)
          .function("plus_one", Short.class, Short.class, x -> (short) (x + 1))
          .function("hour_of", Integer.class, LocalDateTime.class, time -> time.getHour())
          .function("instant", Instant.class, Instant.class, time -> time)
          .function("length", Integer.class, String.class, text -> -text.length())
          .function("day", String.class, String.class, text -> text.toUpperCase(Locale.ROOT));
      f.write(OutputMode.APPEND, "SELECT " + call + " AS v FROM t");
      f.send("t", "{'a':[1,2],'t':'2024-03-01 01:00:00','f':1.5,'pi':3}");

      assertThat(f.driver().output("out", Codec.string(), Codec.string()).values())
          .containsExactly("{\"v\":" + json + "}");
    }
  }

  @Test
  void aRoundedDecimalMayGainADigit() {
    try (Fixture f = new Fixture().json("t", "d DECIMAL(3, 2)")) {
      f.write(OutputMode.UPDATE, "SELECT ROUND(d, 1), COUNT(*) FROM t GROUP BY 1");

      assertThat(f.send("t", "{'d':9.99}").latest()).containsExactly("[10.00, 1]");
    }
  }

  record Times(LocalDateTime local, Instant instant) {}

  @Test
  void aRecordGetsItsTimesInTheSessionsZone() {
    try (Fixture f =
        new Fixture(ZoneId.of("Asia/Kolkata")).json("t", "a TIMESTAMP_LTZ, b TIMESTAMP")) {
      f.sql
          .query("SELECT a AS \"local\", b AS instant FROM t")
          .toStream("q", Times.class)
          .to(Sink.kafka("out"));

      assertThat(f.send("t", "{'a':'2024-03-01T00:00:00Z','b':'2024-03-01T05:30:00'}").written())
          .containsExactly("Times[local=2024-03-01T05:30, instant=2024-03-01T00:00:00Z]");
    }
  }

  @Test
  void aDataFrameIsHeldToTheSameFunctions() {
    DataFrame rows = new Fixture().json("t", "s VARCHAR").sql.read("t");

    assertThatThrownBy(() -> rows.select(Functions.call_function("soundex", Functions.col("s"))))
        .hasMessageContaining("SOUNDEX is not supported");
    assertThatThrownBy(
            () ->
                rows.filter(Functions.col("s").rlike("("))
                    .writeTo("q", OutputMode.APPEND, Sink.kafka("out")))
        .hasMessageContaining("Unclosed group");
  }
}
