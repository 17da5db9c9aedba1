package io.millrace.connectors.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.millrace.Topology;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connect.Source;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.Samples;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FileSinkTest {
  record Row(long id, String place, Instant time) {}

  private static final Format<Row> CSV = Format.csv(Row.class);
  private static final Instant NOON = Instant.parse("2024-01-31T12:00:00Z");

  private final FileSystem memory = Jimfs.newFileSystem(Configuration.unix());
  private final Path folder = memory.getPath("/work/out");

  @AfterEach
  void close() throws IOException {
    memory.close();
  }

  private static Topology copyTo(FileSink<Row> sink) {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.json(Row.class)))
        .to(Sink.into("files", sink));
    return topology.build();
  }

  private static List<Row> rows(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> new Row(id, "p" + id % 3, NOON)).toList();
  }

  private List<Path> files(String ending) throws IOException {
    try (Stream<Path> all = Files.walk(memory.getPath("/"))) {
      return all.filter(file -> Files.isRegularFile(file) && file.toString().endsWith(ending))
          .toList();
    }
  }

  private List<Row> visible(Format<Row> format) throws IOException {
    List<Row> rows = new ArrayList<>();
    for (Path file : files(format.extension())) {
      rows.addAll(Samples.values(format, file));
    }
    rows.sort(Comparator.comparing(Row::id));
    return rows;
  }

  private static SinkWriter<Object, Row> writer(
      FileSink<Row> sink, List<Row> rows, long from, long to) throws IOException {
    var writer =
        sink.open(
            new SinkConnector.Context("app", "files", 0, "s", from, false, InstantSource.system()));
    writer.write(
        new SinkBatch<>(
            rows.stream().map(row -> new SinkBatch.Entry<Object, Row>(null, row, 0)).toList(),
            from,
            to,
            0,
            SinkBatch.End.COMMIT));
    return writer;
  }

  static List<Format<Row>> formats() {
    return List.of(
        CSV.gzip(), Format.jsonLines(Row.class), Format.avro(Row.class), Format.parquet(Row.class));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void everyRowAppearsOnceWhateverFails(Format<Row> format) throws IOException {
    FileSink<Row> sink =
        FileSink.to(folder, format).partitionBy("place").rollAfter(Duration.ofSeconds(3));
    try (var driver =
        TestDriver.of(
            copyTo(sink),
            TestOptions.defaults().seed(format.extension().hashCode()).withFaults())) {
      for (Row row : rows(0, 200)) {
        driver.input("in").send("k" + row.id(), row);
        if (row.id() % 10 == 0) {
          driver.advanceClock(Duration.ofSeconds(1));
          assertThat(visible(format)).doesNotHaveDuplicates();
        }
      }
      driver.run();
      driver.advanceClock(Duration.ofMinutes(1));
      assertThat(visible(format)).isEqualTo(rows(0, 200));
      assertThat(files(".tmp")).isEmpty();
    }
  }

  @Test
  void aTablesDeleteIsADeadLetterAndAStreamsNullIsNot() throws IOException {
    var topology = Topology.builder();
    topology
        .table("table", Source.kafka("rows", Codec.string(), Codec.json(Row.class)))
        .to(Sink.into("files", FileSink.to(folder, CSV)));
    topology.stream(Source.kafka("events", Codec.string(), Codec.json(Row.class)))
        .to(Sink.into("others", FileSink.to(folder.resolve("others"), CSV)));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("rows").send("k", rows(0, 1).get(0));
      driver.run();
      driver.input("rows").send("k", null);
      driver.input("events").send("e", null);
      driver.run();
      driver.advanceClock(Duration.ofMinutes(2));
      assertThat(visible(CSV)).isEqualTo(rows(0, 1));
      assertThat(driver.deadLetters()).singleElement().asString().contains("can only add rows");
      assertThat(driver.deadLetters().get(0).key(Codec.string())).isEqualTo("k");
    }
  }

  @Test
  void filesRollByAgeAndNotAtEachCommit() throws IOException {
    try (var driver = TestDriver.of(copyTo(FileSink.to(folder, CSV)))) {
      for (Row row : rows(0, 5)) {
        driver.input("in").send("k", row);
        driver.advanceClock(Duration.ofSeconds(1));
      }
      assertThat(files(".csv")).isEmpty();
      driver.advanceClock(Duration.ofMinutes(1));
      assertThat(files(".csv")).hasSize(1);
      assertThat(visible(CSV)).isEqualTo(rows(0, 5));
    }
  }

  @Test
  void filesRollBySize() throws IOException {
    try (var writer = writer(FileSink.to(folder, CSV).rollAtBytes(50_000), rows(0, 10_000), 0, 1)) {
      assertThat(writer.isDue()).isTrue();
      writer.publish(writer.prepare());
    }
    assertThat(files(".csv"))
        .hasSizeBetween(4, 6)
        .allMatch(file -> assertDoesNotThrow(() -> Files.size(file)) < 70_000);
    assertThat(visible(CSV)).isEqualTo(rows(0, 10_000));
  }

  @Test
  void aZombiesFilesNeverShowAndAReceiptCanBeRepeated() throws IOException {
    FileSink<Row> sink = FileSink.to(folder, CSV).partitionBy("place");
    var prepared = writer(sink, rows(0, 4), 0, 1);
    byte[] uncommitted = prepared.prepare();
    assertThat(new String(uncommitted, UTF_8)).matches("1 0-[-0-9a-f]{36} 1");
    var unprepared = writer(sink, rows(0, 4), 0, 1);
    var owner = writer(sink, rows(0, 9), 0, 2);
    byte[] receipt = owner.prepare();
    // It died with one file moved.
    Path staged =
        files(".tmp").stream()
            .filter(file -> file.toString().contains(new String(receipt, UTF_8).split(" ", -1)[1]))
            .findFirst()
            .orElseThrow();
    Path target = Files.createDirectories(folder.resolve(staged.getParent().getFileName()));
    Files.move(staged, target.resolve(staged.getFileName().toString().replace(".tmp", "")));

    var successor = writer(sink, rows(9, 12), 2, 3);
    successor.publish(receipt);
    assertThatThrownBy(unprepared::prepare)
        .isInstanceOfSatisfying(
            ConnectorException.class, e -> assertThat(e.isRetriable()).isTrue());
    successor.publish(successor.prepare());
    owner.publish(receipt);
    assertThat(visible(CSV)).isEqualTo(rows(0, 12));
    assertThat(files(".tmp")).isEmpty();
    assertThat(files(".done")).hasSize(1);
  }

  @Test
  void committedFilesThatAreGoneStopTheApplication() throws IOException {
    byte[] receipt = writer(FileSink.to(folder, CSV), rows(0, 4), 0, 1).prepare();
    var elsewhere = writer(FileSink.to(folder.resolveSibling("other"), CSV), List.of(), 1, 1);
    assertThatThrownBy(() -> elsewhere.publish(receipt))
        .hasMessageContaining("must see the same folder");
  }

  @Test
  void valuesStayTextInFolderNames() throws IOException {
    List<Row> rows =
        Stream.of("../../x", "..", "a=b c%", "Zü", "null", "", null)
            .map(place -> new Row(1, place, NOON))
            .toList();
    var writer =
        writer(
            FileSink.to(folder, CSV)
                .partitionByDay("time", ZoneId.of("Pacific/Auckland"))
                .partitionBy("place"),
            rows,
            0,
            1);
    writer.publish(writer.prepare());
    assertThat(files(".csv"))
        .map(file -> folder.resolve("time_day=2024-02-01").relativize(file.getParent()).toString())
        .containsOnly(
            "place=%2E.%2F..%2Fx",
            "place=%2E%2E",
            "place=a%3Db%20c%25",
            "place=Z%C3%BC",
            "place=%6Eull",
            "place=__HIVE_DEFAULT_PARTITION__");
    assertThat(visible(CSV)).containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void moreFoldersThanWritersLoseNothing() throws IOException {
    int folders = RollingFiles.MAX_UNFINISHED + 10;
    List<Row> rows =
        LongStream.range(0, 2L * folders)
            .mapToObj(id -> new Row(id, "p" + id % folders, NOON))
            .toList();
    var writer = writer(FileSink.to(folder, CSV).partitionBy("place"), rows, 0, 1);
    writer.publish(writer.prepare());
    assertThat(visible(CSV)).isEqualTo(rows);
  }

  @Test
  void aRowThatCannotBeWrittenFailsBeforeItIsCommitted() throws IOException {
    var options = TestOptions.defaults().config(config -> config.withDeadLetterFailures(true));
    try (var driver =
        TestDriver.of(copyTo(FileSink.to(folder, CSV).partitionBy("place")), options)) {
      driver.input("in").send("k", new Row(7, "x".repeat(300), NOON)).send("k", rows(0, 1).get(0));
      driver.advanceClock(Duration.ofMinutes(2));
      assertThat(driver.deadLetters())
          .singleElement()
          .asString()
          .contains("too long for the name of a folder");
      assertThat(visible(CSV)).isEqualTo(rows(0, 1));
    }
  }
}
