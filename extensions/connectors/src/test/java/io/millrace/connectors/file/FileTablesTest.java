package io.millrace.connectors.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.SourceConnector;
import io.millrace.connectors.format.Format;
import io.millrace.state.Codec;
import io.millrace.status.Skip;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose files lose rows. Each row is a digit, its key, and a letter. */
class FileTablesTest {
  record Row(long id, String text) {}

  @TempDir Path folder;
  private int saves;
  private int rounds;

  private void save(String name, String... rows) throws IOException {
    String lines =
        Stream.of(rows).map(row -> row.charAt(0) + "," + row + "\n").collect(Collectors.joining());
    Files.setLastModifiedTime(
        Files.writeString(folder.resolve(name), "id,text\n" + lines), FileTime.fromMillis(++saves));
  }

  private Topology joining(boolean global, boolean watch) {
    var files = FileSource.of(folder, Format.csv(Row.class));
    return joining(global, watch ? files.watch() : files);
  }

  private static Topology joining(boolean global, SourceConnector<Row, String, Row> files) {
    var rows = Source.from("rows", files, Row::id, Codec.longs());
    var topology = Topology.builder();
    var events = topology.stream(Source.kafka("events", Codec.longs(), Codec.string()));
    (global
            ? events.join(
                topology.globalTable(rows), (id, event) -> id, (event, row) -> event + row.text())
            : events.joinLatest(
                "join", topology.table("table", rows), (event, row) -> event + row.text()))
        .to(Sink.kafka("out", Codec.longs(), Codec.string()));
    return topology.build();
  }

  private static void pass(TestDriver driver, int seconds) {
    driver.run();
    for (int i = 0; i < 4; i++) {
      driver.advanceClock(Duration.ofSeconds(seconds).dividedBy(4));
    }
  }

