package io.millrace.internal.context;

import static java.util.Objects.requireNonNull;

import io.millrace.status.MillraceException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one job at a time off the worker's thread, and its sequel back on it. The worker owns this.
 * What a job throws comes out of the call that finds it finished.
 */
public final class Background {
  private final Executor executor;
  private @Nullable FutureTask<Runnable> running;
  private long startNanos;

  /** Under this object's lock, so that no later job of that thread is interrupted. */
  private @Nullable Thread jobThread;

  public Background(Executor executor) {
    this.executor = executor;
  }

  public <T> void start(Supplier<T> job, Consumer<T> sequel) {
    if (running != null) {
      throw new IllegalStateException("a job is running already");
    }
    running =
        new FutureTask<>(
            () -> {
              setJobThread(Thread.currentThread());
              try {
                T result = job.get();
                return () -> sequel.accept(result);
              } finally {
                setJobThread(null);
              }
            });
    startNanos = System.nanoTime();
    executor.execute(running);
  }

  /** For how long the job has been running, in real time; zero if none is. */
  public long busyNanos() {
    return running == null ? 0 : System.nanoTime() - startNanos;
  }

  public boolean isBusy() {
    return running != null;
  }

  /** Runs the sequel if the job has finished, or does so within the wait. Says whether it did. */
  public boolean settle(Duration wait) {
    Runnable sequel =
        running != null && (running.isDone() || !wait.isZero())
            ? await(running, wait.toNanos())
            : null;
    if (sequel != null) {
      running = null;
      sequel.run();
    }
    return sequel != null;
  }

  /** Finishes the job, on this thread if it has not started, and runs its sequel. */
  public void drain() {
    join();
    settle(Duration.ZERO);
  }

  /** The same, but leaves the sequel for later. */
  public void join() {
    if (running != null) {
      running.run();
      var unused = await(running, Long.MAX_VALUE);
    }
  }

  /** Abandons the job, and interrupts it if it has not ended after the wait. */
  public void abandonAfter(Duration wait) {
    if (running != null) {
      running.run();
      try {
        running.get(wait.toNanos(), TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        interruptJob();
      } catch (ExecutionException ignored) {
        // The next attempt asks the log what became of it.
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    abandon();
  }

  private synchronized void interruptJob() {
    if (jobThread != null) {
      jobThread.interrupt();
    }
  }

  private synchronized void setJobThread(@Nullable Thread thread) {
    jobThread = thread;
  }

  /**
   * Finishes the job, even if interrupted, so that what it uses can be closed. Ignores its outcome.
   */
  public void abandon() {
    if (running != null) {
      running.run();
      boolean interrupted = false;
      while (!running.isDone()) {
        try {
          running.get();
        } catch (ExecutionException ignored) {
          // The next attempt asks the log and the backend what became of it.
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      running = null;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private @Nullable Runnable await(FutureTask<Runnable> job, long nanos) {
    try {
      return job.get(nanos, TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      return null;
    } catch (ExecutionException e) {
      running = null;
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) requireNonNull(e.getCause());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static MillraceException interrupted(InterruptedException e) {
    return new MillraceException(
        "A worker thread was interrupted. Stop the application with close() instead", e);
  }
}
