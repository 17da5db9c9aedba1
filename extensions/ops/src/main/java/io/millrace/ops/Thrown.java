package io.millrace.ops;

import io.millrace.status.SafeLog;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of the exceptions behind a failure.
 *
 * @param message null unless contents may be shown, since it may quote a record
 * @param frames the top of its stack
 */
record Thrown(String type, @Nullable String message, List<String> frames) {
  private static final int MAX_CAUSES = 5;
  private static final int MAX_FRAMES = 8;
  private static final int MAX_MESSAGE_CHARS = 1000;

  /** The failure's own message is the reason that health gives. */
  static List<Thrown> causesOf(Throwable failure, boolean withContents) {
    return Stream.iterate(failure.getCause(), Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .map(cause -> of(cause, withContents))
        .toList();
  }

  private static Thrown of(Throwable cause, boolean withContents) {
    String message = withContents ? cause.getMessage() : null;
    return new Thrown(
        cause.getClass().getName(),
        message == null
            ? null
            : SafeLog.clean(message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS))),
        Stream.of(cause.getStackTrace()).limit(MAX_FRAMES).map(String::valueOf).toList());
  }
}
