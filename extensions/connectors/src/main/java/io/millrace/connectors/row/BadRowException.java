package io.millrace.connectors.row;

/** One row does not fit its columns. The message names the cause, and holds none of the row. */
public final class BadRowException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadRowException(String reason) {
    // No stack trace: a file may have millions of these.
    super(reason, null, false, false);
  }

  /** This reason, said of a column. */
  public BadRowException in(ColumnSpec column) {
    return new BadRowException("column '" + column.name() + "' " + getMessage());
  }
}
