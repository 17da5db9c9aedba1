package io.millrace.testkit;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** The entry point of a broker's own JVM. Its arguments are its folder and the cluster's id. */
@SuppressWarnings("CatchAndPrintStackTrace") // The parent reports what is printed here.
final class BrokerMain {
  private BrokerMain() {}

  public static void main(String[] args) {
    Path folder = Path.of(args[0]);
    Thread watchdog = new Thread(() -> dieWithParent(folder), "watchdog");
    watchdog.setDaemon(true);
    watchdog.start();
    try {
      start(folder, args[1]);
    } catch (IOException | RuntimeException | Error e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static void start(Path folder, String clusterId) throws IOException {
    Path file = folder.resolve(BrokerProcess.SETTINGS_FILE);
    String[] format = {"format", "--ignore-formatted", "-t", clusterId, "-c", file.toString()};
    if (StorageTool.execute(format, System.out) != 0) {
      throw new IOException("Could not format the broker's storage");
    }
    Properties settings = new Properties();
    try (Reader in = Files.newBufferedReader(file)) {
      settings.load(in);
    }
    new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM).startup();
    Files.createFile(folder.resolve(BrokerProcess.READY_FILE));
  }

  /** Standard input is a pipe from the parent, which the system closes however the parent ends. */
  private static void dieWithParent(Path folder) {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      e.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }
}
