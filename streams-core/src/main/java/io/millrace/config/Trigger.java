package io.millrace.config;

import java.time.Duration;
import java.util.Locale;

/**
 * When input is read and results are written. It changes no final result, so it may differ from one
 * start to the next. Give all instances the same one.
 *
 * <pre>{@code
 * Config.of("shop", "localhost:9092").withTrigger(Trigger.processingTime(Duration.ofMinutes(1)))
 * }</pre>
 *
 * @param interval zero for the kinds that have none
 */
public record Trigger(Kind kind, Duration interval) {
  /** The kinds, each described at the method that makes it. */
  public enum Kind {
    EVERY_COMMIT,
    PROCESSING_TIME,
    AVAILABLE_NOW,
    CONTINUOUS
  }

  /** Checks that the interval suits the kind. */
  public Trigger {
    boolean timed = kind == Kind.PROCESSING_TIME || kind == Kind.CONTINUOUS;
    if (timed ? interval.toMillis() < 1 : !interval.isZero()) {
      throw new IllegalArgumentException(
          "The trigger %s takes %s, not %s"
              .formatted(kind, timed ? "an interval of at least 1 ms" : "no interval", interval));
    }
  }

  /** The default: input is read as it comes, and results are written at every commit. */
  public static Trigger everyCommit() {
    return new Trigger(Kind.EVERY_COMMIT, Duration.ZERO);
  }

  /** Processes all input that is waiting, at the start and at each multiple of the interval. */
  public static Trigger processingTime(Duration interval) {
    return new Trigger(Kind.PROCESSING_TIME, interval);
  }

  /** Processes the input that is there at the start, and stops. An interrupted run resumes. */
  public static Trigger availableNow() {
    return new Trigger(Kind.AVAILABLE_NOW, Duration.ZERO);
  }

  /**
   * Writes to sinks at once, outside the transaction, and so <em>at least</em> once. State and
   * offsets are committed at this interval.
   */
  public static Trigger continuous(Duration commitInterval) {
    return new Trigger(Kind.CONTINUOUS, commitInterval);
  }

  /** As the value of the setting {@code trigger}. */
  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', '-')
        + (interval.isZero() ? "" : " " + interval.toMillis() + "ms");
  }
}
