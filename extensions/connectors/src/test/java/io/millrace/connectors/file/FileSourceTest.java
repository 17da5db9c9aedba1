package io.millrace.connectors.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.SourceConnector;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.Samples;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.Skip;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
  record Row(long id, String text) {}

  private static final Format<Row> CSV = Format.csv(Row.class);
  private static final Duration A_WHILE = Duration.ofSeconds(4);

  private final FileSystem memory = Jimfs.newFileSystem(Configuration.unix());
  private final Path folder = memory.getPath("/work");
  private int listingsLeft = Integer.MAX_VALUE;

  @AfterEach
  void close() throws IOException {
    memory.close();
  }

  private static Topology ids(SourceConnector<Row, String, Row> source) {
    var topology = Topology.builder();
    topology.stream(Source.from("in", source))
        .mapValues(Row::id)
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    return topology.build();
  }

  private static List<Long> output(TestDriver driver) {
    return driver.output("out", Codec.string(), Codec.longs()).values();
  }

  private static List<Long> afterAWhile(TestDriver driver) {
    for (int second = 0; second < A_WHILE.toSeconds(); second++) {
      driver.advanceClock(Duration.ofSeconds(1));
    }
    return output(driver);
  }

  private Path append(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(
        folder.resolve(name), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  @Test
  void everyRowOfEveryFormatIsReadOnceWhateverFails() throws IOException {
    List<Format<Row>> formats =
        List.of(
            CSV,
            Format.jsonLines(Row.class).gzip(),
            Format.avro(Row.class),
            Format.parquet(Row.class));
    FileSource<Row> source = FileSource.of(folder, CSV).glob("*.csv");
    for (int i = 0; i < formats.size(); i++) {
      Format<Row> format = formats.get(i);
      List<Row> rows =
          LongStream.range(300L * i, 300L * (i + 1))
              .mapToObj(id -> new Row(id, "two\nlines"))
              .toList();
      Samples.write(format, rows, folder.resolve("rows." + format.extension()));
      source = source.orGlob("*." + format.extension(), format);
    }
    for (int seed = 1; seed <= 5; seed++) {
      try (var driver =
          TestDriver.of(ids(source), TestOptions.defaults().seed(seed).withFaults())) {
        driver.runToEnd();
        assertThat(output(driver).stream().sorted())
            .isEqualTo(LongStream.range(0, 1200).boxed().toList());
        for (Format<Row> format : formats) {
          Files.setLastModifiedTime(
              folder.resolve("rows." + format.extension()), FileTime.fromMillis(seed));
        }
        driver.restart();
        driver.runToEnd();
        assertThat(output(driver)).as("after a touch").hasSize(1200);
        assertThat(driver.deadLetters()).isEmpty();
      }
    }
  }

  @Test
  void oddNamesAndEqualOrOldTimesAreReadAndHiddenFilesAreNot() throws IOException {
    for (String name :
        List.of(
            ".a.csv",
            "_SUCCESS",
            "b.csv.tmp",
            "c.csv.part",
            "~$d.csv",
            "e.csv~",
            "_temporary/f.csv")) {
      append(name, "id,text\n-1,x\n");
    }
    FileTime longAgo = FileTime.fromMillis(0);
    Files.setLastModifiedTime(append("a b.csv", "id,text\n1,x\n"), longAgo);
    Files.setLastModifiedTime(append("k=v/[c]{d}.csv", "id,text\n2,x\n"), longAgo);
    append("new.csv", "id,text\n3,x\n");
    try (var driver = TestDriver.of(ids(FileSource.of(folder, CSV).watch()))) {
      assertThat(afterAWhile(driver)).containsExactlyInAnyOrder(1L, 2L, 3L);
      driver.crash();
      Files.move(
          Files.setLastModifiedTime(append(".moved", "id,text\n4,x\n"), longAgo),
          folder.resolve("moved.csv"));
      Files.setLastModifiedTime(folder.resolve("new.csv"), longAgo);
      assertThat(afterAWhile(driver)).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void aSlowWritersFileIsReadWholeAndNoRowInHalves() throws IOException {
    try (var driver = TestDriver.of(ids(FileSource.of(folder, CSV).watch()))) {
      for (String piece : List.of("", "te", "xt,id\na,1", "1\n\"b\n", "b\",22\r", "\n", "c,33")) {
        append("slow.csv", piece);
        assertThat(afterAWhile(driver)).isSubsetOf(11L, 22L);
        driver.crash();
      }
      driver.run();
      driver.advanceClock(Duration.ofMinutes(1));
      assertThat(afterAWhile(driver)).containsExactly(11L, 22L, 33L);
      assertThat(driver.deadLetters()).isEmpty();

      append("slow.csv", "3\nd,44\n");
      assertThat(afterAWhile(driver)).containsExactly(11L, 22L, 33L, 44L);
      assertThat(driver.deadLetters())
          .singleElement()
          .asString()
          .contains("offset 5", "was continued");
    }
  }

  @Test
  void aFileThatIsCutShortIsAwaitedAndThenStopsTheApplication() throws IOException {
    byte[] whole =
        Files.readAllBytes(
            Samples.write(CSV.gzip(), List.of(new Row(1, "a")), folder.resolve(".whole")));
    Files.write(folder.resolve("a.gz"), Arrays.copyOf(whole, 14));
    try (var driver = TestDriver.of(ids(FileSource.of(folder, CSV).watch()))) {
      assertThat(afterAWhile(driver)).isEmpty();
      Files.write(folder.resolve("a.gz"), whole);
      assertThat(afterAWhile(driver)).containsExactly(1L);
      Files.write(folder.resolve("b.gz"), Arrays.copyOf(whole, 14));
      afterAWhile(driver);
      assertThatThrownBy(() -> driver.advanceClock(Duration.ofMinutes(1)))
          .hasMessageContainingAll("b.gz is cut short", "--source in --split b.gz");
      driver.skip(Skip.ofSplit("in", "b.gz"));
      driver.restart();
      Files.write(folder.resolve("c.gz"), whole);
      assertThat(afterAWhile(driver)).containsExactly(1L, 1L);
      assertThat(driver.deadLetters()).hasSize(1);
    }
  }

  @Test
  void aRewrittenFileIsReportedAndNeverReadFromTheMiddle() throws IOException {
    Path file = append("a.csv", "id,text\n1,x\n");
    try (var driver = TestDriver.of(ids(FileSource.of(file, CSV).watch()))) {
      afterAWhile(driver);
      Files.writeString(file, "id,text\n77777777,x\n");
      afterAWhile(driver);
      append("a.csv", "8,x\n");
      assertThat(afterAWhile(driver)).containsExactly(1L);
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .containsOnly(BadRecord.UNREAD);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.csv.done", "done/a.csv"})
  void aFileThatIsRenamedAfterItWasReadIsNotReadTwice(String name) throws IOException {
    Files.createDirectories(folder.resolve("done"));
    Files.createDirectories(folder.resolve("_done"));
    Path file = append("a.csv", "id,text\n1,x\n");
    Path tidied = append("b.csv", "id,text\n2,x\n");
    try (var driver = TestDriver.of(ids(FileSource.of(folder, CSV).watch()))) {
      afterAWhile(driver);
      Files.move(tidied, folder.resolve("_done/b.csv"));
      assertThat(afterAWhile(driver)).containsExactlyInAnyOrder(1L, 2L);
      Files.move(file, folder.resolve(name));
      assertThatThrownBy(() -> afterAWhile(driver)).hasMessageContaining("renamed to " + name);
      Files.move(folder.resolve(name), file);
      append("d.csv", "id,text\n3,x\n");
      driver.restart();
      assertThat(afterAWhile(driver)).containsExactlyInAnyOrder(1L, 2L, 3L);
    }
  }

  /** Each listing is made as a new process would make its first, knowing of no earlier one. */
  @SuppressWarnings("unchecked")
  private Topology idsWithoutMemory() {
    var source =
        (SourceConnector<Row, String, Row>)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SourceConnector.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("splits") && listingsLeft-- <= 0) {
                    throw ConnectorException.retriable("The folder does not answer.", null);
                  }
                  return method.invoke(FileSource.of(folder, CSV).watch(), arguments);
                });
    return ids(source);
  }

  @ParameterizedTest
  @CsvSource({
    "b.csv,plain",
    "c.csv,plain",
    "done/a.csv,plain",
    "d.csv,grown",
    "e.csv,rotated",
    "f.csv,touched"
  })
  void aFileThatIsRenamedDuringAStopIsNotReadTwice(String name, String how) throws IOException {
    Files.createDirectories(folder.resolve("done"));
    Path file = append("a.csv", "id,text\n1,x\n");
    try (var driver = TestDriver.of(idsWithoutMemory())) {
      assertThat(afterAWhile(driver)).containsExactly(1L);
      if (how.equals("grown")) {
        append("a.csv", "2,x\n");
      }
      if (how.equals("touched")) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
      }
      Files.move(file, folder.resolve(name));
      if (how.equals("rotated")) {
        append("a.csv", "id,text\n3,x\n");
      }
      assertThatThrownBy(
              () -> {
                driver.restart();
                afterAWhile(driver);
              })
          .hasMessageContaining("renamed to " + name);
      assertThat(output(driver)).containsExactly(1L);
    }
  }

  /** The names go to various tasks, and so to either instance, in either order. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noOtherInstanceCommitsARowOfARenamedFile(boolean duringAStop) throws IOException {
    for (int seed = 0; seed < 8; seed++) {
      Path file = append("a.csv", "id,text\n1,x\n");
      Path renamed = folder.resolve(seed + ".csv");
      var options = TestOptions.defaults().instances(3).seed(seed);
      try (var driver = TestDriver.of(idsWithoutMemory(), options)) {
        assertThat(afterAWhile(driver)).containsExactly(1L);
        if (duringAStop) {
          driver.stop();
        }
        Files.move(Files.setLastModifiedTime(file, FileTime.fromMillis(1000)), renamed);
        assertThatThrownBy(
                () -> {
                  if (duringAStop) {
                    driver.restart();
                  }
                  afterAWhile(driver);
                })
            .hasMessageContaining("renamed to " + seed);
        Files.delete(renamed);
        driver.restart();
        assertThat(afterAWhile(driver)).containsExactly(1L);
      }
    }
  }

  @Test
  void noOtherInstanceCommitsARowOfAFileThatComesBackUnderAnotherName() throws IOException {
    for (int seed = 0; seed < 8; seed++) {
      Path file = append("a.csv", "id,text\n1,x\n");
      Path renamed = folder.resolve(seed + ".csv");
      var options = TestOptions.defaults().instances(3).seed(seed);
      try (var driver = TestDriver.of(idsWithoutMemory(), options)) {
        assertThat(afterAWhile(driver)).containsExactly(1L);
        Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
        afterAWhile(driver);
        Path away = Files.move(file, folder.resolve("_away"));
        afterAWhile(driver);
        Files.move(away, renamed);
        assertThatThrownBy(
                () -> {
                  // One instance sees the file well before the others.
                  listingsLeft = 1;
                  afterAWhile(driver);
                  listingsLeft = Integer.MAX_VALUE;
                  afterAWhile(driver);
                  afterAWhile(driver);
                })
            .hasMessageContaining("renamed to " + seed);
        listingsLeft = Integer.MAX_VALUE;
        Files.delete(renamed);
        driver.restart();
        assertThat(afterAWhile(driver)).containsExactly(1L);
      }
    }
  }

  @Test
  void aTriggerReadsTheNewFilesOfEveryInstance() throws IOException {
    Files.createDirectories(folder);
    var options =
        TestOptions.defaults()
            .instances(3)
            .config(config -> config.withTrigger(Trigger.processingTime(Duration.ofMinutes(1))));
    try (var driver = TestDriver.of(ids(FileSource.of(folder, CSV).watch()), options)) {
      driver.run();
      for (int id = 1; id <= 4; id++) {
        Path file = append(id + ".csv", "id,text\n" + id + ",x\n");
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        driver.trigger();
        assertThat(output(driver)).hasSize(id);
      }
    }
  }

  @Test
  void filesThatOnlyLookAlikeAreAllRead() throws IOException {
    FileTime time = FileTime.fromMillis(0);
    Path first = Files.setLastModifiedTime(append("a.csv", "id,text\n1,x\n"), time);
    Files.setLastModifiedTime(append("b.csv", "id,text\n1,x\n"), time);
    Path link = Files.createLink(folder.resolve("link.csv"), folder.resolve("b.csv"));
    try (var driver = TestDriver.of(idsWithoutMemory())) {
      assertThat(afterAWhile(driver)).hasSize(3);
      Files.delete(first);
      Files.delete(link);
      Files.setLastModifiedTime(append("c.csv", "id,text\n1,x\n"), time);
      driver.restart();
      assertThat(afterAWhile(driver)).containsExactly(1L, 1L, 1L, 1L);
    }
  }

  @Test
  void aFileThatIsRenamedBeforeItSettlesIsRead() throws IOException {
    Path file = append("a.upload", "id,text\n1,x\n");
    Duration hour = Duration.ofHours(1);
    try (var driver = TestDriver.of(ids(FileSource.of(folder, CSV).watch(hour, hour)))) {
      assertThat(afterAWhile(driver)).isEmpty();
      Files.move(file, folder.resolve("a.csv"));
      afterAWhile(driver);
      driver.advanceClock(hour);
      assertThat(afterAWhile(driver)).containsExactly(1L);
    }
  }

  @Test
  void aBadRowIsADeadLetterWithItsFileAndLine() throws IOException {
    append("in/a.csv", "Title\nid,text\n1,\"x\ny\"\nsecret,z\n2,z\n");
    try (var driver = TestDriver.of(ids(FileSource.of(folder, CSV)))) {
      driver.runToEnd();
      assertThat(output(driver)).containsExactly(1L, 2L);
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::topic, DeadLetter::offset, letter -> letter.value(Codec.string()))
          .containsExactly(tuple("in:in/a.csv", 5L, "secret,z"));
    }
  }

  @Test
  void aBadFilesNameCannotForgeALineOfTheLog() throws IOException {
    append("a\nERROR forged.parquet", "This is not Parquet");
    try (var driver = TestDriver.of(ids(FileSource.of(folder, Format.parquet(Row.class))))) {
      assertThatThrownBy(driver::runToEnd)
          .hasMessageContaining("a\\nERROR forged.parquet")
          .satisfies(
              failure -> {
                StringWriter trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                assertThat(trace.toString()).doesNotContain("\nERROR");
              });
    }
  }

  @Test
  void aWrongPathOrGlobIsNoEmptyResult() throws IOException {
    append("a.csv", "id,text\n");
    assertThatThrownBy(() -> FileSource.of(folder.resolve("typo"), CSV).watch().splits())
        .hasMessageContaining("There is no file or folder");
    assertThatThrownBy(() -> FileSource.of(folder, CSV).glob("*.cvs").splits())
        .hasMessageContaining("Check the glob");
  }

  @Test
  void aFileInAZipIsTheStaticSideOfAJoin() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("names.zip"), Map.of("create", "true"))) {
      Format<Row> parquet = Format.parquet(Row.class);
      Samples.write(
          parquet, List.of(new Row(1, "one"), new Row(2, "two")), zip.getPath("/names.parquet"));
      var topology = Topology.builder();
      var names =
          topology.globalTable(
              Source.from(
                  "names-file", FileSource.of(zip.getPath("/"), parquet), Row::id, Codec.longs()));
      topology.stream(Source.kafka("events", Codec.longs(), Codec.string()))
          .join(names, (id, event) -> id, (event, name) -> event + name.text())
          .to(Sink.kafka("out", Codec.longs(), Codec.string()));
      try (var driver = TestDriver.of(topology.build())) {
        driver.input("events").send(2L, "is ");
        assertThat(driver.output("out").values()).containsExactly("is two");
      }
    }
  }
}
