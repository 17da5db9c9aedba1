package io.millrace.internal.context;

/** The records that have gone into one node and come out of it. A worker owns it. */
public final class Tally {
  public long in;
  public long out;

  void add(Tally other) {
    in += other.in;
    out += other.out;
  }
}
