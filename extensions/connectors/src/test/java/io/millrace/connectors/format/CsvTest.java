package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.connectors.format.Samples.Flight;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
  record Note(int id, String text) {}

  private static final Format<Flight> FLIGHTS = Format.csv(Flight.class);
  private static final Format<Note> NOTES = Format.csv(Note.class);
  private static final String CLEAN =
      "date,delay,origin\n2001/01/13 01:10,95,HNL\n2001/02/01 06:55,-19,Zürich\n";
  private static final List<Object> ROWS =
      List.of(
          new Flight(LocalDateTime.of(2001, 1, 13, 1, 10), 95, "HNL"),
          new Flight(LocalDateTime.of(2001, 2, 1, 6, 55), -19, "Zürich"));

  @TempDir Path folder;

  private List<Object> read(Format<?> format, String text) throws IOException {
    return read(format, text.getBytes(UTF_8));
  }

  private List<Object> read(Format<?> format, byte[] bytes) throws IOException {
    return Samples.read(format, Files.write(folder.resolve("in.csv"), bytes));
  }

  static List<String> savedByPeople() {
    return List.of(
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.strip(),
        "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
        "Flights, \"2001\n\nExported,today,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(',', ';'),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(',', '|'),
        CLEAN.replace(",", ", ").replace("HNL", "\"HNL\""),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("date,delay,origin", "\" DATE \",Delay ,ORIGIN"),
        CLEAN.replace("HNL\n", "HNL\ndate,delay,origin\n"),
        CLEAN.replace("95", "+95.0").replace("-19", "\u221219"),
        "origin,extra,date,delay\nHNL,\"x\ny\",2001-01-13T01:10:00,95\nZürich,,1 Feb 2001 6:55 AM,-19\n");
  }

  @ParameterizedTest
  @MethodSource("savedByPeople")
  void readsAsTheCleanFileDoes(String text) throws IOException {
    assertThat(read(FLIGHTS, text)).isEqualTo(ROWS);
  }

  @Test
  void otherCharsetsAreMarkedOrDeclaredOrRefused() throws IOException {
    byte[] latin = CLEAN.getBytes(StandardCharsets.ISO_8859_1);
    assertThat(read(FLIGHTS, ("\ufeff" + CLEAN).getBytes(StandardCharsets.UTF_16LE)))
        .isEqualTo(ROWS);
    assertThat(read(FLIGHTS.charset(StandardCharsets.ISO_8859_1), latin)).isEqualTo(ROWS);
    assertThat(read(FLIGHTS, latin)).containsExactly(ROWS.get(0), "line 3: " + Lines.NOT_UTF_8);
    assertThatThrownBy(() -> read(FLIGHTS.charset(StandardCharsets.US_ASCII), latin))
        .hasMessageContaining("charset");
  }

  @Test
  void aQuotedEmptyFieldIsEmptyAndAnUnquotedOneIsNull() throws IOException {
    assertThat(read(NOTES, "id,text\n1,\"\"\n2,\n"))
        .containsExactly(new Note(1, ""), new Note(2, null));
  }

  @Test
  void aBadRowHasItsLineAndTheOthersAreRead() throws IOException {
    assertThat(read(NOTES, "id,text\n1,\"two\nlines\"\nsecret,a\n,b\n4\n5,c,d\n6,\"e\"f\n7,g\n"))
        .containsExactly(
            new Note(1, "two\nlines"),
            "line 4: column 'id' is not a number (if its text stands for no value, declare that with nullText)",
            "line 5: column 'id' has no value",
            "line 6: has 1 fields in place of 2",
            "line 7: has 3 fields in place of 2",
            "line 8: has text after a closing quote (a quote inside quotes is written twice)",
            new Note(7, "g"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"c", "\"c\""})
  void anUnclosedQuoteSwallowsNoRows(String last) throws IOException {
    for (Format<Note> format : List.of(NOTES, NOTES.maxRowBytes(8))) {
      assertThat(read(format, "id,text\n1,\"a\n2,b\n3," + last + "\n"))
          .containsExactly(
              "line 2: opens a quote that is not closed at the end of a field",
              new Note(2, "b"),
              new Note(3, "c"));
    }
  }

  @Test
  void rowsOfAnyLengthKeepTheirLineEndsApart() throws IOException {
    List<Note> notes =
        IntStream.range(8170, 8200).mapToObj(n -> new Note(n, "x".repeat(n))).toList();
    String rows =
        notes.stream()
            .map(note -> note.id() + "," + note.text() + "\r\n")
            .collect(Collectors.joining());
    assertThat(read(NOTES, "id,text\r\n" + rows)).isEqualTo(notes);
  }

  @Test
  void aRowPastTheLimitIsBadAndOnlyItsBeginningIsKept() throws IOException {
    assertThat(read(NOTES.maxRowBytes(2000), "id,text\n1," + "x".repeat(500_000) + "\n2,b"))
        .containsExactly("line 2: is longer than 2000 bytes (maxRowBytes)", new Note(2, "b"));
    assertThat(read(NOTES, "id,text\n1" + ",".repeat(20_000)))
        .containsExactly("line 2: has more than 16384 fields");
  }

  @Test
  void aHeaderThatDoesNotFitNamesTheCause() {
    assertThatThrownBy(() -> read(FLIGHTS, "date,late,origin\n"))
        .hasMessageContainingAll("in.csv", "lacks the columns [delay]");
    assertThatThrownBy(() -> read(NOTES, "id,Text,TEXT\n"))
        .hasMessageContaining("more than one way");
    assertThatThrownBy(() -> read(NOTES, "id:text\n1:a\n"))
        .hasMessageContainingAll("separator", "withoutHeader");
  }

  @Test
  void onlyTheUsedColumnsAreDecoded() throws IOException {
    RowMapping<Object[]> type = RowMapping.of(FLIGHTS.mapping().columns());
    String text = "Title\ndate,delay,origin\nnever,1,A\n";
    assertThat((Object[]) read(Format.csv(type.only(List.of("delay"))), text).get(0))
        .containsExactly(null, 1, null);
    assertThat(read(Format.csv(type.only(List.of())), text))
        .singleElement()
        .isEqualTo(new Object[3]);
  }

  @Test
  void textIsNoFormulaAndNumbersStayNumbers() throws IOException {
    List<Note> notes =
        Stream.of("=1+1", " @x", "-5", "-A1", "a;=b", "", null)
            .map(text -> new Note(-1, text))
            .toList();
    assertThat(Samples.write(NOTES, notes, folder.resolve("out")))
        .hasContent("id,text\n-1,'=1+1\n-1,' @x\n-1,-5\n-1,'-A1\n-1,\"a;=b\"\n-1,\"\"\n-1,\n");
    assertThat(
            Samples.values(
                NOTES, Samples.write(NOTES.withoutFormulaGuard(), notes, folder.resolve("raw"))))
        .isEqualTo(notes);
  }

  @Test
  void readsRealAirports() throws IOException {
    record Airport(String iata, String name, String state, double latitude) {}
    String data = System.getProperty("millrace.data");
    assumeTrue(data != null);
    assertThat(Samples.values(Format.csv(Airport.class), Path.of(data, "airports.csv")))
        .hasSize(3376);
  }

  @Test
  void aLastRowOfTotalsIsNotTakenForData() throws IOException {
    record Firm(String name, String land, int staff) {}
    Format<Firm> firms = Format.csv(Firm.class);
    Firm total = new Firm("Total", null, 1);
    assertThat(read(firms, "name,land,staff\nTotal,,1\nTotal,,1\n,,\n"))
        .containsExactly(
            total,
            "line 3: looks like a row of totals. If it is data, put its first field in quotes.");
    assertThat(Samples.values(firms, Samples.write(firms, List.of(total), folder.resolve("out"))))
        .containsExactly(total);
  }
}
