package io.millrace.examples.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Today's code goes on from what the released commit left when it was killed, and ends with the
 * results that DuckDB works out from the whole input. If this fails, running applications would
 * too: mend the code, and leave the fixture as it is.
 */
class StoredDataTest {
  @Test
  void goesOnFromTheChangelogs(@TempDir Path folder) throws IOException, SQLException {
    goOn(folder, false);
  }

  /** The changelogs lack all that the local state covers, so it cannot be restored instead. */
  @Test
  void goesOnFromTheLocalState(@TempDir Path folder) throws IOException, SQLException {
    goOn(folder, true);
  }

  private static void goOn(Path folder, boolean withLocalState) throws IOException, SQLException {
    unzip(folder, withLocalState);
    try (Rig rig = new Rig(folder)) {
      load(
          rig,
          ClusterImage.JSON.readValue(folder.resolve("cluster.json"), ClusterImage.class),
          withLocalState);
      rig.database.run("IMPORT DATABASE '" + folder.resolve("database") + "'");
      Partition meta = new Partition(Rig.ID + "-meta", 0);
      long turns = turnsIn(rig.log.readAll(meta));

      rig.moveClockTo(75);
      rig.send(2);
      try (Rig.Running running = rig.start(rig.topology(true))) {
        running.workFor(4);
        rig.moveClockTo(190);
        running.workFor(3);
        running.stop();
      }

      SoftAssertions softly = new SoftAssertions();
      softly
          .assertThat(turnsIn(rig.log.readAll(meta)))
          .as("turns, since an unchanged topology shares its tasks with the released version")
          .isEqualTo(turns);
      softly.assertThat(rig.log.readAll(new Partition(Rig.ID + "-dead-letters", 0))).isEmpty();
      for (Results.Result result : rig.results.all) {
        expect(softly, rig, result.topic(), lines(rig, result), result.oracle());
      }
      expectInSinks(softly, rig, folder);
      softly.assertAll();
    }
  }

  private static void expectInSinks(SoftAssertions softly, Rig rig, Path folder)
      throws SQLException {
    String all = "SELECT k, n FROM a";
    String counts = "SELECT k, count(*) FROM a GROUP BY k";
    String files = "FROM '" + folder.resolve("files/out") + "/*.csv'";
    expect(softly, rig, "files", rig.database.lines(files), all);
    expect(softly, rig, "inserts", rig.database.lines("FROM inserted"), all);
    expect(softly, rig, "upserts", rig.database.lines("FROM upserted"), counts);
    List<String> printed = rig.connectors.printed;
    List<String> shown =
        printed
            .get(printed.size() - 1)
            .lines()
            .filter(line -> line.matches("\\| [kz].*"))
            .map(line -> line.replaceAll("[| ]+", " ").strip())
            .toList();
    expect(softly, rig, "console", shown, counts);
  }

  private static void expect(
      SoftAssertions softly, Rig rig, String what, List<String> lines, String oracle)
      throws SQLException {
    List<String> expected = rig.database.lines(oracle);
    assertThat(expected).as(oracle).isNotEmpty();
    softly.assertThat(lines).as(what).containsExactlyInAnyOrderElementsOf(expected);
  }

  private static List<String> lines(Rig rig, Results.Result result) {
    Map<Object, byte[]> values = new HashMap<>();
    for (LogRecord record : rig.log.readAll(new Partition(result.topic(), 0))) {
      values.put(
          result.latest() ? new String(record.key(), UTF_8) : record.offset(), record.value());
    }
    return values.values().stream()
        .filter(Objects::nonNull)
        .map(value -> new String(value, UTF_8))
        .toList();
  }

  private static long turnsIn(List<LogRecord> meta) {
    return meta.stream()
        .filter(it -> new String(it.key(), UTF_8).matches("(claim|activation).*"))
        .count();
  }

  private static void load(Rig rig, ClusterImage image, boolean withLocalState) {
    Map<Partition, Committed> offsets = new HashMap<>();
    for (ClusterImage.Topic topic : image.topics()) {
      String name = topic.name();
      rig.cluster.createTopic(new TopicSpec(name, topic.partitions().size(), topic.settings()));
      assertThat(rig.log.describe(List.of(name)).get(name).id()).isEqualTo(topic.id());
      for (int number = 0; number < topic.partitions().size(); number++) {
        Partition partition = new Partition(name, number);
        ClusterImage.Part part = topic.partitions().get(number);
        long from = withLocalState && name.endsWith("-changelog") ? part.checkpointed() : 0;
        for (ClusterImage.Entry it : part.records()) {
          if (it.offset() >= from) {
            rig.cluster.skipTo(partition, it.offset());
            rig.cluster.produce(name, number, it.timestamp(), it.key(), it.value(), it.headers());
          }
        }
        rig.cluster.skipTo(partition, part.end());
        rig.log.purge(Map.of(partition, part.start()));
        if (part.committed() != null) {
          offsets.put(partition, part.committed());
        }
      }
    }
    rig.cluster.setOffsets(Rig.ID, offsets);
  }

  private static void unzip(Path folder, boolean withLocalState) throws IOException {
    try (var zip =
        new ZipInputStream(
            requireNonNull(StoredDataTest.class.getResourceAsStream("2806df7.zip")))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (withLocalState || !entry.getName().startsWith("state/")) {
          Path file = folder.resolve(entry.getName());
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
      }
    }
  }
}
