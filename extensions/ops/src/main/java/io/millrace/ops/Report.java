package io.millrace.ops;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.millrace.status.Health;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows, and {@code /api/status} gives as JSON. The components up to {@code served}
 * are of this instance, and the rest of the application.
 *
 * @param failure the exceptions that stopped it, outermost first
 * @param served the operators whose state may be looked up
 * @param load of the instances that have answered
 */
record Report(
    String application,
    Instant time,
    Health health,
    Diagnosis diagnosis,
    List<Thrown> failure,
    List<LiveStage> stages,
    Status status,
    List<String> served,
    List<LagHistory.Backlog> backlogs,
    Load load,
    List<LiveInstance> instances,
    List<Events.Event> events) {
  /** A stage with its records a second, each null where that is not counted. */
  record LiveStage(@JsonUnwrapped Stage stage, @Nullable Double in, @Nullable Double out) {}

  /**
   * An instance as the group last described it, with its health if it could be asked.
   *
   * @param silence why it could not
   */
  record LiveInstance(
      @JsonUnwrapped Status.Instance instance,
      boolean departed,
      @Nullable Health health,
      @Nullable Diagnosis diagnosis,
      @Nullable String silence) {}
}
