package io.millrace.examples.docs;

import io.millrace.Requirements;
import io.millrace.Topology;
import io.millrace.config.Config;

/** The sample of docs/security.md. */
final class Security {
  private Security() {}

  static void list(Topology topology) {
    Config config = Config.of("shop", "localhost:9092").withWidth(12).withCreateTopics(false);
    System.out.print(Requirements.of(topology, config).commands("User:shop"));
  }
}
