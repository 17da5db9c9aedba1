package io.millrace.examples.cli;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;

/** Runs a topology as a deployed service does: until it fails, or a signal stops it. */
public final class Service {
  /** The options that every service takes. */
  public static final String SYNOPSIS =
      "--bootstrap HOST:PORT --app-id ID --state-dir DIR [--config FILE]";

  private Service() {}

  /**
   * Runs the topology with the options of {@link #SYNOPSIS}, which override the file's settings.
   */
  public static void run(Topology topology, List<String> words)
      throws IOException, InterruptedException {
    var arguments =
        new Arguments(
            words, List.of(), Set.of("--bootstrap", "--app-id", "--state-dir", "--config"));
    var settings = new Properties();
    arguments.optional("--config").ifPresent(file -> load(Arguments.readableFile(file), settings));
    settings.put("bootstrap.servers", arguments.required("--bootstrap"));
    settings.put("application.id", arguments.required("--app-id"));
    settings.put("state.dir", arguments.required("--state-dir"));

    try (var app = Millrace.start(topology, Config.from(settings))) {
      Runtime.getRuntime().addShutdownHook(new Thread(app::close, "shutdown"));
      app.awaitTermination();
    }
  }

  private static void load(Path file, Properties settings) {
    try (Reader in = Files.newBufferedReader(file)) {
      settings.load(in);
    } catch (IOException | IllegalArgumentException e) {
      throw new UsageException("Cannot read " + file + " as a UTF-8 properties file: " + e);
    }
  }
}
