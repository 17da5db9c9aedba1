package io.millrace.internal.connector;

import io.millrace.connect.ConnectorException;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import io.millrace.status.Skip;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls a connector off the worker's thread, one job at a time, and pauses after a failure that may
 * pass. Unlike a commit, a job may block for ever, so nothing waits for one. A worker owns it.
 */
final class ConnectorJob {
  private static final SafeLog LOG = SafeLog.of(ConnectorJob.class);
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long MAX_PAUSE_MILLIS = 5_000;

  /** What the worker does with a finished job. */
  private record Outcome(Runnable sequel, @Nullable Throwable failure) {}

  private final String label;
  private final ConnectorThreads threads;
  private boolean busy;
  private long pauseMillis;
  private long retryAtMillis = Long.MIN_VALUE;
  private @Nullable String trouble;

  // Shared with the job's thread, under this object's lock.
  private volatile @Nullable Outcome outcome;
  private volatile @Nullable Culprit culprit;
  private @Nullable Thread runner;
  private @Nullable Runnable farewell;

  /** What a failure is on: words that follow "failed", and how to get past it. */
  record Culprit(String place, Skip skip) {}

  ConnectorJob(String label, ConnectorThreads threads) {
    this.label = label;
    this.threads = threads;
  }

  boolean isBusy() {
    return busy;
  }

  boolean mayStart(long nowMillis) {
    return !busy && nowMillis >= retryAtMillis;
  }

  /** Why the last job failed, if it did. */
  Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** One of the two sequels runs on the worker, in {@link #settle}. */
  <T> void start(Callable<T> job, Consumer<T> afterSuccess, Runnable beforeRetry) {
    busy = true;
    culprit = null;
    threads.executor.execute(
        () -> {
          if (!enter()) {
            return;
          }
          Outcome result;
          try {
            T value = job.call();
            result = new Outcome(() -> afterSuccess.accept(value), null);
          } catch (Throwable e) {
            result = new Outcome(beforeRetry, e);
          }
          leave(result);
        });
  }

  /**
   * Runs the sequel if the job has finished.
   *
   * @throws MillraceException if it has failed for good
   */
  void settle(long nowMillis) {
    Outcome result = outcome;
    if (result == null) {
      return;
    }
    outcome = null;
    busy = false;
    if (result.failure() == null) {
      trouble = null;
      pauseMillis = 0;
    } else {
      pauseAfter(result.failure(), nowMillis);
    }
    result.sequel().run();
  }

  /** For a job that is about to fail, and knows which data may be the cause. */
  void blame(Culprit data) {
    culprit = data;
  }

  /** Interrupts the job, and closes what jobs use once it has returned. */
  void abandon(Runnable close) {
    synchronized (this) {
      farewell = close;
      if (runner != null) {
        runner.interrupt();
        return;
      }
    }
    threads.executor.execute(close);
  }

  /** For a reader or writer that is given up, whose failure changes nothing. */
  static void closeQuietly(@Nullable Closeable closeable) {
    try {
      if (closeable != null) {
        closeable.close();
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Closing a connector failed with {}", e.getClass().getName());
    }
  }

  private synchronized boolean enter() {
    runner = farewell == null ? Thread.currentThread() : null;
    return runner != null;
  }

  private void leave(Outcome result) {
    Runnable close;
    synchronized (this) {
      runner = null;
      close = farewell;
      outcome = result;
    }
    if (close != null) {
      var unused = Thread.interrupted();
      close.run();
    }
    threads.signal();
  }

  static boolean isRetriable(Throwable failure) {
    return failure instanceof CodecUnavailableException
        || (failure instanceof ConnectorException own && own.isRetriable());
  }

  private void pauseAfter(Throwable failure, long nowMillis) {
    OperatorFailure.rethrowIfTheJvms(failure);
    boolean retriable = isRetriable(failure);
    boolean explained =
        retriable
            || failure instanceof ConnectorException
            || failure instanceof CorruptDataException;
    Culprit data = retriable ? null : culprit;
    String message =
        label
            + " failed"
            + (data == null ? "" : data.place())
            + ": "
            + (explained ? failure.getMessage() : OperatorFailure.summary(failure));
    if (!retriable) {
      throw data == null
          ? new MillraceException(message, failure)
          : new RecordFailure(
              message.replaceFirst("\\.?$", ". Remove the cause if you can"),
              data.skip(),
              false,
              failure);
    }
    trouble = message;
    pauseMillis = Math.min(MAX_PAUSE_MILLIS, Math.max(FIRST_PAUSE_MILLIS, 2 * pauseMillis));
    retryAtMillis = nowMillis + pauseMillis;
    LOG.warn("{}. Trying again in {} ms", message, pauseMillis);
  }
}
