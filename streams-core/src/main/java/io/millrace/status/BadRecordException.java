package io.millrace.status;

import org.jspecify.annotations.Nullable;

/**
 * Thrown by the function of a stateless operator, or as the failure of a call of {@code mapAsync},
 * sends the record to the dead-letter topic as {@link BadRecord#FAILED}, with no replay. The
 * stream's other uses still see the record. From any other stateful operator it is a failure like
 * any other.
 *
 * <pre>{@code
 * orders.peek((id, order) -> {
 *   if (order.cents() < 0) throw new BadRecordException("its amount is negative");
 * })
 * }</pre>
 */
public final class BadRecordException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final byte @Nullable [] contents;

  /** The detail is logged, so it must hold nothing of the record. */
  public BadRecordException(String detail) {
    this(detail, null);
  }

  /** The same, with a value for the dead letter if the record is no longer known as it was read. */
  public BadRecordException(String detail, byte @Nullable [] contents) {
    super(detail, null, false, false);
    this.contents = contents;
  }

  public byte @Nullable [] contents() {
    return contents;
  }
}
