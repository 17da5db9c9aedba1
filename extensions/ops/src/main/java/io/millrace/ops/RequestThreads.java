package io.millrace.ops;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs requests on a bounded pool, each under a deadline. Thread-safe.
 *
 * <p>The JDK's server reads a request on its executor's thread, and its own timeouts are global to
 * the JVM. So a request that takes too long is interrupted, which closes its socket.
 */
final class RequestThreads implements Executor, AutoCloseable {
  static final int THREADS = 32;
  private static final int MAX_WAITING = 128;
  private static final long DEADLINE_NANOS = Duration.ofSeconds(10).toNanos();

  /** While others wait, slow senders go sooner, or they could make a liveness probe fail. */
  private static final long CROWDED_READ_NANOS = Duration.ofMillis(100).toNanos();

  private record Request(long startNanos, boolean read) {}

  private final Map<Thread, Request> running = new HashMap<>();
  private final ThreadPoolExecutor pool;

  RequestThreads(ThreadFactory threads) {
    pool =
        new ThreadPoolExecutor(
            THREADS, THREADS, 5, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING), threads);
    pool.allowCoreThreadTimeOut(true);
  }

  /** Throws when too many wait, upon which the server closes the connection. */
  @Override
  public void execute(Runnable request) {
    pool.execute(
        () -> {
          begin();
          try {
            request.run();
          } finally {
            end();
          }
        });
  }

  /** Notes that this thread's request has arrived whole. */
  synchronized void requestRead() {
    running.computeIfPresent(
        Thread.currentThread(), (thread, request) -> new Request(request.startNanos(), true));
  }

  /** To be called several times a second. */
  synchronized void interruptOverdue(long nowNanos) {
    boolean crowded = !pool.getQueue().isEmpty();
    running.forEach(
        (thread, request) -> {
          if (nowNanos - request.startNanos()
              > (crowded && !request.read() ? CROWDED_READ_NANOS : DEADLINE_NANOS)) {
            thread.interrupt();
          }
        });
  }

  private synchronized void begin() {
    running.put(Thread.currentThread(), new Request(System.nanoTime(), false));
  }

  /** The pool clears an interrupt that came too late, before the thread's next request. */
  private synchronized void end() {
    running.remove(Thread.currentThread());
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
