package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns that are in the names of folders. */
class FoldersTest {
  record Bare(String text) {}

  record Row(String text, int site, LocalDate onDay) {}

  record Placed(long id, String place, Integer site) {}

  @TempDir Path folder;

  private static <T extends Record> Format<T> format(String name, Class<T> type) {
    return switch (name) {
      case "text" -> Format.text(RowMapping.of(type));
      case "csv" -> Format.csv(type);
      case "bare csv" -> Format.csv(type).withoutHeader();
      case "json" -> Format.jsonLines(type);
      case "avro" -> Format.avro(type);
      default -> Format.parquet(type);
    };
  }

  private Path in(String folders) throws IOException {
    return Files.createDirectories(folder.resolve(folders)).resolve("rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "csv", "bare csv", "json", "avro", "parquet"})
  void everyFormatGetsTheColumnsOfItsFolders(String name) throws IOException {
    Format<Bare> bare = format(name, Bare.class);
    Samples.write(bare, List.of(new Bare("a"), new Bare("b")), in("site=7/on_day=2024-01-31"));
    Samples.write(bare, List.of(new Bare("c")), in("on_day=2024-02-01/other=1/site=8"));
    var topology = Topology.builder();
    topology.stream(Source.from("in", FileSource.of(folder, format(name, Row.class))))
        .mapValues(row -> row.text() + " " + row.site() + " " + row.onDay())
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    try (var driver = TestDriver.of(topology.build())) {
      driver.runToEnd();
      assertThat(driver.output("out").values())
          .containsExactlyInAnyOrder("a 7 2024-01-31", "b 7 2024-01-31", "c 8 2024-02-01");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "bare csv", "json", "avro", "parquet"})
  void aValueInTheFileComesFirst(String name) throws IOException {
    Format<Placed> format = format(name, Placed.class);
    List<Placed> rows = List.of(new Placed(1, "", 1), new Placed(2, null, null));
    Path file = Samples.write(format, rows, in("place=__HIVE_DEFAULT_PARTITION__/site=7"));
    assertThat(Samples.values(format, file)).containsExactly(rows.get(0), new Placed(2, null, 7));
  }

  @ParameterizedTest
  @CsvSource({"a+b,a+b", "100%,100%", "%2e%2E%2Fx%3D,../x=", "Z%C3%BCrich,Z\u00fcrich", "007,007"})
  void aNameIsUnescaped(String name, String place) throws IOException {
    Path file = Files.writeString(in("site=1/site=2/place=" + name), "{\"id\":1}");
    assertThat(Samples.values(Format.jsonLines(Placed.class), file))
        .containsExactly(new Placed(1, place, 2));
  }

  @Test
  void aFolderThatDoesNotFitItsColumnIsNoNull() throws IOException {
    Path file = Files.writeString(in("site=north"), "{\"id\":1}");
    assertThat(Samples.read(Format.jsonLines(Placed.class), file))
        .singleElement()
        .asString()
        .contains("column 'site' is not a number", "in its folder's name");
    assertThatThrownBy(() -> Samples.read(format("text", Row.class), file))
        .hasMessageContaining("lacks the columns [onDay]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "parquet"})
  void whatDuckDbPartitionsComesBack(String name) throws Exception {
    try (var duck = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duck.createStatement()) {
      statement.execute(
          """
          COPY (FROM (VALUES (1, 'a/b c+%%', 7), (2, 'x=y', NULL)) t(id, place, site))
          TO '%s' (FORMAT %s, PARTITION_BY (place, site))"""
              .formatted(folder.resolve("out"), name));
    }
    List<Placed> read = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        read.addAll(Samples.values(format(name, Placed.class), file));
      }
    }
    assertThat(read)
        .containsExactlyInAnyOrder(new Placed(1, "a/b c+%", 7), new Placed(2, "x=y", null));
  }
}
