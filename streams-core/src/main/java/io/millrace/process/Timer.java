package io.millrace.process;

import static java.util.Objects.requireNonNull;

import java.time.Instant;

/** A call of {@link Processor#onTimer} at a time, to the millisecond. */
public record Timer(String name, Timer.Clock clock, Instant time) {
  /** What must reach a timer's time. */
  public enum Clock {
    EVENT_TIME,
    WALL_CLOCK
  }

  public Timer {
    requireNonNull(name, "name");
    requireNonNull(clock, "clock");
    requireNonNull(time, "time");
  }

  /** Fires once the watermark has passed the time. */
  public static Timer eventTime(String name, Instant time) {
    return new Timer(name, Clock.EVENT_TIME, time);
  }

  /**
   * Fires once the wall clock has reached the time and all input that was written before it has
   * been processed, whether or not records come.
   */
  public static Timer wallClock(String name, Instant time) {
    return new Timer(name, Clock.WALL_CLOCK, time);
  }
}
