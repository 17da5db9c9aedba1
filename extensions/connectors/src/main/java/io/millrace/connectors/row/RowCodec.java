package io.millrace.connectors.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.internal.Values;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows as compact bytes, for their way through an internal topic. Each value is a byte that says
 * whether it is there, then its fixed-width or length-prefixed form.
 */
final class RowCodec<T> implements Codec<T> {
  private final RowMapping<T> mapping;

  RowCodec(RowMapping<T> mapping) {
    this.mapping = mapping;
  }

  @Override
  public byte[] encode(T value) {
    Output out = new Output();
    try {
      out.row(Values.checked(mapping.toRow(value), mapping.columns(), false), mapping.columns());
    } catch (BadRowException e) {
      throw new CodecException("a row cannot be written: " + e.getMessage());
    }
    return Arrays.copyOf(out.buffer.array(), out.buffer.position());
  }

  @Override
  public T decode(byte[] bytes) {
    return mapping.fromRow(row(ByteBuffer.wrap(bytes), mapping.columns()));
  }

  @Override
  public String format() {
    return "row-1:" + ColumnType.struct(mapping.columns());
  }

  private static @Nullable Object[] row(ByteBuffer in, List<ColumnSpec> columns) {
    @Nullable Object[] row = new Object[columns.size()];
    for (int i = 0; i < row.length; i++) {
      row[i] = value(in, columns.get(i).type());
    }
    return row;
  }

  private static @Nullable Object value(ByteBuffer in, ColumnType type) {
    if (in.get() == 0) {
      return null;
    }
    return switch (type.kind()) {
      case STRING -> new String(bytes(in), UTF_8);
      case BOOLEAN -> in.get() != 0;
      case INT -> in.getInt();
      case LONG -> in.getLong();
      case FLOAT -> in.getFloat();
      case DOUBLE -> in.getDouble();
      case DECIMAL -> new BigDecimal(new BigInteger(bytes(in)), in.getInt());
      case DATE -> LocalDate.ofEpochDay(in.getLong());
      case TIME -> LocalTime.ofNanoOfDay(in.getLong());
      case DATE_TIME -> LocalDateTime.ofEpochSecond(in.getLong(), in.getInt(), ZoneOffset.UTC);
      case INSTANT -> Instant.ofEpochSecond(in.getLong(), in.getInt());
      case BYTES -> bytes(in);
      case LIST ->
          IntStream.range(0, in.getInt()).mapToObj(i -> value(in, type.element().type())).toList();
      case STRUCT -> row(in, type.children());
    };
  }

  private static byte[] bytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  private static final class Output {
    private static final int MAX_FIXED_BYTES = 16;

    ByteBuffer buffer = ByteBuffer.allocate(128);

    void row(@Nullable Object[] row, List<ColumnSpec> columns) {
      for (int i = 0; i < row.length; i++) {
        value(row[i], columns.get(i).type());
      }
    }

    private void value(@Nullable Object value, ColumnType type) {
      room(0).put((byte) (value == null ? 0 : 1));
      if (value == null) {
        return;
      }
      switch (type.kind()) {
        case STRING -> bytes(Codec.string().encode((String) value));
        case BOOLEAN -> buffer.put((byte) ((boolean) value ? 1 : 0));
        case INT -> buffer.putInt((int) value);
        case LONG -> buffer.putLong((long) value);
        case FLOAT -> buffer.putFloat((float) value);
        case DOUBLE -> buffer.putDouble((double) value);
        case DECIMAL ->
            bytes(((BigDecimal) value).unscaledValue().toByteArray())
                .putInt(((BigDecimal) value).scale());
        case DATE -> buffer.putLong(((LocalDate) value).toEpochDay());
        case TIME -> buffer.putLong(((LocalTime) value).toNanoOfDay());
        case DATE_TIME -> instant(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
        case INSTANT -> instant((Instant) value);
        case BYTES -> bytes((byte[]) value);
        case STRUCT -> row((Object[]) value, type.children());
        case LIST -> {
          buffer.putInt(((List<?>) value).size());
          ((List<?>) value).forEach(element -> value(element, type.element().type()));
        }
      }
    }

    private void instant(Instant instant) {
      buffer.putLong(instant.getEpochSecond()).putInt(instant.getNano());
    }

    private ByteBuffer bytes(byte[] bytes) {
      return room(bytes.length).putInt(bytes.length).put(bytes);
    }

    private ByteBuffer room(int bytes) {
      if (buffer.remaining() < bytes + MAX_FIXED_BYTES) {
        buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
      }
      return buffer;
    }
  }
}
