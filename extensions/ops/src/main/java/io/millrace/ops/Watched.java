package io.millrace.ops;

import io.millrace.Millrace;
import io.millrace.status.Measure;
import io.millrace.status.RunState;
import io.millrace.status.Stage;
import java.time.Duration;
import java.util.List;

/** The instance that a server shows, and what is kept for it. Thread-safe. */
final class Watched implements AutoCloseable {
  private static final Duration BROKER_PATIENCE = Duration.ofSeconds(4);

  final Millrace app;
  final Lookups lookups;
  final History history;
  private final List<Stage> stages;
  private final BrokerProbe brokers;

  Watched(Millrace app, Lookups lookups) {
    this.app = app;
    this.lookups = lookups;
    this.stages = app.topology().describe().stages();
    this.history = new History(stages, Reading.of(app, false));
    this.brokers = new BrokerProbe(app.config(), BROKER_PATIENCE);
  }

  /** To be called once in each {@link History#PERIOD}. */
  void sample() {
    Reading now = Reading.of(app, brokers.isUnanswered());
    boolean committed = history.add(now).rise(Measure.COMMITS) > 0;
    boolean ended =
        now.status().state() == RunState.STOPPED || now.status().state() == RunState.FAILED;
    if (ended) {
      brokers.close();
    } else if (!committed || brokers.isUnanswered()) {
      brokers.ask();
    }
  }

  Report report() {
    return Report.of(
        app.config(),
        stages,
        history.recentUntil(Reading.of(app, brokers.isUnanswered())),
        lookups.served());
  }

  @Override
  public void close() {
    brokers.close();
  }
}
