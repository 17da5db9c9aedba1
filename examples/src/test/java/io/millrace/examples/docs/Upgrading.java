package io.millrace.examples.docs;

import io.millrace.Maintenance;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.state.Codec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The samples of docs/upgrading.md. */
final class Upgrading {
  private Upgrading() {}

  record Total(long cents, String currency) {}

  static List<String> check(Topology topology) throws IOException {
    List<String> effects = topology.checkUpgradeFrom(Files.readString(Path.of("deployed.json")));
    return effects;
  }

  static void drop(Topology.Builder topology) {
    topology.dropState("clicks-by-user");
  }

  static Codec<Total> convert() {
    Codec<Total> totals =
        Codec.json(Total.class).convertedFrom(Codec.longs(), cents -> new Total(cents, "EUR"));
    return totals;
  }

  static void resize(Topology topology) {
    Maintenance.resize(topology, Config.of("shop", "localhost:9092"), 24);
  }
}
