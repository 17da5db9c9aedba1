package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.CodecException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A value comes back as it went in, or is refused. */
class ExactValuesTest {
  record Note(String text) {}

  @TempDir Path folder;

  private static <T> List<Format<T>> withColumns(RowMapping<T> mapping) {
    return List.of(
        Format.csv(mapping),
        Format.jsonLines(mapping),
        Format.avro(mapping),
        Format.parquet(mapping));
  }

  static List<Format<Note>> notes() {
    RowMapping<Note> mapping = RowMapping.of(Note.class);
    return Stream.concat(withColumns(mapping).stream(), Stream.of(Format.text(mapping))).toList();
  }

  @ParameterizedTest
  @MethodSource("notes")
  void halfOfASurrogatePairIsNeverWritten(Format<Note> format) throws IOException {
    Path file = folder.resolve("rows");
    for (String text : List.of("a\ud83d", "\ude00a", "\ude00\ud83d", "\ud83d\ud83d\ude00")) {
      assertThatThrownBy(() -> Samples.write(format, List.of(new Note(text)), file))
          .isInstanceOf(BadRowException.class)
          .hasMessageContaining("surrogate pair");
      assertThatThrownBy(
              () -> RowMapping.of(format.mapping().columns()).codec().encode(new Object[] {text}))
          .isInstanceOf(CodecException.class);
    }
    List<Note> whole = List.of(new Note("\ud83d\ude00?\ud83d\ude00"));
    assertThat(Samples.values(format, Samples.write(format, whole, file))).isEqualTo(whole);
  }

  @Test
  void namesThatDifferOnlyInCaseAreDifferentColumns() throws IOException {
    record Both(String S, String s) {}
    record Lower(String s) {}
    for (int i = 0; i < 4; i++) {
      Format<Both> both = withColumns(RowMapping.of(Both.class)).get(i);
      Path file = Samples.write(both, List.of(new Both("SELL", "ABC")), folder.resolve("rows"));
      assertThat(Samples.values(both, file)).containsExactly(new Both("SELL", "ABC"));
      assertThat(Samples.values(withColumns(RowMapping.of(Lower.class)).get(i), file))
          .containsExactly(new Lower("ABC"));
    }
  }

  @Test
  void textThatLooksLikeAFormulaComesBackFromCsv() throws IOException {
    List<Note> notes =
        Samples.many(
            2000,
            1,
            random ->
                new Note(
                    random
                        .ints(random.nextInt(5), 0, 7)
                        .mapToObj(i -> "" + "'=@- 5a".charAt(i))
                        .collect(Collectors.joining())));
    Format<Note> csv = Format.csv(Note.class);
    assertThat(Samples.values(csv, Samples.write(csv, notes, folder.resolve("rows"))))
        .isEqualTo(notes);
  }

  @Test
  void aCsvRowOfNullsComesBackOrIsRefused() throws IOException {
    record Reading(String place, Double level) {}
    Format<Reading> csv = Format.csv(Reading.class);
    List<Reading> rows = List.of(new Reading(null, null), new Reading("a", null));
    assertThat(Samples.values(csv, Samples.write(csv, rows, folder.resolve("rows"))))
        .isEqualTo(rows);
    assertThatThrownBy(() -> Format.csv(Note.class).check(new Object[1]))
        .hasMessageContaining("nullText");
  }

  enum Grade {
    A,
    NOT_SET
  }

  @Test
  void aSignTellsTextFromAnEnumConstant() throws IOException {
    record Graded(Grade grade) {}
    Path file = Files.writeString(folder.resolve("rows"), "grade\na\nnot-set\nA-\nA#\n");
    assertThat(Samples.read(Format.csv(Graded.class), file))
        .containsExactly(
            new Graded(Grade.A),
            new Graded(Grade.NOT_SET),
            "line 4: column 'grade' is none of [A, NOT_SET]",
            "line 5: column 'grade' is none of [A, NOT_SET]");
  }
}
