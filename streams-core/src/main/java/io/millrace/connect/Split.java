package io.millrace.connect;

import static java.util.Objects.requireNonNull;

/**
 * A part of a source that one task reads in order: a file, a socket, a table.
 *
 * @param id names it for good and on every instance, and decides its task. It travels with each
 *     record, so keep it short: a file's path within its folder.
 * @param version changes when the content does, as a file's size; empty if that cannot be told. A
 *     stream does not read a split that has changed since it was begun, and writes a dead letter
 *     that says so. A table reads it again, and loses the rows that it no longer has. But see
 *     {@link SourceConnector#hasOnlyGrown}.
 * @param identity what it keeps under another id, as a file keeps its inode when it is renamed;
 *     empty if there is no such thing. A stream stops if a split that it has read from is listed
 *     with the same identity and version under another id.
 */
public record Split(String id, String version, String identity) {
  /**
   * The last record of a split that has been processed, as its reader described it.
   *
   * @param number names the record to people: its line or row. It rises within a split, from 1.
   * @param mark whatever else a reader needs to go on after that record, such as a byte offset
   */
  public record Position(long number, long mark) {
    /** Before the first record. */
    public static final Position START = new Position(0, 0);
  }

  public Split {
    requireNonNull(id, "id");
    requireNonNull(version, "version");
    requireNonNull(identity, "identity");
  }

  public Split(String id, String version) {
    this(id, version, "");
  }

  public Split(String id) {
    this(id, "");
  }
}
