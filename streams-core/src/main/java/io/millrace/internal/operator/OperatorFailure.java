package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.CodecException;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.Audit;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.BadRecordException;
import io.millrace.status.MillraceException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** User code threw, or gave something that cannot be written. Says where, and for which record. */
public final class OperatorFailure extends RecordFailure {
  private static final long serialVersionUID = 1;

  /** What it failed on, which decides how a worker gets past it. */
  public enum Scope {
    /** One input record. A replay can leave it out. */
    RECORD,
    /** One of several records of a key. A replay must find which. */
    SEVERAL,
    /** Work for one key that has no input record, such as a timer. A replay can leave it out. */
    WORK,
    /** Another operator's result, in a stage that has no state to undo. */
    RESULT,
    /** Its state, as that was logged. A replay must find what made it so. */
    STATE,
    UNKNOWN
  }

  /**
   * One piece of an operator's work for a key, as a replay meets it again.
   *
   * @param what completes "failed on"
   */
  public record Work(String operator, Key key, String what, long time) {
    static final String INPUT = "an earlier operator's result";

    /** For what has reached a port. */
    public static Work onInput(String operator, Key key, Stamp stamp) {
      return new Work(operator, key, INPUT, stamp.time());
    }
  }

  private final String operator;
  private final Scope scope;
  private final transient @Nullable LogRecord origin;
  private final transient @Nullable Work work;

  private OperatorFailure(
      String operator,
      Scope scope,
      @Nullable LogRecord origin,
      @Nullable Work work,
      Throwable cause) {
    super(
        operator + " failed on " + subject(scope, origin, work) + ": " + summary(cause),
        skipOf(origin),
        scope != Scope.STATE && scope != Scope.UNKNOWN,
        cause);
    this.operator = operator;
    this.scope = scope;
    this.origin = origin;
    this.work = work;
  }

  private static String subject(Scope scope, @Nullable LogRecord origin, @Nullable Work work) {
    return switch (scope) {
      case RECORD -> "the record at " + requireNonNull(origin).place();
      case SEVERAL -> "one of a key's records";
      case WORK, RESULT ->
          "%s, of the time %s, which comes from no single record"
              .formatted(requireNonNull(work).what(), Instant.ofEpochMilli(work.time()));
      case STATE -> "its state";
      case UNKNOWN -> "work that comes from no single record";
    };
  }

  /** What to throw for an exception out of a stage. The engine's own failures blame no record. */
  public static RuntimeException of(String operator, @Nullable Stamp stamp, Throwable cause) {
    LogRecord origin = stamp == null ? null : stamp.origin();
    return make(operator, origin == null ? Scope.UNKNOWN : Scope.RECORD, origin, null, cause);
  }

  /** The same where the key is known. */
  public static RuntimeException in(Work work, Stamp stamp, Throwable cause) {
    LogRecord origin = stamp.origin();
    return make(work.operator(), origin == null ? Scope.WORK : Scope.RECORD, origin, work, cause);
  }

  /** The same for a call with several records of one key. */
  public static RuntimeException among(Work work, Throwable cause) {
    return make(work.operator(), Scope.SEVERAL, null, work, cause);
  }

  /** The same for state that cannot be logged. */
  public static RuntimeException inState(String operator, Throwable cause) {
    return make(operator, Scope.STATE, null, null, cause);
  }

  private static RuntimeException make(
      String operator,
      Scope scope,
      @Nullable LogRecord origin,
      @Nullable Work work,
      Throwable cause) {
    return isOfUserCode(cause)
        ? new OperatorFailure(operator, scope, origin, work, cause)
        : placed(operator, (RuntimeException) cause);
  }

  /** This failure, once the operator whose result it was on is known. */
  public OperatorFailure onResult(Work making) {
    return new OperatorFailure(operator, Scope.RESULT, null, making, requireNonNull(getCause()));
  }

  public String operator() {
    return operator;
  }

  public Scope scope() {
    return scope;
  }

  public @Nullable LogRecord origin() {
    return origin;
  }

  public @Nullable Work work() {
    return work;
  }

  /** Other exceptions' messages may quote a record, so they are left to the cause. */
  public static String summary(Throwable cause) {
    return cause instanceof Refused
            || cause instanceof CodecException
            || cause instanceof Audit.TooLarge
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
