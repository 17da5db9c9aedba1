package io.millrace.internal.query;

import io.millrace.status.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** From where a handle looks at an application: one instance, or in a test, all. */
public interface QueryScope {
  /** Each read asks this first. */
  int width();

  @Nullable Mirror find(String operator, int task);

  List<Status.Instance> instances();

  boolean hasStopped();

  /** Whether no broker answers, so that other instances may have taken its tasks unnoticed. */
  default boolean isCutOff() {
    return false;
  }

  long nowMillis();
}
