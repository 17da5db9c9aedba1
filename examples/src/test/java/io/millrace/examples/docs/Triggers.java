package io.millrace.examples.docs;

import static java.time.Duration.ofMinutes;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.status.Listener;
import io.millrace.status.RunState;
import io.millrace.status.TriggerProgress;

/** The samples of docs/triggers.md. */
final class Triggers {
  private Triggers() {}

  static Config choose() {
    Config config = Config.of("shop", "localhost:9092");
    config = config.withTrigger(Trigger.processingTime(ofMinutes(1)));
    return config;
  }

  static void runOnce(Topology topology, Config config) throws InterruptedException {
    try (var app = Millrace.start(topology, config.withTrigger(Trigger.availableNow()))) {
      app.awaitTermination();
    }
  }

  static final class Printer implements Listener {
    @Override
    public void stateChanged(RunState from, RunState to) {}

    @Override
    public void progressed(TriggerProgress progress) {
      System.out.println(progress.recordsIn() + " records, " + progress.lag() + " behind");
    }
  }
}
