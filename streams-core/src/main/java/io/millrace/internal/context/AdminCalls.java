package io.millrace.internal.context;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Asks the cluster off the worker's thread, so that a broker that does not answer holds up only
 * what needs the answer. That worker owns it.
 *
 * <p>A call may read nothing that the worker changes. Its answer is taken on the worker's thread,
 * between two steps, and is by then older than what the reader has heard. A failure ends the
 * attempt.
 */
public final class AdminCalls {
  private final Executor executor;
  private final Map<Object, Background> byAsker = new LinkedHashMap<>();

  public AdminCalls(Executor executor) {
    this.executor = executor;
  }

  /** Does nothing while the asker's last call is unanswered. */
  public <T> void ask(Object asker, Supplier<T> call, Consumer<T> takeAnswer) {
    if (!isAsking(asker)) {
      Background job = new Background(executor);
      byAsker.put(asker, job);
      job.start(
          call,
          answer -> {
            byAsker.remove(asker);
            takeAnswer.accept(answer);
          });
      job.settle(Duration.ZERO);
    }
  }

  public boolean isAsking(Object asker) {
    return byAsker.containsKey(asker);
  }

  public boolean isBusy() {
    return !byAsker.isEmpty();
  }

  /** Drops the answer that is on its way, if the question no longer holds. */
  public void forget(Object asker) {
    byAsker.remove(asker);
  }

  /** Takes the answers that have come. */
  public void settle() {
    for (Object asker : List.copyOf(byAsker.keySet())) {
      Background job = byAsker.get(asker);
      if (job != null) {
        job.settle(Duration.ZERO);
      }
    }
  }
}
