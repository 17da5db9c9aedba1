package io.millrace.connect;

import org.jspecify.annotations.Nullable;

/**
 * A connector's own account of a failure. The message is logged and shown in the status, so it
 * names the cause and the fix, and holds no secret and nothing of a record.
 *
 * <p>Any other exception out of a connector stops the application too, but only its class is named.
 */
public final class ConnectorException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean retriable;

  private ConnectorException(String message, @Nullable Throwable cause, boolean retriable) {
    super(message, cause);
    this.retriable = retriable;
  }

  /**
   * A failure that may pass, such as an outage. The engine closes the reader or writer, pauses for
   * up to five seconds and opens another, for as long as it takes. All else goes on meanwhile.
   */
  public static ConnectorException retriable(String message, @Nullable Throwable cause) {
    return new ConnectorException(message, cause, true);
  }

  /** A failure that only a person can cure. The application stops, and has skipped nothing. */
  public static ConnectorException fatal(String message, @Nullable Throwable cause) {
    return new ConnectorException(message, cause, false);
  }

  public boolean isRetriable() {
    return retriable;
  }
}
