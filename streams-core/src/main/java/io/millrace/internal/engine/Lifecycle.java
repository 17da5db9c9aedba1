package io.millrace.internal.engine;

import io.millrace.status.Listener;
import io.millrace.status.MillraceException;
import io.millrace.status.RunState;
import io.millrace.status.SafeLog;
import io.millrace.status.TriggerProgress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An instance's state and its first failure. Thread-safe; the listener hears of changes in order.
 */
final class Lifecycle {
  private static final SafeLog LOG = SafeLog.of(Lifecycle.class);

  private final Listener listener;
  private final AtomicBoolean stopping = new AtomicBoolean();
  private final AtomicReference<@Nullable MillraceException> failure = new AtomicReference<>();
  private volatile long lingerUntilNanos = System.nanoTime();
  private volatile long flushUntilNanos = lingerUntilNanos;
  private volatile RunState state = RunState.STARTING;

  Lifecycle(Listener listener) {
    this.listener = listener;
  }

  RunState state() {
    return state;
  }

  boolean isStopping() {
    return stopping.get();
  }

  @Nullable MillraceException failure() {
    return failure.get();
  }

  /** Whether workers may still go on while other instances warm their tasks up. */
  boolean mayLinger() {
    return failure.get() == null && System.nanoTime() - lingerUntilNanos < 0;
  }

  /** Whether sink connectors may still publish what they hold. They get a third longer. */
  boolean mayFlush() {
    return failure.get() == null && System.nanoTime() - flushUntilNanos < 0;
  }

  /** Takes no lock, so a caller never waits for a listener. The workers then announce it. */
  void askToStop(Duration linger) {
    lingerUntilNanos = System.nanoTime() + TimeUnit.NANOSECONDS.convert(linger);
    flushUntilNanos = lingerUntilNanos + TimeUnit.NANOSECONDS.convert(linger.dividedBy(3));
    stopping.set(true);
  }

  void fail(MillraceException cause) {
    if (failure.compareAndSet(null, cause)) {
      LOG.error("Stopping: {}", cause.getMessage());
    }
    askToStop(Duration.ZERO);
  }

  /** Moves to the state that the workers are in. */
  synchronized void observe(BooleanSupplier allSettled) {
    if (isStopping()) {
      moveTo(RunState.STOPPING);
    } else if (allSettled.getAsBoolean()) {
      moveTo(RunState.RUNNING);
    } else if (state == RunState.RUNNING) {
      moveTo(RunState.REBALANCING);
    }
  }

  synchronized void progressed(TriggerProgress progress) {
    tell(() -> listener.progressed(progress));
  }

  /** Call last, once everything is closed. */
  synchronized void end() {
    MillraceException cause = failure.get();
    if (cause != null) {
      tell(() -> listener.failed(cause));
    }
    moveTo(cause == null ? RunState.STOPPED : RunState.FAILED);
  }

  private void moveTo(RunState next) {
    RunState before = state;
    if (before != next) {
      state = next;
      tell(() -> listener.stateChanged(before, next));
    }
  }

  private static void tell(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      LOG.warn("The listener threw", e);
    }
  }
}
