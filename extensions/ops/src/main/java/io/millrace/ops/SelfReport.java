package io.millrace.ops;

import static java.util.Objects.requireNonNull;

import io.millrace.status.Health;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an instance tells the others' pages of itself.
 *
 * @param id null until it has been in the group
 */
record SelfReport(
    @Nullable String id, Health health, Diagnosis diagnosis, Load load, List<Events.Event> events) {
  static final String PATH = "/api/instance";

  /** JSON may leave anything out. */
  SelfReport {
    requireNonNull(health);
    requireNonNull(diagnosis);
    requireNonNull(load);
    events = List.copyOf(events);
  }
}
