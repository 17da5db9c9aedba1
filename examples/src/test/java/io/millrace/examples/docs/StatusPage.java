package io.millrace.examples.docs;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.ops.ServerOptions;
import io.millrace.ops.StatusServer;
import java.time.Duration;

/** The code of docs/status-page.md. */
final class StatusPage {
  private StatusPage() {}

  static void serve(Topology topology, Config config) throws InterruptedException {
    try (var app = Millrace.start(topology, config);
        var server = StatusServer.start(app, ServerOptions.onPort(8080))) {
      app.awaitTermination();
    }
  }

  static ServerOptions forDebugging() {
    var options =
        ServerOptions.onPort(8080).showContents().stayUpAfterFailure(Duration.ofMinutes(10));
    return options;
  }

  static ServerOptions beyondLoopback() {
    var options =
        ServerOptions.onPort(8080)
            .host("0.0.0.0")
            .token(System.getenv("STATUS_TOKEN"))
            .serveState("totals");
    return options;
  }
}
