package io.millrace.ops;

import io.millrace.Millrace;
import io.millrace.status.Stage;
import java.util.List;

/** The instance that a server shows, and what is kept for it. Thread-safe. */
final class Watched {
  final Millrace app;
  final KeyLookups lookups;
  final RateHistory history;
  private final List<Stage> stages;

  Watched(Millrace app, KeyLookups lookups) {
    this.app = app;
    this.lookups = lookups;
    this.stages = app.topology().describe().stages();
    this.history = new RateHistory(stages, Reading.of(app));
  }

  /** To be called once in each {@link RateHistory#PERIOD}. */
  void sample() {
    history.add(Reading.of(app));
  }

  Report report() {
    return Report.of(app.config(), stages, history.recentUntil(Reading.of(app)), lookups.served());
  }
}
