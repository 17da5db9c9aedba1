package io.millrace.ops;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.millrace.config.Config;
import io.millrace.status.Health;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows, and {@code /api/status} gives as JSON.
 *
 * @param served the operators whose state may be looked up
 */
record Report(
    String application,
    Instant time,
    Health health,
    Diagnosis diagnosis,
    List<LiveStage> stages,
    Status status,
    List<String> served) {
  /** A stage with its records a second, each null where that is not counted. */
  record LiveStage(@JsonUnwrapped Stage stage, @Nullable Double in, @Nullable Double out) {}

  static Report of(Config config, List<Stage> stages, Interval recent, List<String> served) {
    Reading now = recent.now();
    return new Report(
        config.applicationId(),
        now.time(),
        now.health(),
        Diagnosis.of(recent, stages, config.trigger()),
        stages.stream().map(stage -> live(stage, recent)).toList(),
        now.status(),
        served);
  }

  private static LiveStage live(Stage stage, Interval recent) {
    boolean operator = stage.kind() == Stage.Kind.OPERATOR;
    return new LiveStage(
        stage,
        operator || stage.kind() == Stage.Kind.SINK ? recent.perSecond(recent.into(stage)) : null,
        operator || stage.kind() == Stage.Kind.SOURCE
            ? recent.perSecond(recent.outOf(stage))
            : null);
  }
}
