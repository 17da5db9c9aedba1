package io.millrace.joins.internal;

/** Which rows a join gives. */
public enum JoinKind {
  INNER,
  LEFT,
  RIGHT,
  OUTER,
  /** Each left row that has a partner, once. */
  SEMI,
  /** Each left row that has none. */
  ANTI;

  public boolean givesPairs() {
    return this != SEMI && this != ANTI;
  }

  public boolean givesUnmatchedLeft() {
    return this == LEFT || this == OUTER || this == ANTI;
  }

  public boolean givesUnmatchedRight() {
    return this == RIGHT || this == OUTER;
  }

  /** Whether a join of two tables has a row for a key that these sides have. */
  public boolean hasRow(boolean left, boolean right) {
    return left ? right || givesUnmatchedLeft() : right && givesUnmatchedRight();
  }
}
