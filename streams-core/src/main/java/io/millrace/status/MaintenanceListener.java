package io.millrace.status;

/** Hears how far maintenance has come, on the thread that asked for it. */
@FunctionalInterface
public interface MaintenanceListener {
  /**
   * Called when a step begins, and as it advances.
   *
   * @param step for people to read
   * @param total the step's parts; 0 if they cannot be counted
   */
  void progressed(String step, int done, int total);
}
