package io.millrace.examples.compatibility.rolling;

import io.millrace.examples.cli.Instances;
import io.millrace.examples.cli.Narrator;
import io.millrace.testkit.EmbeddedKafka;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;

/**
 * Replaces two instances of the released commit by today's, one at a time, on a real broker and
 * while input flows. {@code compatibility/rolling-upgrade} runs it.
 */
public final class RollingUpgrade {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration EACH_STEP = Duration.ofSeconds(6);

  private final Narrator narrator;
  private final Workload workload;
  private final Instances instances;
  private final Trickle input;

  private RollingUpgrade(Narrator narrator, Workload workload, Instances instances, Trickle input) {
    this.narrator = narrator;
    this.workload = workload;
    this.instances = instances;
    this.input = input;
  }

  /** Takes the class path of the release, and the folder of the public data. */
  public static void main(String[] arguments) throws Exception {
    Narrator narrator = new Narrator(new PrintWriter(System.out, true, Charset.defaultCharset()));
    try (EmbeddedKafka kafka = EmbeddedKafka.start()) {
      upgrade("shop", new Orders(kafka), kafka, arguments[0], narrator);
      upgrade("air", new Flights(kafka, Path.of(arguments[1])), kafka, arguments[0], narrator);
    }
    narrator.say("OK: both applications agree with a plain computation.");
  }

  private static void upgrade(
      String id, Workload workload, EmbeddedKafka kafka, String released, Narrator narrator)
      throws Exception {
    narrator.say("The application '%s'", id);
    try (workload;
        var instances = new Instances(kafka.bootstrapServers(), id, workload.command());
        var input = new Trickle(kafka.bootstrapServers(), workload.input())) {
      try {
        new RollingUpgrade(narrator, workload, instances, input).run(released);
      } catch (Exception e) {
        workload.verdicts().forEach(verdict -> narrator.say("  %s", verdict));
        narrator.say("The instances' logs are in %s", instances.keepLogs());
        throw e;
      }
    }
  }

  private void run(String released) throws Exception {
    input.approach(0.3);
    instances.start("A", released);
    instances.start("B", released);
    work("A and B are the release");

    input.approach(0.6);
    instances.stop("A");
    instances.start("A");
    work("A was stopped, and is today's code beside the release");

    input.approach(0.9);
    instances.kill("B");
    instances.start("B");
    work("B was killed, and is today's code too");

    input.sendTheRest();
    await("the right results", workload::agrees);
    instances.stop("A");
    instances.stop("B");
    // A duplicate could follow the right results.
    workload.readToEnd();
    if (!workload.agrees()) {
      throw new IllegalStateException("The output differs from the plain computation");
    }
    workload.verdicts().forEach(verdict -> narrator.say("  %s", verdict));
  }

  /** Both must have tasks, and together commit results. */
  private void work(String step) throws Exception {
    await("tasks for both when " + step, instances::allAtWork);
    long before = workload.counted();
    Duration end = narrator.elapsed().plus(EACH_STEP);
    await(
        "results when " + step,
        () ->
            narrator.elapsed().compareTo(end) > 0
                && workload.counted() > before
                && instances.allAtWork());
    narrator.say("  %s: %,d sent, %,d in the totals", step, input.sent(), workload.counted());
  }

  private void await(String what, Callable<Boolean> condition) throws Exception {
    Duration deadline = narrator.elapsed().plus(PATIENCE);
    while (!condition.call()) {
      if (narrator.elapsed().compareTo(deadline) > 0) {
        throw new IllegalStateException("Waited in vain for " + what);
      }
      instances.checkAlive();
      workload.read();
    }
  }
}
