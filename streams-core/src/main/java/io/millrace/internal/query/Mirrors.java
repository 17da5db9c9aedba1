package io.millrace.internal.query;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.plan.Deployment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The latest mirror that an instance's workers have made of each task and operator. Thread-safe.
 */
public final class Mirrors {
  private final Map<String, AtomicReferenceArray<Mirror>> byOperator = new HashMap<>();

  public Mirrors(Deployment deployment) {
    deployment
        .plan()
        .operators()
        .forEach(
            operator ->
                byOperator.put(operator.name(), new AtomicReferenceArray<>(deployment.width())));
  }

  public void put(String operator, int task, Mirror mirror) {
    requireNonNull(byOperator.get(operator)).set(task, mirror);
  }

  /** One that has been closed shows nothing. */
  public @Nullable Mirror find(String operator, int task) {
    AtomicReferenceArray<Mirror> tasks = byOperator.get(operator);
    return tasks == null ? null : tasks.get(task);
  }
}
