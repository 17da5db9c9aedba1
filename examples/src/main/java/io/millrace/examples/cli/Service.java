package io.millrace.examples.cli;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.ops.ServerOptions;
import io.millrace.ops.StatusServer;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/** Runs a topology as a deployed service does: until it fails, or a signal stops it. */
public final class Service {
  /** The options that every service takes. */
  public static final String SYNOPSIS =
      "--bootstrap HOST:PORT --app-id ID --state-dir DIR [--config FILE] [--status-port PORT]";

  private Service() {}

  /**
   * Runs the topology with the options of {@link #SYNOPSIS}, which override the file's settings.
   * With a status port it prints the page's address, and serves the state of the named operators.
   */
  public static void run(Topology topology, List<String> words, String... served)
      throws IOException, InterruptedException {
    var arguments =
        new Arguments(
            words,
            List.of(),
            Set.of("--bootstrap", "--app-id", "--state-dir", "--config", "--status-port"));
    Properties settings = arguments.settings();
    settings.put("bootstrap.servers", arguments.required("--bootstrap"));
    settings.put("application.id", arguments.required("--app-id"));
    settings.put("state.dir", arguments.required("--state-dir"));
    Optional<ServerOptions> page =
        arguments.optional(
            "--status-port", port -> serving(Integer.parseInt(port), served), "a port");
    try (StatusServer server = page.map(StatusServer::open).orElse(null)) {
      if (server != null) {
        settings.putIfAbsent("advertised.address", server.address().toString());
        System.out.println(server.address());
      }
      try (var app = Millrace.start(topology, Config.from(settings))) {
        Runtime.getRuntime().addShutdownHook(new Thread(app::close, "shutdown"));
        if (server != null) {
          server.show(app);
        }
        app.awaitTermination();
      }
    }
  }

  private static ServerOptions serving(int port, String... operators) {
    ServerOptions options = ServerOptions.onPort(port);
    for (String operator : operators) {
      options = options.serveState(operator);
    }
    return options;
  }
}
