package io.millrace.internal.chain;

import io.millrace.internal.context.WorkerContext;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks one question after another off the worker's thread, each until it is answered. That worker
 * owns it.
 */
final class Inquiry {
  /**
   * In intervals of progress. A producer's buffer lets its partitions run apart, which in a bulk
   * load can be by hours of event time, so the input is given this long to even out.
   */
  static final int PATIENT = 10;

  private final WorkerContext worker;
  private final long intervalMillis;
  private @Nullable Runnable look;
  private long dueMillis;
  private int fruitless;
  private boolean justAnswered;

  Inquiry(WorkerContext worker) {
    this.worker = worker;
    this.intervalMillis = worker.deployment().tuning().progressMillis();
  }

  boolean isOpen() {
    return look != null;
  }

  /**
   * Begins after so many intervals.
   *
   * @param question gives nothing while there is no answer
   */
  <T> void ask(int intervals, Supplier<Optional<T>> question, Consumer<T> answered) {
    dueMillis = worker.steadyMillis() + intervals * intervalMillis;
    fruitless = 0;
    look =
        () ->
            worker
                .adminCalls()
                .ask(
                    this,
                    question,
                    answer -> {
                      fruitless = Math.min(PATIENT, fruitless + 1);
                      dueMillis = worker.steadyMillis() + Math.max(1, fruitless * intervalMillis);
                      if (answer.isPresent()) {
                        look = null;
                        justAnswered = true;
                        answered.accept(answer.get());
                      }
                    });
  }

  /** Says whether a question has been answered since the last call. */
  boolean step() {
    if (look != null && worker.steadyMillis() >= dueMillis) {
      look.run();
    }
    boolean answered = justAnswered;
    justAnswered = false;
    return answered;
  }

  /** For a test, whose clock stands still. */
  void lookAgain() {
    dueMillis = Long.MIN_VALUE;
  }
}
