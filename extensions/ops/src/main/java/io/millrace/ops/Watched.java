package io.millrace.ops;

import io.millrace.Millrace;
import io.millrace.status.Stage;
import java.util.List;

/** The instance that a server shows, and what is kept for it. Thread-safe. */
final class Watched {
  final Millrace app;
  final Lookups lookups;
  final History history;
  private final List<Stage> stages;

  Watched(Millrace app, Lookups lookups) {
    this.app = app;
    this.lookups = lookups;
    this.stages = app.topology().describe().stages();
    this.history = new History(stages, Reading.of(app));
  }

  /** To be called once in each {@link History#PERIOD}. */
  void sample() {
    history.add(Reading.of(app));
  }

  Report report() {
    return Report.of(app.config(), stages, history.recentUntil(Reading.of(app)), lookups.served());
  }
}
