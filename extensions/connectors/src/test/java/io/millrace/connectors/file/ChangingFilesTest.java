package io.millrace.connectors.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.format.Format;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are written to at the worst moment. */
class ChangingFilesTest {
  record Row(long id, String text) {}

  private static final Format<Row> CSV = Format.csv(Row.class);

  @TempDir Path folder;

  /** Takes one row at each read. */
  private static final class OneRow implements SourceBatch<Row> {
    final List<Row> rows = new ArrayList<>();
    private boolean full;

    SplitReader.Next from(SplitReader<Row> reader) throws IOException {
      full = false;
      return reader.read(this);
    }

    @Override
    public void add(Row row, int bytes, long number, long mark) {
      rows.add(row);
      full = true;
    }

    @Override
    public void addBad(String why, byte[] original, long number, long mark) {
      full = true;
    }

    @Override
    public boolean isFull() {
      return full;
    }
  }

  private Path old(String name, String text) throws IOException {
    return Files.setLastModifiedTime(
        Files.writeString(folder.resolve(name), text), FileTime.fromMillis(0));
  }

  private static SplitReader<Row> open(FileSource<Row> source) {
    return source.open(source.splits().get(0), Split.Position.START, InstantSource.system());
  }

  private static Topology texts(FileSource<Row> source) {
    var topology = Topology.builder();
    topology.stream(Source.from("in", source))
        .mapValues(Row::text)
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    return topology.build();
  }

  private Topology joining(boolean global) {
    var topology = Topology.builder();
    var rows = Source.from("rows", FileSource.of(folder, CSV).watch(), Row::id, Codec.longs());
    var events = topology.stream(Source.kafka("events", Codec.longs(), Codec.string()));
    (global
            ? events.join(topology.globalTable(rows), (id, event) -> id, (event, row) -> row.text())
            : events.joinLatest("join", topology.table("table", rows), (event, row) -> row.text()))
        .to(Sink.kafka("out", Codec.longs(), Codec.string()));
    return topology.build();
  }

  private static List<Object> afterAMinute(TestDriver driver) {
    driver.run();
    for (int i = 0; i < 4; i++) {
      driver.advanceClock(Duration.ofSeconds(16));
    }
    return driver.output("out").values();
  }

  @Test
  void halfARowThatIsAddedDuringTheReadDoesNotCount() throws IOException {
    Path file = old("a.csv", "id,text\n1,one\n");
    try (var reader = open(FileSource.of(folder, CSV).watch())) {
      new OneRow().from(reader);
      Files.writeString(file, "2,tw", StandardOpenOption.APPEND);
      assertThatThrownBy(() -> new OneRow().from(reader)).hasMessageContaining("is being written");
    }
  }

  @Test
  void aFileThatIsOverwrittenDuringTheReadIsNotMixedWithItsSuccessor() throws IOException {
    Path file = old("a.csv", "id,text\n1,one\n");
    try (var reader = open(FileSource.of(folder, CSV))) {
      new OneRow().from(reader);
      Files.writeString(file, "id,text\n1,one 2,other\n");
      assertThatThrownBy(() -> new OneRow().from(reader)).hasMessageContaining("is being written");
    }
  }

  @Test
  @EnabledOnOs({OS.LINUX, OS.MAC})
  void aFileThatIsReplacedDuringTheReadIsReadToItsEnd() throws IOException {
    Path file = old("a.csv", "id,text\n1,one\n2,two\n");
    var batch = new OneRow();
    try (var reader = open(FileSource.of(folder, CSV))) {
      batch.from(reader);
      Files.move(old(".next", "id,text\n"), file, StandardCopyOption.REPLACE_EXISTING);
      batch.from(reader);
      assertThat(batch.from(reader)).isEqualTo(SplitReader.Next.END);
    }
    assertThat(batch.rows).extracting(Row::text).containsExactly("one", "two");
  }

  @Test
  void aFileThatChangesBeforeItIsOpenedIsNotTakenAsFinished() throws IOException {
    old("a.csv", "id,text\n1,one\n");
    try (var reader = open(FileSource.of(folder, CSV).watch())) {
      old("a.csv", "");
      assertThat(new OneRow().from(reader)).isEqualTo(SplitReader.Next.CHANGED);
    }
  }

  @Test
  void aFileThatCannotBeComparedNowIsNotGivenUp() throws IOException {
    Path file = old("a.csv", "id,text\n");
    var source = FileSource.of(folder, CSV).watch();
    Split split = source.splits().get(0);
    Files.delete(file);
    assertThatThrownBy(() -> source.hasOnlyGrown(split, split.version()))
        .isInstanceOfSatisfying(
            ConnectorException.class, e -> assertThat(e.isRetriable()).isTrue());
  }

  @Test
  void aRunWaitsForAFileThatHasJustBeenSaved() throws IOException {
    Files.writeString(folder.resolve("a.csv"), "id,text\n1,one\n2,two");
    var options =
        TestOptions.defaults().config(config -> config.withTrigger(Trigger.availableNow()));
    try (var driver = TestDriver.of(texts(FileSource.of(folder, CSV).watch()), options)) {
      driver.runToEnd();
      assertThat(driver.output("out").values()).containsExactly("one", "two");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJoinWaitsForATableThatIsBeingSaved(boolean global) throws IOException {
    // For a global table the driver moves the clock by itself, so the file must be whole.
    Path file =
        Files.writeString(folder.resolve("a.csv"), "id,text\n1,one\n2,t" + (global ? "wo" : ""));
    try (var driver = TestDriver.of(joining(global))) {
      driver.input("events").send(2L, "");
      driver.run();
      Files.writeString(file, global ? "" : "wo", StandardOpenOption.APPEND);
      assertThat(afterAMinute(driver)).containsExactly("two");
    }
  }

  @Test
  void aTableSeesAnEditInTheMiddleOfALargeFile() throws IOException {
    String padding = "0," + "x".repeat(70_000) + "\n";
    Path file = old("a.csv", "id,text\n" + padding + "1,old\n" + padding);
    try (var driver = TestDriver.of(joining(true))) {
      driver.run();
      Files.writeString(file, Files.readString(file).replace("old", "new"));
      afterAMinute(driver);
      driver.input("events").send(1L, "");
      assertThat(driver.output("out").values()).containsExactly("new");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void namesThatTheLocaleCannotSpellAreReadAndToldApart() throws IOException {
    for (String name : List.of("M%E4rz", "M%F6rz", "M%C3%A4rz")) {
      Files.writeString(Path.of(URI.create(folder.toUri() + name + ".csv")), "id,text\n1," + name);
    }
    var source = FileSource.of(folder, CSV).glob("*.csv");
    assertThat(source.splits())
        .extracting(Split::id)
        .containsExactlyInAnyOrder("M%E4rz.csv", "M%F6rz.csv", "März.csv");
    try (var driver = TestDriver.of(texts(source))) {
      driver.runToEnd();
      assertThat(driver.output("out").values())
          .containsExactlyInAnyOrder("M%E4rz", "M%F6rz", "M%C3%A4rz");
    }
  }
}
