package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows in state, held as their bytes until they prove to be in demand. Most stored rows are seldom
 * read, and as objects each would cost the garbage collector a dozen copies. One thread owns it.
 */
public final class PackedRows {
  /** So many rows take little more room as objects than the cache counts for them. */
  public static final int FEW = 4;

  private final ValueFormat format;
  private final int count;
  private byte @Nullable [] bytes;
  private @Nullable List<Object[]> rows;
  private boolean hasBeenRead;

  /** From so many rows that {@link ValueFormat#writeColumns} has written. */
  public PackedRows(ValueFormat format, int count, byte[] bytes) {
    this.format = format;
    this.count = count;
    this.bytes = bytes;
  }

  /** Holds the list itself, which must not be changed. */
  public PackedRows(ValueFormat format, List<Object[]> rows) {
    this.format = format;
    this.count = rows.size();
    this.rows = rows;
  }

  public static Codec<PackedRows> codec(String meaning, ValueFormat format) {
    return Packed.immutable(
        meaning,
        (out, rows) -> out.putLong(rows.count).putRaw(rows.toBytes()),
        in -> read(format, in));
  }

  /** Unpacks at once, so that damage shows as the state's. The read that follows takes the rows. */
  private static PackedRows read(ValueFormat format, Unpacker in) {
    PackedRows stored = new PackedRows(format, Math.toIntExact(in.getLong()), in.getRest());
    stored.rows = stored.unpack();
    return stored;
  }

  /** The list must not be changed. From the second call on it is kept. */
  public List<Object[]> rows() {
    return rows(hasBeenRead);
  }

  /** The same for rows that nothing would pack again, which are kept only if they are few. */
  public List<Object[]> peek() {
    return rows(hasBeenRead && count <= FEW);
  }

  private List<Object[]> rows(boolean keep) {
    List<Object[]> unpacked = rows == null ? unpack() : rows;
    if (bytes != null) {
      rows = keep ? unpacked : null;
      bytes = keep ? null : bytes;
      hasBeenRead = true;
    }
    return unpacked;
  }

  private List<Object[]> unpack() {
    byte[] packed = requireNonNull(bytes);
    Unpacker in = new Unpacker(packed);
    List<Object[]> unpacked = new ArrayList<>(Math.min(count, packed.length));
    for (int i = 0; i < count; i++) {
      unpacked.add(format.readColumns(in));
    }
    if (in.hasMore()) {
      throw new CodecException("rows are longer than their columns");
    }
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
