package io.millrace.state.internal.backend;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An instance's local state: one backend for each task. Thread-safe. */
public interface Storage extends AutoCloseable {
  /** Names this state, and so the instance, across restarts. */
  String id();

  /** The tasks of which it holds something. */
  Set<Integer> tasks();

  /** Opens a task's backend; null while another worker still has it open. */
  @Nullable Backend open(int task);

  /** Deletes a task's state, unless it is open. */
  void wipe(int task);

  @Override
  void close();
}
