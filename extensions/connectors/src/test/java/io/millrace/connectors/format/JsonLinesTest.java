package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonLinesTest {
  record Item(long itemId, Optional<String> name) {}

  @TempDir Path folder;

  private List<Object> read(String text) throws IOException {
    return Samples.read(
        Format.jsonLines(Item.class), Files.writeString(folder.resolve("in"), text));
  }

  @Test
  void unknownFieldsBlankLinesAndOtherCasesDoNoHarm() throws IOException {
    assertThat(
            read(
                "\ufeff{\"x\":[{}],\"ITEM_ID\":1}\r\n \r\n{\"Name\":\"b\",\"name\":\"a\",\"itemId\":\"2\"}"))
        .containsExactly(new Item(1, Optional.empty()), new Item(2, Optional.of("a")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"itemId":1.5} | whole number
      {"itemId":1e999999999} | out of range
      {"name":"secret"} | has no value
      {"itemId":null} | has no value
      {"itemId":1,"itemId":2} | twice
      {"itemId":1,"name":{"secret":1}} | not a STRING
      {"itemId":1}{"itemId":2} | one object a line
      {"itemId":1,"name":"secret | not valid JSON
      {"secret":1} | none of the fields
      {"itemId":1,"name":"secret\\ud83d"} | half of a surrogate pair
      7 | not a JSON object
      """)
  void aBadRowNamesItsCauseAndNotItsContent(String line, String cause) throws IOException {
    List<Object> rows = read("{\"itemId\":1}\n" + line + "\n{\"itemId\":3}\n");
    assertThat(rows).hasSize(3).endsWith(new Item(3, Optional.empty()));
    assertThat((String) rows.get(1))
        .startsWith("line 2: ")
        .contains(cause)
        .doesNotContain("secret");
  }

  @Test
  void deepNestingIsRefused() throws IOException {
    assertThat(read("{\"x\":" + "[".repeat(100_000)))
        .singleElement()
        .asString()
        .contains("deeper than 500");
  }

  @Test
  void aJsonDocumentIsNotTakenForLines() {
    assertThatThrownBy(() -> read("[\n{\"itemId\":1},\n{\"itemId\":2}\n]"))
        .hasMessageContaining("one object a line");
  }

  @Test
  void declaredTextStandsForNoNumber() throws IOException {
    record Reading(Double level, String place) {}
    Path file = Files.writeString(folder.resolve("in"), "{\"level\":\"NA\",\"place\":\"NA\"}");
    assertThat(Samples.read(Format.jsonLines(Reading.class).nullText("NA"), file))
        .containsExactly(new Reading(null, "NA"));
  }

  record Timed(Instant at) {}

  @ParameterizedTest
  @CsvSource({
    "1700000000, 2023-11-14T22:13:20Z",
    "1700000000.25, 2023-11-14T22:13:20.250Z",
    "1700000000123, 2023-11-14T22:13:20.123Z",
    "1700000000123456, 2023-11-14T22:13:20.123456Z",
    "1700000000123456789, 2023-11-14T22:13:20.123456789Z"
  })
  void aNumberIsATimeInTheUnitThatItsSizeShows(String number, Instant time) throws IOException {
    record Nested(Instant at, List<Timed> more) {}
    Path file =
        Files.writeString(
            folder.resolve("in"), "{\"at\":%s,\"more\":[{\"at\":%1$s}]}".formatted(number));
    assertThat(Samples.read(Format.jsonLines(Nested.class), file))
        .containsExactly(new Nested(time, List.of(new Timed(time))));
  }

  @Test
  void aNumberOfUnknownUnitNeedsOneAsDoDigitsInText() throws IOException {
    Path file = Files.writeString(folder.resolve("in"), "{\"at\":5}\n{\"at\":\"1700000000\"}");
    assertThat(Samples.read(Format.jsonLines(Timed.class), file))
        .hasSize(2)
        .allSatisfy(row -> assertThat(row).asString().contains("epochTimes"));
    assertThat(Samples.read(Format.jsonLines(Timed.class).epochTimes(TimeUnit.MILLISECONDS), file))
        .containsExactly(
            new Timed(Instant.ofEpochMilli(5)), new Timed(Instant.ofEpochMilli(1700000000)));
  }

  @Test
  void aLineOfMillionsOfValuesOrDigitsIsABadRow() throws IOException {
    record Many(List<Timed> all, List<String> texts) {}
    Path file =
        Files.writeString(
            folder.resolve("in"),
            "{\"all\":[" + "{},".repeat(600_000) + "{}]}\n{\"texts\":[1e999999999]}");
    assertThat(Samples.read(Format.jsonLines(Many.class), file))
        .satisfiesExactly(
            row -> assertThat(row).asString().contains("more than 524288 values"),
            row -> assertThat(row).asString().contains("more than 1000 digits"));
  }
}
