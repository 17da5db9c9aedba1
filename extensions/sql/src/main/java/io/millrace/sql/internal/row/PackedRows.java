package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows in state, held as their bytes until they prove to be in demand. Most stored rows are seldom
 * read, and as objects each would cost the garbage collector a dozen copies. One thread owns it.
 */
public final class PackedRows {
  private final Format format;
  private final int count;
  private byte @Nullable [] bytes;
  private @Nullable List<Object[]> rows;
  private boolean hasBeenRead;

  /** From so many rows that {@link Format#writeColumns} has written. */
  public PackedRows(Format format, int count, byte[] bytes) {
    this.format = format;
    this.count = count;
    this.bytes = bytes;
  }

  /** Holds the list itself, which must not be changed. */
  public PackedRows(Format format, List<Object[]> rows) {
    this.format = format;
    this.count = rows.size();
    this.rows = rows;
  }

  public static Codec<PackedRows> codec(String meaning, Format format) {
    return Packed.immutable(
        meaning,
        (out, rows) -> out.putLong(rows.count).putRaw(rows.toBytes()),
        in -> new PackedRows(format, Math.toIntExact(in.getLong()), in.getRest()));
  }

  /** The list must not be changed. */
  public List<Object[]> rows() {
    if (rows != null) {
      return rows;
    }
    Unpacker in = new Unpacker(requireNonNull(bytes));
    List<Object[]> unpacked = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      unpacked.add(format.readColumns(in));
    }
    if (hasBeenRead) {
      rows = unpacked;
      bytes = null;
    }
    hasBeenRead = true;
    return unpacked;
  }

  /** Goes back to bytes, for rows that are likely to rest now. */
  public void pack() {
    bytes = toBytes();
    rows = null;
    hasBeenRead = false;
  }

  private byte[] toBytes() {
    if (bytes != null) {
      return bytes;
    }
    return Packer.pack(
        requireNonNull(rows), (out, all) -> all.forEach(row -> format.writeColumns(out, row)));
  }
}
