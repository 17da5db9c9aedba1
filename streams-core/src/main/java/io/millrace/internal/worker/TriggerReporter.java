package io.millrace.internal.worker;

import io.millrace.internal.commit.CommitPipeline;
import io.millrace.internal.context.Counts;
import io.millrace.status.Status;
import io.millrace.status.TriggerProgress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sums a worker's commits up into one report for each trigger. That worker owns it. */
final class TriggerReporter {

  private final int worker;
  private final InstantSource clock;
  private @Nullable Consumer<TriggerProgress> listener;
  private Counts counts = new Counts();
  private long beganMillis = Long.MAX_VALUE;
  private long previousMillis;

  public TriggerReporter(int worker, InstantSource clock) {
    this.worker = worker;
    this.clock = clock;
  }

  public void reportTo(Consumer<TriggerProgress> to) {
    listener = to;
    previousMillis = clock.millis();
  }

  public void committed(Counts more, CommitPipeline.Timing timing, Attempt attempt) {
    if (listener == null) {
      return;
    }
    if (more.recordsIn + more.recordsOut > 0) {
      counts.add(more);
      beganMillis = Math.min(beganMillis, timing.beganMillis());
    }
    if (timing.endsTrigger() && counts.recordsIn + counts.recordsOut > 0) {
      long now = clock.millis();
      listener.accept(
          new TriggerProgress(
              worker,
              Instant.ofEpochMilli(now),
              between(previousMillis, now),
              between(beganMillis, timing.sealedMillis()),
              between(timing.sealedMillis(), now),
              counts.recordsIn,
              counts.recordsOut,
              attempt.tasks.status(true).stream().mapToLong(Status.Task::lag).sum(),
              List.copyOf(attempt.time.status()),
              attempt.tasks.worker.cache().bytes()));
      counts = new Counts();
      beganMillis = Long.MAX_VALUE;
      previousMillis = now;
    }
  }

  /** Never negative, though the clock may be set back. */
  private static Duration between(long fromMillis, long toMillis) {
    return Duration.ofMillis(Math.max(0, toMillis - fromMillis));
  }
}
