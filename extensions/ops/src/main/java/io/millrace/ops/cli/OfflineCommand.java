package io.millrace.ops.cli;

import io.millrace.config.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that refuses a running application, and needs a state folder while it works. */
abstract class OfflineCommand extends ApplicationCommand {
  private static final String STATE_DIR = "state.dir";

  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      description = "Overrides state.dir. Without either, a temporary folder is used and deleted.")
  @Nullable Path stateDir;

  OfflineCommand(Terminal terminal) {
    super(terminal);
  }

  /** Does the work, with the configuration that {@code Maintenance} is to get. */
  abstract void run(Cluster cluster, Config config);

  @Override
  final void run() throws IOException {
    try (Cluster cluster = connect()) {
      cluster.requireStopped();
      if (stateDir != null || settings().containsKey(STATE_DIR)) {
        run(cluster, stateDir == null ? cluster.config : cluster.config.withStateDir(stateDir));
        return;
      }
      Path temporary = Files.createTempDirectory("millrace-");
      // It holds records' contents, so it goes after Ctrl-C too.
      Thread hook = new Thread(() -> delete(temporary));
      Runtime.getRuntime().addShutdownHook(hook);
      try {
        run(cluster, cluster.config.withStateDir(temporary));
      } finally {
        delete(temporary);
        Runtime.getRuntime().removeShutdownHook(hook);
      }
    }
  }

  final void list(String field, String heading, List<String> topics) {
    terminal.put(field, topics);
    if (!topics.isEmpty()) {
      terminal.say(heading);
      topics.forEach(topic -> terminal.say("  " + topic));
    }
  }

  private void delete(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path path : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException | UncheckedIOException e) {
      terminal.note("Could not delete all of " + folder);
    }
  }
}
