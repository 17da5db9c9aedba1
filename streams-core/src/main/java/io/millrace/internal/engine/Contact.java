package io.millrace.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Asks each second whether any broker answers. A worker notices an outage only when a call times
 * out, and until then looks as if it had no input. Thread-safe.
 *
 * <p>Questions overlap, so one broker that hangs is not an outage. They are counted, not timed, so
 * a pause of this JVM is not one either.
 */
final class Contact {
  /** About the group's session, after which others may have taken this instance's tasks. */
  static final int MAX_UNANSWERED = 5;

  private final Consumer<Runnable> ping;
  private final AtomicInteger unanswered = new AtomicInteger();

  /** The ping must not wait, and runs what it is given if a broker answers. */
  Contact(Consumer<Runnable> ping) {
    this.ping = ping;
  }

  void ask() {
    unanswered.incrementAndGet();
    ping.accept(() -> unanswered.set(0));
  }

  boolean isLost() {
    // The latest has had no time yet.
    return unanswered.get() > MAX_UNANSWERED;
  }
}
