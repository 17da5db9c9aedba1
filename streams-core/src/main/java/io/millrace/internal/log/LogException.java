package io.millrace.internal.log;

import org.jspecify.annotations.Nullable;

/** A failure of the log. The message names the cause and, where there is one, the fix. */
public final class LogException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private enum Kind {
    RETRIABLE,
    FATAL,
    OFFSET_GONE,
    TOPIC_REFUSED
  }

  private final Kind kind;

  private LogException(String message, @Nullable Throwable cause, Kind kind) {
    super(message, cause);
    this.kind = kind;
  }

  /** Going back to the last commit may cure it: a timeout, an outage, a fenced writer. */
  public static LogException retriable(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, Kind.RETRIABLE);
  }

  /** Only a person can cure it: a missing permission, a wrong setting, a lost offset. */
  public static LogException fatal(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, Kind.FATAL);
  }

  /** A reader is at an offset that the log does not hold. Reading it again cannot help. */
  public static LogException offsetGone(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, Kind.OFFSET_GONE);
  }

  /** The cluster does not allow a topic as it was asked for, and may allow other settings. */
  public static LogException topicRefused(String topic, String why, @Nullable Throwable cause) {
    return new LogException(
        "The cluster refuses the topic '" + topic + "': " + why, cause, Kind.TOPIC_REFUSED);
  }

  public boolean isTopicRefused() {
    return kind == Kind.TOPIC_REFUSED;
  }

  public boolean isOffsetGone() {
    return kind == Kind.OFFSET_GONE;
  }

  public boolean isRetriable() {
    return kind == Kind.RETRIABLE;
  }
}
