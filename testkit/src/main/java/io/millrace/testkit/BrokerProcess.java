package io.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** One broker's child process and temporary folder. Guarded by its {@link EmbeddedKafka}. */
final class BrokerProcess {
  static final String SETTINGS_FILE = "server.properties";
  static final String READY_FILE = "ready";

  private static final String LOG_FILE = "broker.log";
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
  private static final int LOG_TAIL_CHARS = 4000;

  private final Path folder;
  private final List<String> command = new ArrayList<>();
  private @Nullable Process process;

  BrokerProcess(String clusterId, Map<String, String> settings, List<String> jvmFlags)
      throws IOException {
    folder = Files.createTempDirectory("millrace-kafka-");
    Properties properties = new Properties();
    properties.setProperty("log.dirs", folder.resolve("data").toString());
    properties.putAll(settings);
    try (Writer out = Files.newBufferedWriter(folder.resolve(SETTINGS_FILE))) {
      properties.store(out, null);
    }
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The compression libraries unpack themselves there, and a killed JVM never cleans up.
    command.add("-Djava.io.tmpdir=" + folder);
    command.add("-XX:-UsePerfData");
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.addAll(jvmFlags);
    // By name: loading the class here would load the broker into this JVM too.
    command.addAll(List.of("io.millrace.testkit.BrokerMain", folder.toString(), clusterId));
  }

  void launch() throws IOException {
    Files.deleteIfExists(folder.resolve(READY_FILE));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.redirectErrorStream(true).redirectOutput(folder.resolve(LOG_FILE).toFile());
    process = builder.start();
  }

  void awaitReady() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
    while (!Files.exists(folder.resolve(READY_FILE))) {
      if (requireNonNull(process).waitFor(10, TimeUnit.MILLISECONDS)
          || System.nanoTime() - deadline > 0) {
        String log = new String(Files.readAllBytes(folder.resolve(LOG_FILE)), UTF_8);
        throw new IOException(
            "The embedded broker did not start. Its log ends:\n"
                + log.substring(Math.max(0, log.length() - LOG_TAIL_CHARS)));
      }
    }
  }

  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
      process = null;
    }
  }

  void remove() {
    kill();
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException("Could not remove the broker's folder " + folder, e);
    }
  }
}
