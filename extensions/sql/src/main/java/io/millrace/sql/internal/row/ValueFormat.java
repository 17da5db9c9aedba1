package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The stored form and the order of one type's values, nulls first. Equal values have equal bytes,
 * which sort as the values do, so one form serves rows, keys and sorted state.
 *
 * <p>Values are held as Calcite computes with them: times as numbers, rows as arrays. Nothing
 * changes a row once it has been made.
 */
public final class ValueFormat implements Comparator<@Nullable Object> {
  private enum Kind {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    TEXT,
    BYTES,
    LIST,
    MAP,
    ROW
  }

  private final Kind kind;
  private final int scale;
  private final ValueFormat[] parts;

  private ValueFormat(Kind kind, int scale, List<RelDataType> parts) {
    this.kind = kind;
    this.scale = scale;
    this.parts = parts.stream().map(ValueFormat::of).toArray(ValueFormat[]::new);
  }

  public static ValueFormat of(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case ROW -> ofRow(RelOptUtil.getFieldTypeList(type));
      case ARRAY -> new ValueFormat(Kind.LIST, 0, List.of(Types.element(type)));
      case MAP ->
          new ValueFormat(
              Kind.MAP,
              0,
              List.of(requireNonNull(type.getKeyType()), requireNonNull(type.getValueType())));
      default -> new ValueFormat(scalarKind(type), type.getScale(), List.of());
    };
  }

  public static ValueFormat ofRow(List<RelDataType> columns) {
    return new ValueFormat(Kind.ROW, 0, columns);
  }

  public void write(Packer out, @Nullable Object value) {
    if (value == null) {
      out.put(Packer.NULL);
      return;
    }
    switch (kind) {
      case BOOLEAN -> out.put((Boolean) value ? 2 : 1);
      case BYTE, SHORT, INT, LONG -> out.putLong(((Number) value).longValue());
      case FLOAT, DOUBLE -> out.putLong(sortable(Double.doubleToLongBits(signless(value))));
      case DECIMAL -> out.putBigInteger(scaled(value).unscaledValue());
      case TEXT -> out.putText((String) value);
      case BYTES -> out.putBytes(((ByteString) value).getBytes());
      case LIST -> {
        out.put(Packer.PRESENT);
        ((List<?>) value).forEach(item -> parts[0].write(out.put(Packer.PRESENT), item));
        out.put(0);
      }
      case MAP -> {
        out.put(Packer.PRESENT);
        Map<Object, Object> sorted = new TreeMap<>(parts[0]);
        sorted.putAll((Map<?, ?>) value);
        sorted.forEach(
            (key, item) -> {
              parts[0].write(out.put(Packer.PRESENT), key);
              parts[1].write(out, item);
            });
        out.put(0);
      }
      case ROW -> writeColumns(out.put(Packer.PRESENT), (Object[]) value);
    }
  }

  public @Nullable Object read(Unpacker in) {
    if (in.skipNull()) {
      return null;
    }
    return switch (kind) {
      case BOOLEAN -> in.get() == 2;
      case BYTE -> (byte) in.getLong();
      case SHORT -> (short) in.getLong();
      case INT -> (int) in.getLong();
      case LONG -> in.getLong();
      case FLOAT -> (float) Double.longBitsToDouble(sortable(in.getLong()));
      case DOUBLE -> Double.longBitsToDouble(sortable(in.getLong()));
      case DECIMAL -> new BigDecimal(in.getBigInteger(), scale);
      case TEXT -> in.getText();
      case BYTES -> new ByteString(in.getBytes());
      case LIST -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (in.get(); in.get() == Packer.PRESENT; ) {
          items.add(parts[0].read(in));
        }
        yield items;
      }
      case MAP -> {
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (in.get(); in.get() == Packer.PRESENT; ) {
          entries.put(parts[0].read(in), parts[1].read(in));
        }
        yield entries;
      }
      case ROW -> {
        in.get();
        yield readColumns(in);
      }
    };
  }

  /** For a row that cannot be null. */
  public void writeColumns(Packer out, Object[] row) {
    for (int i = 0; i < parts.length; i++) {
      parts[i].write(out, row[i]);
    }
  }

  public Object[] readColumns(Unpacker in) {
    Object[] row = new Object[parts.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = parts[i].read(in);
    }
    return row;
  }

  @Override
  public int compare(@Nullable Object a, @Nullable Object b) {
    if (a == null || b == null) {
      return Boolean.compare(a != null, b != null);
    }
    return switch (kind) {
      case BYTE, SHORT, INT, LONG ->
          Long.compare(((Number) a).longValue(), ((Number) b).longValue());
      case FLOAT, DOUBLE -> Double.compare(signless(a), signless(b));
      case DECIMAL -> scaled(a).compareTo(scaled(b));
      case TEXT -> compareCodePoints((String) a, (String) b);
      case ROW -> compareColumns((Object[]) a, (Object[]) b);
      case BOOLEAN, BYTES, LIST, MAP -> Arrays.compareUnsigned(bytesOf(a), bytesOf(b));
    };
  }

  /** The row as it would come back from state. */
  public Object[] asStored(Object[] row) {
    return readColumns(new Unpacker(Packer.pack(row, this::writeColumns)));
  }

  public byte[] bytesOf(@Nullable Object value) {
    Packer out = new Packer();
    write(out, value);
    return out.toArray();
  }

  private int compareColumns(Object[] a, Object[] b) {
    int order = 0;
    for (int i = 0; order == 0 && i < parts.length; i++) {
      order = parts[i].compare(a[i], b[i]);
    }
    return order;
  }

  private BigDecimal scaled(Object decimal) {
    return ((BigDecimal) decimal).setScale(scale, RoundingMode.HALF_UP);
  }

  private static int compareCodePoints(String a, String b) {
    for (int i = 0; i < Math.min(a.length(), b.length()); i++) {
      if (a.charAt(i) != b.charAt(i)) {
        return Integer.compare(a.codePointAt(i), b.codePointAt(i));
      }
    }
    return a.length() - b.length();
  }

  /** To SQL, zero has no sign. */
  private static double signless(Object number) {
    return ((Number) number).doubleValue() + 0.0;
  }

  /** Its own inverse. */
  private static long sortable(long doubleBits) {
    return doubleBits < 0 ? doubleBits ^ Long.MAX_VALUE : doubleBits;
  }

  private static Kind scalarKind(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN, NULL -> Kind.BOOLEAN;
      case TINYINT -> Kind.BYTE;
      case SMALLINT -> Kind.SHORT;
      case INTEGER, DATE, TIME -> Kind.INT;
      case BIGINT, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Kind.LONG;
      case REAL -> Kind.FLOAT;
      case FLOAT, DOUBLE -> Kind.DOUBLE;
      case DECIMAL -> Kind.DECIMAL;
      case CHAR, VARCHAR -> Kind.TEXT;
      case BINARY, VARBINARY -> Kind.BYTES;
      default -> {
        if (!SqlTypeUtil.isInterval(type)) {
          throw Types.unsupported(type);
        }
        yield type.getSqlTypeName().isYearMonth() ? Kind.INT : Kind.LONG;
      }
    };
  }
}
