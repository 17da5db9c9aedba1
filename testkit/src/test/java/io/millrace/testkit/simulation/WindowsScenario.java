package io.millrace.testkit.simulation;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.process.KeyValue;
import io.millrace.status.BadRecord;
import io.millrace.testkit.windows.BatchWindows.Event;
import io.millrace.testkit.windows.WindowJob;
import io.millrace.testkit.windows.WindowKind;
import io.millrace.windowing.WindowResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** One of some kinds of window, in any output mode, and in half of the runs with late records. */
final class WindowsScenario implements Scenario {
  private final WindowJob job;

  private WindowsScenario(WindowJob job) {
    this.job = job;
  }

  static Function<Random, Scenario> of(WindowKind... kinds) {
    OutputMode[] modes = OutputMode.values();
    return random ->
        new WindowsScenario(
            new WindowJob(
                kinds[random.nextInt(kinds.length)], modes[random.nextInt(modes.length)], random));
  }

  @Override
  public Topology topology() {
    return job.topology();
  }

  /** Idle and new partitions take their time from others, which decides what is late in them. */
  @Override
  public Set<Fault> exempt() {
    return job.mayBeLate() ? Set.of(Fault.IDLENESS, Fault.ADDED_PARTITIONS) : Set.of();
  }

  @Override
  public void generate(Random random, Script script) {
    job.events(random, Math.min(script.size(), 250))
        .forEach(event -> script.send("in", event.key(), event));
  }

  @Override
  public void check(Outcome outcome) {
    Map<WindowJob.Sent, Outcome.Row<String, Event>> rows = new LinkedHashMap<>();
    outcome
        .<String, Event>sent("in")
        .forEach(row -> rows.put(new WindowJob.Sent(row.value(), row.partition()), row));
    List<WindowJob.Sent> sent = List.copyOf(rows.keySet());
    job.checkFinal(
        sent,
        outcome.<String, WindowResult<List<Long>>>output("out").stream()
            .map(row -> KeyValue.of(row.key(), row.value()))
            .toList());
    if (job.hasLateStream()) {
      Outcome.expect(
          "late",
          job.late(sent).stream().map(late -> late.event().id()).toList(),
          outcome.output("late").stream().map(Outcome.Row::value).toList());
    } else {
      job.late(sent)
          .forEach(late -> outcome.expectDeadLetter(BadRecord.LATE, "in", rows.get(late)));
    }
  }
}
