package io.millrace.benchmarks;

import java.io.IOException;
import java.util.List;

/** The runs of one workload. Owned by the harness's main thread. */
interface Trial {
  /** Clears away the run before, and readies the topics. Returns those that the job reads. */
  List<String> prepare();

  /** What the job must be told, beyond its name. */
  default List<String> jvmOptions() {
    return List.of();
  }

  /**
   * Measures an engine that has just been started.
   *
   * @throws WrongRun unless its output is right
   */
  Figures measure(EngineJvm engine) throws IOException, InterruptedException;
}
