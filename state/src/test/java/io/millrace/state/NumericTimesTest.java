package io.millrace.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.millrace.state.internal.Accepted;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("JavaUtilDate")
class NumericTimesTest {
  private static final Instant IN_2023 = Instant.parse("2023-11-14T22:13:20Z");

  record Event(Instant ts) {}

  record Kinds(
      Instant a,
      OffsetDateTime b,
      ZonedDateTime c,
      Date d,
      List<Instant> e,
      java.sql.Timestamp f,
      Calendar g,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) Instant h) {}

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1700000000",
        "1700000000000",
        "1700000000000000",
        "1700000000000000000",
        "1700000000.0",
        "1.7e12",
        "\"1700000000000\"",
        "\" 1700000000000.0\""
      })
  void everyUnitGivesTheSameTimeInEveryType(String number) {
    Kinds read =
        decode(
            Kinds.class,
            "{'a':#,'b':#,'c':#,'d':#,'e':[#],'f':#,'g':#,'h':#}".replace("#", number));

    assertThat(
            List.of(
                read.a,
                read.b.toInstant(),
                read.c.toInstant(),
                read.d.toInstant(),
                read.e.get(0),
                read.f.toInstant(),
                read.g.toInstant(),
                read.h,
                decode(Instant.class, number)))
        .containsOnly(IN_2023);
    assertThat(Codec.json(Kinds.class).copy(read).g.toInstant()).isEqualTo(IN_2023);
  }

  @Test
  void aNumberWhoseUnitCannotBeToldIsBadUnlessItWasStored() {
    byte[] json = "{\"ts\":86400}".getBytes(UTF_8);
    Codec<Event> codec = Codec.json(Event.class);

    assertThatThrownBy(() -> codec.decode(json))
        .isInstanceOf(CodecException.class)
        .hasMessageContainingAll("'ts'", "unit")
        .hasMessageNotContaining("86400");
    assertThat(Accepted.decode(codec, json).ts()).isEqualTo("1970-01-02T00:00:00Z");
  }

  record Declared(
      @JsonFormat(with = JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS) Instant seconds,
      @JsonFormat(without = JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS) Instant millis,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) Date date,
      @JsonFormat(pattern = "yyyyMMddHH", timezone = "UTC") Date digits) {}

  @Test
  void aDeclaredUnitHolds() {
    Instant day = Instant.parse("1970-01-11T00:00:00Z");
    assertThat(
            decode(
                Declared.class,
                "{'seconds':864000,'millis':864000000,'date':864000000,'digits':'1970011100'}"))
        .isEqualTo(new Declared(day, day, Date.from(day), Date.from(day)));
  }

  record AsNumber(@JsonFormat(shape = JsonFormat.Shape.NUMBER) Instant at) {}

  @Test
  void aTimeThatIsWrittenAsANumberComesBack() {
    Codec<AsNumber> codec = Codec.json(AsNumber.class);
    for (long seconds : new long[] {0, 5, -86_400, 1_700_000_000, 253_402_300_799L}) {
      AsNumber value = new AsNumber(Instant.ofEpochSecond(seconds));
      assertThat(codec.decode(codec.encode(value))).isEqualTo(value);
    }
  }

  @Test
  void aDateCountsDaysAndNeverSeconds() {
    assertThat(decode(LocalDate.class, "19675")).isEqualTo("2023-11-14");
    assertThatThrownBy(() -> decode(LocalDate.class, "1700000000")).hasMessageContaining("days");
  }

  private static <T> T decode(Class<T> type, String json) {
    return Codec.json(type).withoutConversion().decode(json.replace('\'', '"').getBytes(UTF_8));
  }
}