  /** Asks for every key, and returns the rows that were joined within that time. */
  private List<String> lookUp(TestDriver driver, int seconds) {
    String round = ++rounds + ":";
    LongStream.range(0, 10).forEach(id -> driver.input("events").send(id, round));
    pass(driver, seconds);
    return driver.output("out", Codec.longs(), Codec.string()).values().stream()
        .filter(answer -> answer.startsWith(round))
        .map(answer -> answer.substring(round.length()))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableFollowsItsFileWhateverFails(boolean global) throws IOException {
    Random random = new Random(1);
    save("a.csv", "1a");
    var options = TestOptions.defaults().seed(1).withFaults();
    try (var driver = TestDriver.of(joining(global, true), options)) {
      for (char letter = 'b'; letter < 'l'; letter++) {
        String suffix = String.valueOf(letter);
        String[] rows =
            LongStream.range(0, 10)
                .filter(id -> random.nextBoolean())
                .mapToObj(id -> id + suffix)
                .toArray(String[]::new);
        save("a.csv", rows);
        pass(driver, 240);
        assertThat(lookUp(driver, 240)).containsExactly(rows);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileThatIsHalfWrittenOrBrieflyGoneLosesNoRow(boolean global) throws IOException {
    save("a.csv", "1a", "2a");
    try (var driver = TestDriver.of(joining(global, true))) {
      driver.run();
      Files.delete(folder.resolve("a.csv"));
      pass(driver, 20);
      save("a.csv", "1b");
      pass(driver, 20);
      assertThat(lookUp(driver, 0)).containsExactly("1b", "2a");
      save("a.csv", "1b", "2b");
      pass(driver, 60);
      assertThat(lookUp(driver, 0)).containsExactly("1b", "2b");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noEventMeetsARowThatWasRemovedDuringAStop(boolean watch) throws IOException {
    save("a.csv", "1a", "2a");
    try (var driver = TestDriver.of(joining(false, watch))) {
      assertThat(lookUp(driver, 0)).containsExactly("1a", "2a");
      driver.stop();
      save("a.csv", "2b");
      driver.restart();
      assertThat(lookUp(driver, 60)).containsExactly("2b");
    }
  }

  /** A source whose splits are fixed stores positions and no keys, as an earlier release did. */
  @Test
  @SuppressWarnings("unchecked")
  void keysThatWereNotKeptAreLearnedWithoutRepeatingRows() throws IOException {
    save("a.csv", "1a", "2a");
    var files = FileSource.of(folder, Format.csv(Row.class)).watch();
    var fixed =
        (SourceConnector<Row, String, Row>)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SourceConnector.class},
                (proxy, method, arguments) ->
                    method.getName().equals("listingInterval")
                        ? Optional.empty()
                        : method.invoke(files, arguments));
    try (var driver = TestDriver.of(changesOf(fixed))) {
      pass(driver, 4);
      driver.restart(changesOf(files));
      pass(driver, 60);
      assertThat(driver.output("out").values()).containsExactlyInAnyOrder("1a", "2a");
      save("a.csv", "2b");
      pass(driver, 60);
      assertThat(driver.output("out").values()).containsExactlyInAnyOrder("1a", "2a", "2b", null);
    }
  }

  private static Topology changesOf(SourceConnector<Row, String, Row> files) {
    var topology = Topology.builder();
    topology
        .table("table", Source.from("rows", files, Row::id, Codec.longs()))
        .mapValues(Row::text)
        .to(Sink.kafka("out", Codec.longs(), Codec.string()));
    return topology.build();
  }

  @Test
  void aGlobalTableFollowsRowsAndFilesThatComeMoveAndGo() throws IOException {
    save("a.csv", "1a", "2a", "3a");
    try (var driver = TestDriver.of(joining(true, true))) {
      pass(driver, 4);
      save("b.csv", "2b", "4b");
      save("a.csv", "1a");
      pass(driver, 60);
      assertThat(lookUp(driver, 0)).containsExactly("1a", "2b", "4b");
      Path away = Files.move(folder.resolve("b.csv"), folder.resolve("_away"));
      pass(driver, 60);
      assertThat(lookUp(driver, 0)).containsExactly("1a");
      Files.move(away, folder.resolve("b.csv"));
      pass(driver, 60);
      assertThat(lookUp(driver, 0)).containsExactly("1a", "2b", "4b");
    }
  }

  @Test
  void aGlobalTableStopsWhereAHiddenRowWouldHaveToComeBack() throws IOException {
    save("a.csv", "1a");
    try (var driver = TestDriver.of(joining(true, true))) {
      pass(driver, 4);
      save("b.csv", "1b");
      pass(driver, 4);
      save("b.csv");
      assertThatThrownBy(() -> pass(driver, 60)).hasMessageContaining("a.csv has a row");
      driver.restart();
      assertThat(lookUp(driver, 0)).containsExactly("1a");
    }
  }

  @Test
  void aTableOfSeveralFilesTakesChangesAndRefusesLosses() throws IOException {
    save("a.csv", "1a", "2a");
    save("b.csv", "3a");
    try (var driver = TestDriver.of(joining(false, true))) {
      pass(driver, 4);
      save("a.csv", "4b", "2b", "1b");
      pass(driver, 60);
      assertThat(lookUp(driver, 0)).containsExactly("1b", "2b", "3a", "4b");
      save("a.csv", "1b");
      assertThatThrownBy(() -> pass(driver, 60)).hasMessageContaining("a.csv has lost rows");
      save("a.csv", "1c", "2c", "4c");
      driver.restart();
      assertThat(lookUp(driver, 60)).containsExactly("1c", "2c", "3a", "4c");
      Files.delete(folder.resolve("b.csv"));
      assertThatThrownBy(() -> pass(driver, 60))
          .hasMessageContainingAll("b.csv has gone", "--split b.csv");
      driver.skip(Skip.ofSplit("rows", "b.csv"));
      driver.restart();
      assertThat(lookUp(driver, 60)).containsExactly("1c", "2c", "3a", "4c");
    }
  }
}
