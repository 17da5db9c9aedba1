package io.millrace.internal.wire;

import io.millrace.process.Header;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The write times of an exchange record's entries, each as its difference from the last. They are
 * in a header, so a pack is the same with and without them.
 */
public final class WriteTimes {

  private static final String NAME = "millrace.written";

  private WriteTimes() {}

  /** Gathers those of one record. */
  public static final class Writer {
    private final ByteWriter out = new ByteWriter();
    private long last;

    public void add(long written) {
      out.writeSigned(written - last);
      last = written;
    }

    public List<Header> toHeaders() {
      return List.of(new Header(NAME, out.toArray()));
    }
  }

  /** Gives each entry's stamp, in turn, its write time, if the record has them. */
  public static UnaryOperator<Stamp> reader(List<Header> headers) {
    for (Header header : headers) {
      if (header.name().equals(NAME) && header.value() != null) {
        ByteReader in = new ByteReader(header.value());
        long[] last = {0};
        return stamp -> stamp.writtenAt(last[0] += in.readSigned());
      }
    }
    return UnaryOperator.identity();
  }
}
