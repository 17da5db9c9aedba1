package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/**
 * Writes rows that are one object of their columns, without setting up a generator. It prints the
 * usual values itself, as Jackson would, and asks Jackson for the others. Threads share it.
 */
final class FlatJsonWriter {
  private static final int UNUSUAL = -1;

  /** Enough for any usual value but a text, and a closing brace. */
  private static final int VALUE_BYTES = 48;

  private static final int MILLIS_PER_DAY = 86_400_000;
  private static final long YEAR_10000 = 253_402_300_800_000L;

  /** What stands before each value. */
  private final byte[][] openings;

  private final SqlTypeName[] types;
  private final JavaValues.Conversion[] toJava;

  FlatJsonWriter(RelDataType rowType, JavaValues.Conversion[] toJava) {
    List<RelDataTypeField> fields = rowType.getFieldList();
    this.toJava = toJava;
    types =
        fields.stream().map(field -> field.getType().getSqlTypeName()).toArray(SqlTypeName[]::new);
    openings = fields.stream().map(FlatJsonWriter::opening).toArray(byte[][]::new);
  }

  private static byte[] opening(RelDataTypeField field) {
    byte[] name = JsonRows.MAPPER.writeValueAsBytes(field.getName());
    byte[] opening = new byte[name.length + 2];
    opening[0] = (byte) (field.getIndex() == 0 ? '{' : ',');
    System.arraycopy(name, 0, opening, 1, name.length);
    opening[name.length + 1] = ':';
    return opening;
  }

  byte[] write(Object[] row) {
    byte[] out = Scratch.take();
    int at = 0;
    for (int column = 0; column < openings.length; column++) {
      Object held = row[column];
      byte[] opening = openings[column];
      int most = opening.length + VALUE_BYTES + (held instanceof String text ? text.length() : 0);
      out = Scratch.withRoom(out, at + most);
      System.arraycopy(opening, 0, out, at, opening.length);
      int start = at + opening.length;
      at = value(out, start, column, held);
      if (at == UNUSUAL) {
        byte[] value = JsonRows.generateValue(toJava[column].apply(held));
        at = start + value.length;
        out = Scratch.withRoom(out, at + 1);
        System.arraycopy(value, 0, out, start, value.length);
      }
    }
    out[at] = '}';
    return Scratch.finish(out, at + 1);
  }

  /** Like all below, returns where it ends. */
  private int value(byte[] out, int at, int column, @Nullable Object held) {
    if (held == null) {
      return ascii(out, at, "null");
    }
    return switch (types[column]) {
      case CHAR, VARCHAR -> quoted(out, at, (String) held);
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          NumberOutput.outputLong(((Number) held).longValue(), out, at);
      case TIMESTAMP -> time(out, at, (Long) held, false);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> time(out, at, (Long) held, true);
      case BOOLEAN -> ascii(out, at, held.toString());
      case REAL, FLOAT, DOUBLE ->
          Double.isFinite(((Number) held).doubleValue())
              ? ascii(out, at, held.toString())
              : UNUSUAL;
      case DECIMAL -> {
        String plain = ((BigDecimal) requireNonNull(toJava[column].apply(held))).toPlainString();
        yield plain.length() < VALUE_BYTES ? ascii(out, at, plain) : UNUSUAL;
      }
      case DATE -> quoted(out, at, LocalDate.ofEpochDay((Integer) held).toString());
      default -> UNUSUAL;
    };
  }

  private static int quoted(byte[] out, int at, String text) {
    out[at] = '"';
    int end = ascii(out, at + 1, text);
    if (end == UNUSUAL) {
      return UNUSUAL;
    }
    out[end] = '"';
    return end + 1;
  }

  private static int ascii(byte[] out, int at, String text) {
    for (int i = 0; i < text.length(); i++) {
      char each = text.charAt(i);
      if (each < ' ' || each > '~' || each == '"' || each == '\\') {
        return UNUSUAL;
      }
      out[at + i] = (byte) each;
    }
    return at + text.length();
  }

  /** An instant has three places or none, and a local time as few as it needs. */
  private static int time(byte[] out, int at, long millis, boolean isInstant) {
    if (millis < 0 || millis >= YEAR_10000) {
      return UNUSUAL;
    }
    LocalDate day = LocalDate.ofEpochDay(millis / MILLIS_PER_DAY);
    int ofDay = (int) (millis % MILLIS_PER_DAY);
    int end = digits(out, at, '"', day.getYear(), 4);
    end = digits(out, end, '-', day.getMonthValue(), 2);
    end = digits(out, end, '-', day.getDayOfMonth(), 2);
    end = digits(out, end, 'T', ofDay / 3_600_000, 2);
    end = digits(out, end, ':', ofDay / 60_000 % 60, 2);
    end = digits(out, end, ':', ofDay / 1000 % 60, 2);
    if (ofDay % 1000 != 0) {
      end = digits(out, end, '.', ofDay % 1000, 3);
      while (!isInstant && out[end - 1] == '0') {
        end--;
      }
    }
    if (isInstant) {
      out[end++] = 'Z';
    }
    out[end] = '"';
    return end + 1;
  }

  private static int digits(byte[] out, int at, char before, int number, int count) {
    out[at] = (byte) before;
    for (int i = count, left = number; i > 0; i--, left /= 10) {
      out[at + i] = (byte) ('0' + left % 10);
    }
    return at + count + 1;
  }
}
