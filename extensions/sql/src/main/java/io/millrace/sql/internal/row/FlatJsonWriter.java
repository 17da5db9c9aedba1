package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/**
 * A shortcut for the usual result: one object of numbers, times, and ASCII that needs no escapes.
 * It gives the bytes that Jackson would, and leaves all other rows to it. Threads share it.
 */
final class FlatJsonWriter {
  private static final int GAVE_UP = -1;

  /** Enough for any value but a text. */
  private static final int VALUE_BYTES = 48;

  private static final int MILLIS_PER_DAY = 86_400_000;
  private static final long YEAR_10000 = 253_402_300_800_000L;

  /** What stands before each value. */
  private final byte[][] openings;

  private final SqlTypeName[] types;
  private final JavaValues.Conversion[] toJava;
  private final int bytesBesideTexts;

  FlatJsonWriter(RelDataType rowType, JavaValues.Conversion[] toJava) {
    List<RelDataTypeField> fields = rowType.getFieldList();
    this.toJava = toJava;
    types =
        fields.stream().map(field -> field.getType().getSqlTypeName()).toArray(SqlTypeName[]::new);
    openings = fields.stream().map(FlatJsonWriter::opening).toArray(byte[][]::new);
    bytesBesideTexts = Arrays.stream(openings).mapToInt(each -> each.length + VALUE_BYTES).sum();
  }

  private static byte[] opening(RelDataTypeField field) {
    byte[] name = JsonRows.MAPPER.writeValueAsBytes(field.getName());
    byte[] opening = new byte[name.length + 2];
    opening[0] = (byte) (field.getIndex() == 0 ? '{' : ',');
    System.arraycopy(name, 0, opening, 1, name.length);
    opening[name.length + 1] = ':';
    return opening;
  }

  /** Null if it gives up. */
  byte @Nullable [] write(Object[] row) {
    int most = bytesBesideTexts;
    for (Object value : row) {
      most = Math.addExact(most, value instanceof String text ? text.length() : 0);
    }
    byte[] out = new byte[most];
    int at = 0;
    for (int column = 0; column < openings.length; column++) {
      byte[] opening = openings[column];
      System.arraycopy(opening, 0, out, at, opening.length);
      at = value(out, at + opening.length, column, row[column]);
      if (at == GAVE_UP) {
        return null;
      }
    }
    out[at] = '}';
    return Arrays.copyOf(out, at + 1);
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
              : GAVE_UP;
      case DECIMAL -> {
        String plain = ((BigDecimal) requireNonNull(toJava[column].apply(held))).toPlainString();
        yield plain.length() < VALUE_BYTES ? ascii(out, at, plain) : GAVE_UP;
      }
      case DATE -> quoted(out, at, LocalDate.ofEpochDay((Integer) held).toString());
      default -> GAVE_UP;
    };
  }

  private static int quoted(byte[] out, int at, String text) {
    out[at] = '"';
    int end = ascii(out, at + 1, text);
    if (end == GAVE_UP) {
      return GAVE_UP;
    }
    out[end] = '"';
    return end + 1;
  }

  private static int ascii(byte[] out, int at, String text) {
    for (int i = 0; i < text.length(); i++) {
      char each = text.charAt(i);
      if (each < ' ' || each > '~' || each == '"' || each == '\\') {
        return GAVE_UP;
      }
      out[at + i] = (byte) each;
    }
    return at + text.length();
  }

  /** An instant has three places or none, and a local time as few as it needs. */
  private static int time(byte[] out, int at, long millis, boolean isInstant) {
    if (millis < 0 || millis >= YEAR_10000) {
      return GAVE_UP;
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
