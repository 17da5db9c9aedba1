package io.millrace.internal.exchange;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.internal.CorruptDataException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The latest progress record of every task, as one worker has read them. That worker owns it. */
public final class ProgressBoard {
  /**
   * One task's progress, by this plan's numbers instead of names. What it leaves out is unknown.
   */
  public static final class Report {
    private final Progress progress;
    private final long[][] watermarks;
    private final long[][] clocks;
    private final long[][] written;
    private final List<SourceTime> sources;

    private Report(int task, Progress progress, boolean heard, Deployment deployment) {
      this.progress = progress;
      List<Plan.PlannedOperator> operators = deployment.plan().operators();
      watermarks = new long[operators.size()][];
      clocks = new long[operators.size()][];
      written = new long[operators.size()][];
      for (Plan.PlannedOperator operator : operators) {
        watermarks[operator.index()] =
            operator.inputs().stream()
                .mapToLong(
                    input -> progress.watermarks().getOrDefault(input.name(), Watermarks.UNKNOWN))
                .toArray();
        clocks[operator.index()] =
            operator.inputs().stream()
                .mapToLong(
                    input -> heard ? ClockNote.clock(progress, input.name()) : Watermarks.UNKNOWN)
                .toArray();
        written[operator.index()] =
            progress
                .written()
                .getOrDefault(deployment.topics().exchange(operator.name()), List.of())
                .stream()
                .mapToLong(Long::longValue)
                .toArray();
      }
      sources =
          deployment.plan().sources().stream()
              .map(
                  source ->
                      progress.sources().getOrDefault(source.name(), SourceTime.unheard(task)))
              .toList();
    }

    public Progress progress() {
      return progress;
    }

    long watermark(int operator, int input) {
      return watermarks[operator][input];
    }

    long clock(int operator, int input) {
      return clocks[operator][input];
    }

    long written(int operator, int receiver) {
      return receiver < written[operator].length ? written[operator][receiver] : 0;
    }

    public SourceTime source(int index) {
      return sources.get(index);
    }
  }

  private final Deployment deployment;
  private final Report[] reports;
  private final BitSet heard = new BitSet();

  public ProgressBoard(Deployment deployment) {
    this.deployment = deployment;
    this.reports = new Report[deployment.width()];
    Arrays.setAll(
        reports,
        task -> new Report(task, new Progress(Map.of(), Map.of(), Map.of()), false, deployment));
  }

  public void receive(LogRecord record) {
    int task = record.partition().number();
    try {
      reports[task] =
          new Report(
              task,
              Progress.decode(Objects.requireNonNullElse(record.value(), new byte[0])),
              true,
              deployment);
      heard.set(task);
    } catch (CorruptDataException e) {
      throw new RecordFailure(
          "The record at " + record.place() + " cannot be read: " + e.getMessage(), record, e);
    }
  }

  public Report report(int task) {
    return reports[task];
  }

  /** Whether the task has ever committed, as far as has been read. */
  public boolean hasHeardFrom(int task) {
    return heard.get(task);
  }
}
