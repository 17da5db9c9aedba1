package io.millrace.benchmarks;

/** A run that gets no time, because its engine failed, stalled or wrote the wrong output. */
final class WrongRun extends RuntimeException {
  private static final long serialVersionUID = 1L;

  WrongRun(String reason) {
    super(reason);
  }
}
