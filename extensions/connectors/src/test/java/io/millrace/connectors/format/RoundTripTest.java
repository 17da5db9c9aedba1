package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Jimfs;
import io.millrace.connectors.format.Samples.Flat;
import io.millrace.connectors.format.Samples.Nested;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every format, on a file system that is not the default one. */
class RoundTripTest {
  private final FileSystem memory = Jimfs.newFileSystem();
  private final Path file = memory.getPath("rows");

  @AfterEach
  void close() throws IOException {
    memory.close();
  }

  static List<Format<Flat>> flat() {
    return List.of(
        Format.csv(Flat.class),
        Format.csv(Flat.class).gzip().separator(';').decimalMark(',').nullText("null"),
        Format.csv(Flat.class).withoutHeader().separator('\t'),
        Format.avro(Flat.class),
        Format.parquet(Flat.class),
        Format.jsonLines(Flat.class),
        Format.jsonLines(Flat.class).gzip());
  }

  static List<Format<Nested>> nested() {
    return List.of(
        Format.jsonLines(Nested.class), Format.avro(Nested.class), Format.parquet(Nested.class));
  }

  @ParameterizedTest
  @MethodSource("flat")
  void everyTypeComesBack(Format<Flat> format) throws IOException {
    List<Flat> rows = Samples.many(1500, 1, Samples::flat);
    assertThat(Samples.shown(format, Samples.values(format, Samples.write(format, rows, file))))
        .isEqualTo(Samples.shown(format, rows));
  }

  @ParameterizedTest
  @MethodSource("nested")
  void listsAndRecordsComeBack(Format<Nested> format) throws IOException {
    List<Nested> rows = Samples.many(1000, 2, Samples::nested);
    assertThat(Samples.values(format, Samples.write(format, rows, file))).isEqualTo(rows);
  }

  @ParameterizedTest
  @MethodSource("flat")
  void aNewReaderGoesOnFromAnyPosition(Format<Flat> format) throws IOException {
    List<Flat> rows = Samples.many(1500, 3, Samples::flat);
    try (RowWriter<Flat> writer = format.writer(Files.newOutputStream(file))) {
      for (int i = 0; i < rows.size(); i++) {
        writer.write(rows.get(i));
        if (i % 400 == 0) {
          writer.flush();
        }
      }
    }
    Random random = new Random(4);
    List<Flat> read = new ArrayList<>();
    RowReader.Position position = RowReader.Position.START;
    for (boolean more = true; more; ) {
      try (RowReader<Flat> reader = format.open(file, position, true)) {
        for (int left = random.nextInt(300); left > 0 && (more = reader.next()); left--) {
          read.add(reader.value());
        }
        position = reader.position();
      }
    }
    assertThat(Samples.shown(format, read)).isEqualTo(Samples.shown(format, rows));
  }

  @ParameterizedTest
  @MethodSource("flat")
  void aFileOfNoRowsIsValid(Format<Flat> format) throws IOException {
    assertThat(Samples.values(format, Samples.write(format, List.of(), file))).isEmpty();
  }

  @Test
  void textKeepsBlankLines() throws IOException {
    List<String> lines = List.of("one", "", " two ", "drei ü");
    Format<String> format = Format.text().gzip();
    assertThat(Samples.values(Format.text(), Samples.write(format, lines, file))).isEqualTo(lines);
  }
}
