package io.millrace.ops.cli;

import io.millrace.config.Config;
import io.millrace.status.MillraceException;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A command about one application, with the options that say which, and where. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class ApplicationCommand implements Callable<Integer> {
  static final String BOOTSTRAP_SERVERS = "bootstrap.servers";
  private static final String APPLICATION_ID = "application.id";

  final Terminal terminal;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "The application's settings, TLS and SASL included. They override MILLRACE_* variables.")
  @Nullable Path file;

  @Option(
      names = {"-a", "--app-id"},
      paramLabel = "ID",
      description = "Overrides application.id.")
  @Nullable String applicationId;

  @Option(
      names = {"-b", "--bootstrap"},
      paramLabel = "HOST:PORT",
      description = "Overrides bootstrap.servers.")
  @Nullable String bootstrapServers;

  @Option(
      names = "--classpath",
      paramLabel = "PATH",
      description =
          "Jars and folders with the topology, or with plug-ins of the Kafka clients. DIR/* is all jars in DIR.")
  String classpath = "";

  ApplicationCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Does the work. Throws {@link MillraceException} if it cannot. */
  abstract void run() throws IOException;

  @Override
  public final Integer call() throws IOException {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try (URLClassLoader loader = UserCode.loader(classpath)) {
      thread.setContextClassLoader(loader);
      run();
      return 0;
    } catch (LinkageError e) {
      throw new MillraceException(
          "Cannot load the application's code. Check that --classpath has all its jars", e);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** From the weakest source to the strongest: environment, file, options. */
  final Map<Object, Object> settings() {
    // Someone is waiting at a terminal.
    Map<Object, Object> settings = new HashMap<>(Map.of("startup.timeout", "5s"));
    settings.putAll(Config.settingsIn(terminal.environment()));
    if (file != null) {
      settings.putAll(Config.settingsIn(file));
    }
    if (applicationId != null) {
      settings.put(APPLICATION_ID, applicationId);
    }
    if (bootstrapServers != null) {
      settings.put(BOOTSTRAP_SERVERS, bootstrapServers);
    }
    if (!settings.containsKey(APPLICATION_ID)) {
      throw new MillraceException(
          "Name the application, with --app-id, --config or MILLRACE_APPLICATION_ID");
    }
    terminal.put("application", settings.get(APPLICATION_ID));
    return settings;
  }

  final Cluster connect() {
    return new Cluster(config());
  }

  final Config config() {
    Map<Object, Object> settings = settings();
    if (!settings.containsKey(BOOTSTRAP_SERVERS)) {
      throw new MillraceException(
          "Name the cluster, with --bootstrap, --config or MILLRACE_BOOTSTRAP_SERVERS");
    }
    return Config.from(settings);
  }
}
