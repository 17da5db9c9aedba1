package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingTest {
  @TempDir Path folder;

  /** One field of a file with this separator, as its value's text or as "line 2: reason". */
  private String read(
      String kind, String text, char separator, UnaryOperator<Format<Object[]>> options)
      throws IOException {
    ColumnType type =
        kind.equals("MONEY")
            ? ColumnType.decimal(6, 2)
            : new ColumnType(Kind.valueOf(kind), 0, 0, List.of());
    Format<Object[]> format =
        options.apply(Format.csv(RowMapping.of(List.of(ColumnSpec.nullable("a", type)))));
    Path file =
        Files.writeString(
            folder.resolve("in"), "a" + separator + "b\n\"" + text + "\"" + separator + "x\n");
    Object row = Samples.read(format, file).get(0);
    return row instanceof Object[] fields ? String.valueOf(fields[0]) : (String) row;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      LONG | 1,234,567 | 1234567
      LONG | 1 234 | 1234
      LONG | 12.0 | 12
          LONG | (12) | -12
          LONG | 12- | -12
          LONG | １２ | 12
      LONG | -9223372036854775808 | -9223372036854775808
      DOUBLE | 1.234 | 1.234
      DOUBLE | 1,5 | 1.5
      DOUBLE | 0,123 | 0.123
      DOUBLE | 1.234,5 | 1234.5
      DOUBLE | 1,234.5 | 1234.5
      DOUBLE | -.5e1 | -5.0
      DECIMAL | 0.10000000000000000000001 | 0.10000000000000000000001
      MONEY | 12.5 | 12.50
      BOOLEAN | YES | true
      DATE | 2024.1.2 | 2024-01-02
      DATE | 20240102 | 2024-01-02
      DATE | 02-JAN-2024 | 2024-01-02
      DATE | Tuesday, January 2nd, 2024 | 2024-01-02
      DATE | 2024-01-02 00:00:00 | 2024-01-02
      TIME | 12:05 am | 00:05
      DATE_TIME | 2024-01-02 1:05:09.25 PM | 2024-01-02T13:05:09.250
      INSTANT | 2024-01-02 10:00+0130 | 2024-01-02T08:30:00Z
      INSTANT | Tue, 02 Jan 2024 10:00:00 GMT | 2024-01-02T10:00:00Z
      INSTANT | 20240102T100000Z | 2024-01-02T10:00:00Z
      """)
  void whatHasOneMeaningIsRead(String kind, String text, String value) throws IOException {
    assertThat(read(kind, text, ',', format -> format)).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      LONG | 1,234 | decimalMark
      LONG | 1.000 | decimalMark
      DOUBLE | 1,234 | decimalMark
      LONG | 1.5 | whole number
      LONG | 1.23457E+11 | not exact
      LONG | 9223372036854775808 | out of range
      INT | 2147483648 | out of range
      DOUBLE | 1e999 | out of range
      DOUBLE | 1d | not a number
      DOUBLE | 1,2,3 | not a number
      DOUBLE | NA | nullText
      DECIMAL | 1e9999 | digits
      MONEY | 1.005 | more digits
      MONEY | 10000 | more digits
      DATE | 01/02/2024 | dayFirst or monthFirst
      DATE | 13.02.2024 | dayFirst or monthFirst
      DATE | 01/02/24 | datePattern
      DATE | 2023-02-29 | does not exist
      DATE | 2024-01-02 10:00 | time of day
      TIME | 13:00 PM | does not exist
      INSTANT | 2024-01-02 10:00 EST | datePattern
      INSTANT | 1700000000 | epochTimes
      """)
  void whatHasTwoOrNoneNamesTheCause(String kind, String text, String cause) throws IOException {
    assertThat(read(kind, text, ',', format -> format))
        .startsWith("line 2: column 'a' ")
        .contains(cause);
  }

  @Test
  void optionsSettleIt() throws IOException {
    assertThat(read("DOUBLE", "1.234", ';', format -> format)).contains("decimalMark");
    assertThat(read("DOUBLE", "1.234", ';', format -> format.decimalMark(','))).isEqualTo("1234.0");
    assertThat(read("DOUBLE", "1.5", ';', format -> format.decimalMark(',')))
        .contains("not a number");
    assertThat(read("LONG", "1,234", ',', format -> format.decimalMark('.'))).isEqualTo("1234");
    assertThat(read("DATE", "01/02/2024", ',', Format::dayFirst)).isEqualTo("2024-02-01");
    assertThat(read("DATE", "01/02/2024", ',', Format::monthFirst)).isEqualTo("2024-01-02");
    assertThat(read("DATE", "01/02/24", ',', format -> format.datePattern("dd/MM/yy")))
        .isEqualTo("2024-02-01");
    assertThat(
            read(
                "DATE_TIME", "01/02/24 03:00", ',', format -> format.datePattern("dd/MM/yy hh:mm")))
        .contains("datePattern");
    assertThat(read("INSTANT", "1700000000", ',', format -> format.epochTimes(TimeUnit.SECONDS)))
        .isEqualTo("2023-11-14T22:13:20Z");
    assertThat(
            read(
                "INSTANT",
                "2024-07-01 12:00",
                ',',
                format -> format.zone(ZoneId.of("Europe/Berlin"))))
        .isEqualTo("2024-07-01T10:00:00Z");
  }
}
