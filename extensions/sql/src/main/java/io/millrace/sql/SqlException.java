package io.millrace.sql;

import io.millrace.status.MillraceException;
import org.jspecify.annotations.Nullable;

/** Why a query, a table or a schema is refused: where, and what to do about it. Nothing has run. */
public final class SqlException extends MillraceException {
  private static final long serialVersionUID = 1;

  public SqlException(String message) {
    super(message);
  }

  public SqlException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
