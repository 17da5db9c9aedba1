package io.millrace.examples.compatibility;

import io.millrace.Topology;
import io.millrace.internal.log.Partition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes the fixture. {@code compatibility/record-fixture} runs it on the released code. */
final class Recorder {
  private Recorder() {}

  /** Takes an empty folder to work in, and the file to write. */
  public static void main(String[] arguments) throws IOException, SQLException {
    Path folder = Path.of(arguments[0]);
    try (Rig rig = new Rig(folder)) {
      Map<Partition, Long> checkpointed = runAndStop(rig);
      runAndCrash(rig);
      rig.log.topics().forEach(rig.cluster::compact);
      ClusterImage.JSON.writeValue(
          folder.resolve("cluster.json"), ClusterImage.of(rig, checkpointed));
      rig.database.run("EXPORT DATABASE '" + folder.resolve("database") + "'");
    }
    zip(folder, Path.of(arguments[1]));
  }

  /** Returns how far the local state has got. */
  private static Map<Partition, Long> runAndStop(Rig rig) throws IOException, SQLException {
    Topology first = rig.topology(false);
    Input.TOPICS.forEach(topic -> rig.cluster.createTopic(topic, 2));
    rig.results.all.forEach(result -> rig.cluster.createTopic(result.topic(), 1));
    rig.connectors.createTables();
    rig.send(0);
    try (Rig.Running running = rig.start(first)) {
      running.workFor(5);
      running.stop();
    }
    return rig.log.endOffsets(rig.partitions());
  }

  /** Leaves records in the exchanges, and a file whose receipt is committed but not published. */
  private static void runAndCrash(Rig rig) throws IOException, SQLException {
    rig.moveClockTo(60);
    try (Rig.Running running = rig.start(rig.topology(true))) {
      rig.connectors.announce(1);
      running.workFor(3);
      partitions(rig, "-exchange").forEach(partition -> rig.cluster.setHeldBack(partition, true));
      rig.send(1);
      running.workFor(4);
      List<Partition> receipts = partitions(rig, "-archive-changelog");
      Map<Partition, Long> before = rig.log.endOffsets(receipts);
      partitions(rig, "-archive-exchange")
          .forEach(partition -> rig.cluster.setHeldBack(partition, false));
      if (!running.workUntil(() -> !rig.log.endOffsets(receipts).equals(before), 2)) {
        throw new IllegalStateException("The file sink has committed no receipt");
      }
    }
  }

  private static List<Partition> partitions(Rig rig, String ending) {
    return rig.partitions().stream().filter(it -> it.topic().endsWith(ending)).toList();
  }

  private static void zip(Path folder, Path file) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file));
        Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.filter(Files::isRegularFile).sorted().toList()) {
        if (!path.getFileName().toString().matches("duck\\.db.*|LOG.*|librocksdb.*")) {
          zip.putNextEntry(new ZipEntry(folder.relativize(path).toString()));
          Files.copy(path, zip);
        }
      }
    }
  }
}
