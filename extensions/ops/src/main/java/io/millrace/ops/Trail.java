package io.millrace.ops;

import static io.millrace.ops.Diagnosis.records;

import io.millrace.ops.Diagnosis.Cause;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Finds where in the topology the records for a sink stop. */
final class Trail {
  private Trail() {}

  /** Follows the records towards a sink, and names the stage where they stop. */
  static Diagnosis ofPath(Interval recent, List<Stage> path) {
    List<Stage> sources = path.stream().filter(stage -> stage.kind() == Stage.Kind.SOURCE).toList();
    if (sources.stream().allMatch(source -> recent.outOf(source) == 0)) {
      boolean timed = path.stream().anyMatch(stage -> recent.now().watermark(stage).isPresent());
      return new Diagnosis(
          Cause.NO_INPUT,
          "There is no input",
          "This instance has had nothing new from "
              + sources.stream().map(Stage::label).collect(Collectors.joining(" or "))
              + "."
              + (timed
                  ? " Event time moves only with records, so open windows stay open, unless a source has advanceWhenQuiet."
                  : ""));
    }
    return path.stream()
        .filter(
            stage ->
                stage.kind() == Stage.Kind.OPERATOR
                    && recent.into(stage) > 0
                    && recent.outOf(stage) == 0)
        .map(operator -> ofOperator(recent, operator))
        .min(Comparator.comparing(Diagnosis::cause))
        .orElseGet(
            () ->
                new Diagnosis(
                    Cause.FILTERED,
                    "Records are read, but none gets through",
                    "A filter or another stateless step drops them."));
  }

  private static Diagnosis ofOperator(Interval recent, Stage operator) {
    Status.Watermark watermark = recent.now().watermark(operator).orElse(null);
    if (watermark == null) {
      return new Diagnosis(
          Cause.ABSORBED,
          "The " + operator.label() + " emits nothing",
          "It got "
              + records(recent.into(operator))
              + ", and had no result. Their keys may belong to other instances.");
    }
    String time =
        watermark
            .time()
            .map(at -> "is at " + at.truncatedTo(ChronoUnit.SECONDS))
            .orElse("has not started");
    boolean moves =
        watermark.time().isPresent()
            && !watermark
                .time()
                .equals(recent.before().watermark(operator).flatMap(Status.Watermark::time));
    return moves
        ? new Diagnosis(
            Cause.WINDOWS_OPEN,
            "The " + operator.label() + " is waiting for event time",
            "Its watermark " + time + " and moving, but has closed nothing lately.")
        : new Diagnosis(
            Cause.WATERMARK_HELD,
            "Event time is held back by " + watermark.heldBy(),
            "The watermark of the "
                + operator.label()
                + " "
                + time
                + ", and moves only when all its partitions have later records or have gone idle.");
  }

  /** Upstream first. A stage's id is its place in the list, from 1. */
  static List<Stage> upstreamOf(Stage sink, List<Stage> stages) {
    BitSet reached = new BitSet();
    reached.set(sink.id());
    for (int id = sink.id(); id > 0; id = reached.previousSetBit(id - 1)) {
      stages.get(id - 1).inputs().forEach(edge -> reached.set(edge.from()));
    }
    return reached.stream().mapToObj(id -> stages.get(id - 1)).toList();
  }
}
