package io.millrace.state.internal;

/**
 * Says which record key a map's entries belong to, so that a resize can move them to that key's new
 * task. It is asked only of an operator that has finished all that is due.
 */
@FunctionalInterface
public interface Placement {
  /** The entry's key is the record key. */
  Placement KEY = (key, value, to) -> to.put(key, key, value);

  /** The entry's key starts with the record key, as {@link ByteWriter#writeBytes} writes it. */
  Placement KEY_FIRST =
      (key, value, to) -> to.put(Key.of(new ByteReader(key.bytes()).readBytes()), key, value);

  /** The operator can do without the entries, or builds them again. */
  Placement NONE = (key, value, to) -> {};

  /** There are entries only while work is unfinished. */
  Placement UNFINISHED =
      (key, value, to) -> {
        throw new Redivision.Impossible("it has unfinished work. Try again");
      };

  /** The same map in the new tasks. */
  interface Destination {
    /** Stores an entry in the task of a record key. */
    void put(Key owner, Key key, byte[] value);

    /** How many entries have been put, from all old tasks: a number for keys that need one. */
    long count();
  }

  /**
   * Puts what is to become of one entry: itself, nothing, or a part for each of its record keys.
   */
  void move(Key key, byte[] value, Destination to);
}
