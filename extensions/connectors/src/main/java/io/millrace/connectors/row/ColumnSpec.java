package io.millrace.connectors.row;

import static java.util.Objects.requireNonNull;

/**
 * A named, typed part of a row. It finds its field in a file or a query by name, whatever the case,
 * spaces and punctuation: {@code orderId} matches {@code Order ID} and {@code order_id}.
 */
public record ColumnSpec(String name, ColumnType type, Presence presence) {
  /** What may be missing. */
  public enum Presence {
    /** A row without a value is bad. */
    REQUIRED,
    /** The value may be null, but a file's header or schema must have the column. */
    NULLABLE,
    /** A file may also lack the column altogether. */
    OPTIONAL
  }

  public ColumnSpec {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A column needs a name");
    }
    requireNonNull(type, "type");
    requireNonNull(presence, "presence");
  }

  public static ColumnSpec required(String name, ColumnType type) {
    return new ColumnSpec(name, type, Presence.REQUIRED);
  }

  public static ColumnSpec nullable(String name, ColumnType type) {
    return new ColumnSpec(name, type, Presence.NULLABLE);
  }

  public static ColumnSpec optional(String name, ColumnType type) {
    return new ColumnSpec(name, type, Presence.OPTIONAL);
  }

  public boolean isNullable() {
    return presence != Presence.REQUIRED;
  }
}
