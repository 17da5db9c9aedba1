package io.millrace.internal.context;

/**
 * Which stage of the topology a worker is in. The worker writes it with plain stores, and another
 * thread samples it, for which a value that is a moment old will do.
 */
public final class Activity {
  /** The worker waits, or does work that belongs to no stage. */
  public static final int NO_STAGE = 0;

  private int stage;

  /** Takes a stage's id, and returns the one to go back to. */
  public int enter(int next) {
    int outer = stage;
    stage = next;
    return outer;
  }

  public int stage() {
    return stage;
  }
}
