package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.connect.Sink;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows follow the session's zone, and weeks start on Monday. */
class LocalWindowsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      UTC | 7 days | 7 days | 2024-03-10T23:59Z | 03-04T00:00Z/03-11T00:00Z
      UTC | 14 days | 7 days | 2024-03-07T00:00Z | 02-26T00:00Z/03-11T00:00Z 03-04T00:00Z/03-18T00:00Z
      Asia/Kolkata | 1 hour | 1 hour | 2024-03-07T10:10+05:30 | 03-07T10:00+05:30/03-07T11:00+05:30
      Asia/Kolkata | 1 day | 1 day | 2024-03-07T01:10+05:30 | 03-07T00:00+05:30/03-08T00:00+05:30
      Asia/Kathmandu | 2 hours | 1 hour | 2024-03-07T10:10+05:45 | 03-07T09:00+05:45/03-07T11:00+05:45 03-07T10:00+05:45/03-07T12:00+05:45
      Europe/Berlin | 7 days | 7 days | 2024-03-31T23:30+02:00 | 03-25T00:00+01:00/04-01T00:00+02:00
      Europe/Berlin | 1 day | 1 day | 2024-10-27T23:30+01:00 | 10-27T00:00+02:00/10-28T00:00+01:00
      Europe/Berlin | 6 hours | 6 hours | 2024-03-31T05:59+02:00 | 03-31T00:00+01:00/03-31T06:00+02:00
      Europe/Berlin | 2 hours | 2 hours | 2024-03-31T03:00+02:00 | 03-31T03:00+02:00/03-31T04:00+02:00
      Europe/Berlin | 2 hours | 2 hours | 2024-10-27T02:30+01:00 | 10-27T02:00+02:00/10-27T04:00+01:00
      Europe/Berlin | 1 hour | 1 hour | 2024-10-27T02:30+01:00 | 10-27T02:00+01:00/10-27T03:00+01:00
      America/New_York | 2 days | 1 day | 2024-03-10T23:30-04:00 | 03-09T00:00-05:00/03-11T00:00-04:00 03-10T00:00-05:00/03-12T00:00-04:00
      America/New_York | 36 hours | 1 day | 2024-03-10T12:00-04:00 | 03-10T00:00-05:00/03-11T12:00-04:00
      Australia/Lord_Howe | 1 hour | 1 hour | 2024-07-01T10:10+10:30 | 07-01T10:00+10:30/07-01T11:00+10:30
      """)
  void holdATime(ZoneId zone, String size, String slide, OffsetDateTime time, String bounds) {
    List<String> expected =
        Stream.of(bounds.split(" "))
            .map(
                window ->
                    Stream.of(window.split("/"))
                        .map(bound -> OffsetDateTime.parse("2024-" + bound).toInstant())
                        .toList()
                        .toString())
            .toList();
    String windows =
        size.equals(slide)
            ? "TUMBLE(TABLE t, DESCRIPTOR(%s), INTERVAL '" + size + "')"
            : "HOP(TABLE t, DESCRIPTOR(%s), INTERVAL '" + slide + "', INTERVAL '" + size + "')";
    // Only the first column has a watermark, and so the engine's own windows.
    for (String column : List.of("ts", "at")) {
      List<Function<SqlSession, DataFrame>> spellings =
          List.of(
              sql ->
                  sql.query(
                      "SELECT window_start, window_end FROM TABLE(%s) GROUP BY 1, 2 HAVING COUNT(*) = 1"
                          .formatted(windows.formatted(column))),
              sql ->
                  sql.read("t")
                      .groupBy(Functions.window(Functions.col(column), size, slide))
                      .count()
                      .drop("count"));
      for (Function<SqlSession, DataFrame> query : spellings) {
        try (Fixture f = new Fixture(zone).json("t", "ts TIMESTAMP_LTZ, at TIMESTAMP_LTZ")) {
          query.apply(f.sql).writeTo("q", OutputMode.UPDATE, Sink.kafka("out"));
          f.send("t", "{'ts':'%1$s','at':'%1$s'}".formatted(time));

          assertThat(f.latest()).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void overlappingLocalWindowsShareTheirPanesAcrossAClockChange() {
    ZoneId zone = ZoneId.of("America/New_York");
    try (Fixture f = new Fixture(zone).json("t", "ts TIMESTAMP_LTZ")) {
      f.write(
          OutputMode.APPEND,
          "SELECT window_start, COUNT(*) FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY, INTERVAL '36' HOUR)) GROUP BY window_start, window_end");
      for (int hour = 0; hour < 73; hour++) {
        f.send(
            "t",
            "{'ts':'%s'}"
                .formatted(Instant.parse("2024-11-02T04:00:00Z").plusSeconds(3600L * hour)));
      }

      assertThat(f.writtenAtTheEnd())
          .containsExactlyInAnyOrder(
              "[2024-11-01T04:00:00Z, 12]",
              "[2024-11-02T04:00:00Z, 37]",
              "[2024-11-03T04:00:00Z, 37]",
              "[2024-11-04T05:00:00Z, 24]");
    }
  }

  /** New York's clocks were 4:56:02 behind until 1883, and whole hours since. */
  @ParameterizedTest
  @ValueSource(strings = {"ts", "at"})
  void aTimeWhoseWindowWouldBeOffTheClocksOfItsDayIsADeadLetter(String column) {
    try (Fixture f =
        new Fixture(ZoneId.of("America/New_York"))
            .json("t", "ts TIMESTAMP_LTZ, at TIMESTAMP_LTZ")) {
      f.write(
          OutputMode.UPDATE,
          "SELECT window_start FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(%s), INTERVAL '1' HOUR)) GROUP BY 1"
              .formatted(column));
      for (String time : List.of("1880-07-01T12:30:00Z", "1950-07-01T12:30:00Z")) {
        f.send("t", "{'ts':'%1$s','at':'%1$s'}".formatted(time));
      }

      assertThat(f.latest()).containsExactly("[1950-07-01T12:00:00Z]");
      assertThat(f.driver().deadLetters()).singleElement().asString().contains("before 1970");
    }
  }

  /** The manifest names the windows, so state is kept exactly if their bounds are. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      UTC | TIMESTAMP_LTZ | '1' DAY | tumbling PT24H
      Europe/Berlin | TIMESTAMP_LTZ | '1' HOUR | tumbling PT1H
      Europe/Berlin | TIMESTAMP_LTZ | '1' DAY | daily in Europe/Berlin
      Europe/Berlin | TIMESTAMP | '6' HOUR | tumbling PT6H
      Asia/Kolkata | TIMESTAMP_LTZ | '10' MINUTE | tumbling PT10M
      Asia/Kolkata | TIMESTAMP_LTZ | '1' DAY | daily in Asia/Kolkata
      UTC | TIMESTAMP | '7' DAY, INTERVAL '4' DAY | tumbling PT168H offset by PT96H
      UTC | TIMESTAMP | '1' WEEK | tumbling PT168H offset by PT96H
      UTC | TIMESTAMP | '1' WEEK, INTERVAL '6' HOUR | tumbling PT168H offset by PT102H
      Asia/Kolkata | TIMESTAMP_LTZ | '1' HOUR | tumbling PT1H offset by PT30M
      Europe/Berlin | TIMESTAMP_LTZ | '6' HOUR | tumbling PT6H in Europe/Berlin
      """)
  void areNamedByTheirBounds(ZoneId zone, String type, String size, String name) {
    Fixture f = new Fixture(zone).json("t", "ts " + type);
    f.write(
        OutputMode.APPEND,
        "SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL %s)) GROUP BY window_end"
            .formatted(size));

    assertThat(f.topology.build().manifest()).containsPattern(name + "(?! offset| in )");
  }

  @Test
  void whatCannotFollowAClockChangeIsRefused() {
    Fixture f = new Fixture(ZoneId.of("Europe/Berlin")).json("t", "ts TIMESTAMP_LTZ");
    String end =
        "SELECT TUMBLE_END(ts, INTERVAL '1' %1$s) FROM t GROUP BY TUMBLE(ts, INTERVAL '1' %1$s)";
    f.write(OutputMode.APPEND, end.formatted("HOUR"));

    assertThatThrownBy(() -> f.sql.query(end.formatted("DAY")))
        .hasMessageContaining("Select window_end");
    assertThatThrownBy(
            () ->
                f.sql.query(
                    "SELECT * FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '45' MINUTE, INTERVAL '90' MINUTE))"))
        .hasMessageContaining("a slide that divides that change");
  }
}
