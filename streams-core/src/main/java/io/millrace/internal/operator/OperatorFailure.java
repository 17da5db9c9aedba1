package io.millrace.internal.operator;

import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.CodecException;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.MillraceException;
import org.jspecify.annotations.Nullable;

/** User code threw, or gave something that cannot be written. Says where, and for which record. */
public final class OperatorFailure extends MillraceException {
  private static final long serialVersionUID = 1;

  private final String operator;
  private final transient @Nullable LogRecord origin;
  private final transient @Nullable Key suspect;

  private OperatorFailure(
      String operator, @Nullable LogRecord origin, @Nullable Key suspect, Throwable cause) {
    super(
        operator
            + " failed"
            + (origin == null
                ? ""
                : " on the record at offset " + origin.offset() + " of " + origin.partition())
            + ": "
            + summary(cause),
        cause);
    this.operator = operator;
    this.origin = origin;
    this.suspect = suspect;
  }

  /** What to throw for an exception out of a stage. The engine's own failures pass unchanged. */
  public static RuntimeException of(String operator, @Nullable Stamp stamp, Exception cause) {
    return isTheEngines(cause)
        ? (RuntimeException) cause
        : new OperatorFailure(operator, stamp == null ? null : stamp.origin(), null, cause);
  }

  /** The same for a call with several records of one key: a replay must find the one to blame. */
  public static RuntimeException among(String operator, Key key, Exception cause) {
    return isTheEngines(cause)
        ? (RuntimeException) cause
        : new OperatorFailure(operator, null, key, cause);
  }

  public String operator() {
    return operator;
  }

  public @Nullable LogRecord origin() {
    return origin;
  }

  public @Nullable Key suspect() {
    return suspect;
  }

  /** Other exceptions' messages may quote a record, so they are left to the cause. */
  public static String summary(Throwable cause) {
    return cause instanceof Refused || cause instanceof CodecException
        ? String.valueOf(cause.getMessage())
        : cause.getClass().getName();
  }

  private static boolean isTheEngines(Exception e) {
    return e instanceof MillraceException
        || e instanceof LogException
        || e instanceof StorageException
        || e instanceof CorruptDataException
        || e instanceof CodecUnavailableException;
  }

  /** The engine cannot take what user code gave it. The message holds nothing of the record. */
  public static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Refused(String message) {
      super(message);
    }
  }
}
