package io.millrace.ops.cli;

import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Prints each step of a long job as it begins, and how far it is every two seconds. Whole lines, so
 * that a log of it reads well. Thread-safe.
 */
final class ProgressPrinter implements AutoCloseable {
  private static final long INTERVAL_SECONDS = 2;

  private final Terminal terminal;
  private final long startNanos = System.nanoTime();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private String step = "";
  private long done;
  private long total;

  ProgressPrinter(Terminal terminal, String firstStep) {
    this.terminal = terminal;
    at(firstStep, 0, 0);
    var unused =
        timer.scheduleWithFixedDelay(
            this::print, INTERVAL_SECONDS, INTERVAL_SECONDS, TimeUnit.SECONDS);
  }

  /** A total of 0 means that the step's parts cannot be counted. */
  synchronized void at(String step, long done, long total) {
    boolean begins = !step.equals(this.step);
    this.step = step;
    this.done = done;
    this.total = total;
    if (begins || (total > 0 && done == total)) {
      print();
    }
  }

  private synchronized void print() {
    if (!timer.isShutdown()) {
      long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
      terminal.note(
          String.format(Locale.ROOT, "%4d s  %s", seconds, step)
              + (total == 0 ? "" : String.format(Locale.ROOT, ": %,d of %,d", done, total)));
    }
  }

  @Override
  public synchronized void close() {
    timer.shutdown();
  }
}
