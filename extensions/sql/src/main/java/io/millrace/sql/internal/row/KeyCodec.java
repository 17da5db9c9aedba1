package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The keys of groups, partitions and joins. A key of one column is that column's value, and of any
 * other number an array. One {@code VARCHAR}, {@code BIGINT} or {@code INT} has the bytes of
 * Kafka's serializer, so that its task is the one that reads it from a topic with that key.
 */
public final class KeyCodec implements Codec<Object> {
  enum Null {
    KEY
  }

  /** Neither UTF-8, nor as long as a number. */
  private static final byte NULL_BYTE = (byte) 0xFF;

  private final String format;
  private final @Nullable SqlTypeName plain;
  private final Codec<Object> packed;

  public KeyCodec(List<RelDataType> types) {
    this(types, "");
  }

  /** With a meaning, for state whose values do not say what its key is. */
  public KeyCodec(List<RelDataType> types, String meaning) {
    format =
        types.stream().map(Types::name).collect(Collectors.joining(", ", "SQL key (", ")"))
            + meaning;
    int size = types.size();
    plain =
        size != 1
            ? null
            : switch (types.get(0).getSqlTypeName()) {
              case CHAR, VARCHAR -> SqlTypeName.VARCHAR;
              case BIGINT, INTEGER -> types.get(0).getSqlTypeName();
              default -> null;
            };
    ValueFormat values = size == 1 ? ValueFormat.of(types.get(0)) : ValueFormat.ofRow(types);
    packed = Packed.immutable(format, values::write, in -> requireNonNull(values.read(in)));
  }

  /** The key that these columns of a row make. */
  public static Object keyOf(Object[] row, int[] columns) {
    if (columns.length == 1) {
      return row[columns[0]] == null ? Null.KEY : row[columns[0]];
    }
    Object[] key = new Object[columns.length];
    for (int i = 0; i < key.length; i++) {
      key[i] = row[columns[i]];
    }
    return key;
  }

  /** One column of a key that has so many. */
  public static @Nullable Object column(Object key, int index, int size) {
    if (size != 1) {
      return ((Object[]) key)[index];
    }
    return key == Null.KEY ? null : key;
  }

  static byte[] nullBytes() {
    return new byte[] {NULL_BYTE};
  }

  static boolean isNull(byte[] bytes) {
    return bytes.length == 1 && bytes[0] == NULL_BYTE;
  }

  @Override
  public byte[] encode(Object key) {
    if (key == Null.KEY) {
      return nullBytes();
    }
    if (plain == SqlTypeName.VARCHAR) {
      return Codec.string().encode((String) key);
    }
    if (plain == SqlTypeName.BIGINT) {
      return Codec.longs().encode((Long) key);
    }
    return plain == null ? packed.encode(key) : Codec.ints().encode((Integer) key);
  }

  @Override
  public Object decode(byte[] bytes) {
    if (isNull(bytes)) {
      return Null.KEY;
    }
    if (plain == SqlTypeName.VARCHAR) {
      return Codec.string().decode(bytes);
    }
    if (plain == SqlTypeName.BIGINT) {
      return Codec.longs().decode(bytes);
    }
    return plain == null ? packed.decode(bytes) : Codec.ints().decode(bytes);
  }

  @Override
  public String format() {
    return format;
  }

  @Override
  public boolean isImmutable() {
    return true;
  }
}
