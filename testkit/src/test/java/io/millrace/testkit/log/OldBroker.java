package io.millrace.testkit.log;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/**
 * A broker of an earlier release and its ZooKeeper, on loopback, whose jars {@code .ci/old-kafka}
 * has fetched.
 */
final class OldBroker implements AutoCloseable {
  final String address = "127.0.0.1:" + freePort();
  private final Path folder;
  private final String classpath;
  private final List<Process> processes = new ArrayList<>();

  OldBroker(String name, Path folder) throws Exception {
    this.folder = folder;
    this.classpath = classpath(name);
    String settings =
        """
        listeners=PLAINTEXT://%s
        zookeeper.connect=127.0.0.1:%d
        log.dirs=data
        auto.create.topics.enable=false
        offsets.topic.num.partitions=1
        offsets.topic.replication.factor=1
        transaction.state.log.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        transaction.abort.timed.out.transaction.cleanup.interval.ms=500
        group.initial.rebalance.delay.ms=0
        log.cleaner.enable=false
        """;
    int port = freePort();
    Files.writeString(folder.resolve("broker"), settings.formatted(address, port));
    Files.writeString(
        folder.resolve("keeper"),
        "dataDir=kept\nadmin.enableServer=false\nclientPortAddress=127.0.0.1\nclientPort=" + port);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    launch("org.apache.zookeeper.server.ZooKeeperServerMain", "keeper");
    launch("kafka.Kafka", "broker");
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
      admin.describeCluster().nodes().get();
    }
  }

  /** The jars of the release that has this name in {@code .ci/old-kafka}. */
  static String classpath(String name) throws IOException {
    return Files.readString(Path.of("target", "old-kafka", name));
  }

  private void launch(String mainClass, String settings) throws IOException {
    processes.add(
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                classpath,
                mainClass,
                folder.resolve(settings).toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(settings + ".log").toFile())
            .start());
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
