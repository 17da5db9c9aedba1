package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.testkit.batches.BatchJob;
import java.time.Duration;
import java.util.Random;

/** Operators of batches, on a clock that faults move past the ends of batches. */
final class BatchesScenario implements Scenario {
  /**
   * Long enough for a run to come to rest within one batch, at a lull for each exchange in a row.
   */
  private static final Duration INTERVAL = Duration.ofMinutes(1);

  private final BatchJob job;

  BatchesScenario(Random random) {
    job = new BatchJob(random, INTERVAL, 12);
  }

  @Override
  public Topology topology() {
    return job.topology();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send(
          random.nextInt(3) == 0 ? "right" : "left", script.anyKey(), 1L + random.nextInt(5));
      if (random.nextInt(script.size()) < 5) {
        script.barrier();
      }
    }
  }

  @Override
  public Duration aftermath() {
    // A machine's clock may have been two minutes ahead, and may now be two minutes behind.
    return INTERVAL.multipliedBy(BatchJob.AFTERMATH).plusMinutes(4);
  }

  @Override
  public void check(Outcome outcome) {
    job.check(
        topic -> outcome.sent(topic).stream().map(row -> row.key() + "=" + row.value()).toList(),
        outcome.<String, String>output("out").stream().map(Outcome.Row::value).toList());
  }
}
