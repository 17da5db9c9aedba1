package io.millrace.internal.group;

import io.millrace.internal.context.Background;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.status.SafeLog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Aborts the open transactions of departed members, which would block every reader of what they
 * wrote until they timed out. One worker owns it.
 *
 * <p>Listing them asks every broker, and waits for a dead one until the cluster has dropped it. So
 * the calls run in the background, and the worker's running tasks go on.
 */
final class Fencing {
  private static final SafeLog LOG = SafeLog.of(Fencing.class);
  private static final long RETRY_MILLIS = 250;

  private final Log log;
  private final InstantSource clock;
  private final String writerPrefix;
  private final Background calls;
  private long wanted = 1;
  private long finished;
  private long failedAtMillis;

  Fencing(Environment environment, String writerPrefix) {
    this.log = environment.log();
    this.clock = environment.clock();
    this.writerPrefix = writerPrefix;
    this.calls = new Background(environment.background());
  }

  /** A look that is under way no longer counts, since it may miss a transaction opened since. */
  void again() {
    wanted++;
  }

  boolean isDone() {
    return finished == wanted;
  }

  /**
   * Takes the next step, and says whether there was one.
   *
   * @param hasDeparted is asked only once the list is there, so that it knows who has joined since
   */
  boolean advance(Predicate<String> hasDeparted) {
    if (calls.isBusy()) {
      return settle();
    }
    if (isDone() || Math.abs(clock.millis() - failedAtMillis) < RETRY_MILLIS) {
      return false;
    }
    long look = wanted;
    calls.start(() -> log.openTransactions(writerPrefix), open -> fence(look, open, hasDeparted));
    return true;
  }

  /** A failure that passes, as when a broker dies in mid-call, is no reason to stop a task. */
  private boolean settle() {
    try {
      return calls.settle(Duration.ZERO);
    } catch (LogException e) {
      if (!e.isRetriable()) {
        throw e;
      }
      LOG.warn("{} Trying again", e.getMessage());
      failedAtMillis = clock.millis();
      return true;
    }
  }

  private void fence(long look, Set<String> open, Predicate<String> hasDeparted) {
    List<String> departed = open.stream().filter(hasDeparted).sorted().toList();
    if (look != wanted || departed.isEmpty()) {
      finished = look;
      return;
    }
    LOG.info("Fencing {}, which left the group with a transaction open", departed);
    calls.start(
        () -> {
          log.fence(departed);
          return look;
        },
        done -> finished = done);
  }
}
