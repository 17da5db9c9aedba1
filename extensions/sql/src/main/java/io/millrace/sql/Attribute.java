package io.millrace.sql;

/**
 * A column of a frame as later steps find it. Its name need not be unique, as after a join.
 *
 * @param identity the same for as long as steps pass the column on unchanged
 * @param frame the alias of the frame that it came from, or empty
 */
record Attribute(String name, Object identity, String frame) {
  static Attribute named(String name) {
    return new Attribute(name, new Object(), "");
  }

  Column column() {
    return new Column(name, new Column.Role.Bound(this), scope -> scope.column(this));
  }
}
