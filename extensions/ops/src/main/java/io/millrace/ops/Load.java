package io.millrace.ops;

import static java.util.Objects.requireNonNull;

import io.millrace.status.Measure;
import io.millrace.status.Stage;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How much each stage has lately had to do, in some instances that run the same topology. */
record Load(int instances, int workers, List<OfStage> stages) {
  /**
   * One stage's rates, each null where that is not counted.
   *
   * @param busy the seconds that workers spend in it each second
   */
  record OfStage(String label, @Nullable Double in, @Nullable Double out, double busy) {
    OfStage {
      requireNonNull(label);
    }

    private OfStage plus(OfStage other) {
      return new OfStage(label, sum(in, other.in), sum(out, other.out), busy + other.busy);
    }

    private static @Nullable Double sum(@Nullable Double one, @Nullable Double other) {
      return one == null || other == null ? null : one + other;
    }
  }

  Load {
    stages = List.copyOf(stages);
  }

  static Load of(int workers, List<Stage> stages, Interval recent) {
    return new Load(1, workers, stages.stream().map(stage -> of(stage, recent)).toList());
  }

  private static OfStage of(Stage stage, Interval recent) {
    boolean operator = stage.kind() == Stage.Kind.OPERATOR;
    return new OfStage(
        stage.label(),
        operator || stage.kind() == Stage.Kind.SINK ? recent.perSecond(recent.into(stage)) : null,
        operator || stage.kind() == Stage.Kind.SOURCE
            ? recent.perSecond(recent.outOf(stage))
            : null,
        recent.perSecond(recent.rise(Measure.STAGE_TIME, stage.id())));
  }

  /** Leaves out an instance of another version, whose stages are not these. */
  Load plus(Load other) {
    if (!labels().equals(other.labels())) {
      return this;
    }
    return new Load(
        instances + other.instances,
        workers + other.workers,
        IntStream.range(0, stages.size())
            .mapToObj(i -> stages.get(i).plus(other.stages.get(i)))
            .toList());
  }

  private List<String> labels() {
    return stages.stream().map(OfStage::label).toList();
  }
}
