package io.millrace.connectors.format;

import io.millrace.connectors.internal.TimeCounts;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;

/** Turns the physical values of one Parquet column into what its annotation says they are. */
final class ParquetLeaf extends PrimitiveConverter {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final Instant EARLIEST = Instant.EPOCH.plus(Long.MIN_VALUE, ChronoUnit.MICROS);
  private static final Duration WRAP = Duration.of(1L << 62, ChronoUnit.MICROS).multipliedBy(4);

  /** A value of a type that is not read. It fits no column. */
  private static final Object UNSUPPORTED = Map.of();

  private final Type physical;
  private final UnaryOperator<Object> meaning;
  private final Consumer<Object> target;
  private Object[] dictionary = {};

  ParquetLeaf(SchemaElement element, Consumer<Object> target) {
    this.target = target;
    physical = element.getType();
    meaning = meaning(element);
  }

  /** Old writers give only the converted type, and some new types have only the logical one. */
  private static UnaryOperator<Object> meaning(SchemaElement element) {
    LogicalType logical = element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
    ConvertedType converted = element.getConverted_type();
    String legacy = converted == null ? "" : converted.name();
    if (element.getType() == Type.INT96) {
      return bytes -> int96((byte[]) bytes);
    } else if (logical.isSetDECIMAL() || converted == ConvertedType.DECIMAL) {
      int scale = logical.isSetDECIMAL() ? logical.getDECIMAL().getScale() : element.getScale();
      return value ->
          value instanceof byte[] bytes
              ? new BigDecimal(new BigInteger(bytes), scale)
              : BigDecimal.valueOf(((Number) value).longValue(), scale);
    } else if (logical.isSetDATE() || converted == ConvertedType.DATE) {
      return days -> LocalDate.ofEpochDay((Integer) days);
    } else if (logical.isSetTIMESTAMP()) {
      return times(
          logical.getTIMESTAMP().getUnit().getSetField().name(),
          logical.getTIMESTAMP().isIsAdjustedToUTC() ? Kind.INSTANT : Kind.DATE_TIME);
    } else if (logical.isSetTIME()) {
      return times(logical.getTIME().getUnit().getSetField().name(), Kind.TIME);
    } else if (legacy.startsWith("TIME")) {
      return times(legacy, legacy.startsWith("TIMESTAMP") ? Kind.INSTANT : Kind.TIME);
    } else if (legacy.startsWith("UINT")
        || (logical.isSetINTEGER() && !logical.getINTEGER().isIsSigned())) {
      return value ->
          value instanceof Integer narrow
              ? (Object) Integer.toUnsignedLong(narrow)
              : new BigInteger(Long.toUnsignedString((Long) value));
    } else if (logical.isSetUUID()) {
      return bytes -> Values.uuid((byte[]) bytes);
    } else if (logical.isSetSTRING() || Set.of("UTF8", "ENUM", "JSON").contains(legacy)) {
      return bytes -> Values.textOrBytes((byte[]) bytes);
    }
    return logical.isSetFLOAT16() || converted == ConvertedType.INTERVAL
        ? value -> UNSUPPORTED
        : value -> value;
  }

  private static UnaryOperator<Object> times(String unitName, Kind kind) {
    TimeUnit unit =
        unitName.endsWith("MILLIS")
            ? TimeUnit.MILLISECONDS
            : unitName.endsWith("MICROS") ? TimeUnit.MICROSECONDS : TimeUnit.NANOSECONDS;
    return count -> TimeCounts.toTime(((Number) count).longValue(), unit, kind);
  }

  /**
   * Spark's default for timestamps. It counts the Julian microseconds in a long, which wraps around
   * after the year 287,000. The time is then before the earliest that any writer can hold.
   */
  private static Instant int96(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long nanos = buffer.getLong();
    Instant stored =
        Instant.ofEpochSecond(TimeUnit.DAYS.toSeconds(buffer.getInt() - JULIAN_DAY_OF_1970), nanos);
    return stored.isBefore(EARLIEST) ? stored.plus(WRAP) : stored;
  }

  @Override
  public boolean hasDictionarySupport() {
    return physical == Type.BYTE_ARRAY;
  }

  @Override
  public void setDictionary(Dictionary entries) {
    dictionary = new Object[entries.getMaxId() + 1];
    Arrays.setAll(dictionary, id -> meaning.apply(entries.decodeToBinary(id).getBytes()));
  }

  @Override
  public void addValueFromDictionary(int id) {
    target.accept(dictionary[id] instanceof byte[] bytes ? bytes.clone() : dictionary[id]);
  }

  @Override
  public void addBinary(Binary value) {
    target.accept(meaning.apply(value.getBytes()));
  }

  @Override
  public void addBoolean(boolean value) {
    target.accept(value);
  }

  @Override
  public void addDouble(double value) {
    target.accept(value);
  }

  @Override
  public void addFloat(float value) {
    target.accept(value);
  }

  @Override
  public void addInt(int value) {
    target.accept(meaning.apply(value));
  }

  @Override
  public void addLong(long value) {
    target.accept(meaning.apply(value));
  }
}
