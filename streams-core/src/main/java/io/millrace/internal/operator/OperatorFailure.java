package io.millrace.internal.operator;

import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.CodecException;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.BadRecordException;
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
            + (suspect != null
                ? " on one of a key's records"
                : origin == null
                    ? " on a result that comes from no single record, so none can be dead-lettered"
                    : " on the record at offset " + origin.offset() + " of " + origin.partition())
            + ": "
            + summary(cause),
        cause);
    this.operator = operator;
    this.origin = origin;
    this.suspect = suspect;
  }

  /** What to throw for an exception out of a stage. The engine's own failures blame no record. */
  public static RuntimeException of(String operator, @Nullable Stamp stamp, Throwable cause) {
    return !isOfUserCode(cause)
        ? placed(operator, (RuntimeException) cause)
        : new OperatorFailure(operator, stamp == null ? null : stamp.origin(), null, cause);
  }

  /** The same for a call with several records of one key: a replay must find the one to blame. */
  public static RuntimeException among(String operator, Key key, Throwable cause) {
    return !isOfUserCode(cause)
        ? placed(operator, (RuntimeException) cause)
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
    return cause instanceof Refused
            || cause instanceof CodecException
            || cause instanceof BadRecordException
            || cause instanceof CallPool.NoAnswer
        ? String.valueOf(cause.getMessage())
        : cause.getClass().getName();
  }

  /**
   * Lets through what no record is to blame for: a missing class, or memory that has run out. A
   * deep record can overflow the stack, and other languages throw checked exceptions undeclared.
   */
  public static void rethrowIfTheJvms(Throwable cause) {
    if (cause instanceof LinkageError
        || (cause instanceof VirtualMachineError && !(cause instanceof StackOverflowError))) {
      throw (Error) cause;
    }
  }

  /** A decoder does not know whose bytes it reads. */
  private static RuntimeException placed(String operator, RuntimeException failure) {
    return failure instanceof CorruptDataException
        ? new MillraceException(
            operator + " cannot read its state: " + failure.getMessage(), failure)
        : failure;
  }

  /** Whether a record may be to blame. An error of the JVM's is thrown again. */
  public static boolean isOfUserCode(Throwable e) {
    rethrowIfTheJvms(e);
    return !(e instanceof MillraceException
        || e instanceof LogException
        || e instanceof StorageException
        || e instanceof CorruptDataException
        || e instanceof CodecUnavailableException);
  }

  /** The engine cannot take what user code gave it. The message holds nothing of the record. */
  public static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Refused(String message) {
      super(message);
    }
  }
}
