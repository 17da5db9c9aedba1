package io.millrace.sql.internal.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A shortcut for the usual record: one object of scalars, without escapes. Setting up a general
 * parser costs more than reading such a record does. It judges nothing: at anything else, good or
 * bad, it gives up, and the record is Jackson's. Threads share it.
 */
final class FlatJsonReader {
  /** Where a field's value goes. */
  record Target(int column, JsonScalars scalars) {}

  /** A field's name as it is written, with its quotes. It has no target if it is skipped. */
  private record Name(byte[] quoted, @Nullable Target target) {}

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101010101010101L;

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  // All far below Jackson's limits, which are thus Jackson's to enforce.
  private static final int MAX_RECORD_BYTES = 1 << 20;
  private static final int MAX_NAME_BYTES = 256;
  private static final int MAX_NUMBER_BYTES = 64;

  private static final int MAX_FIELDS = 256;
  private static final int DIGITS_THAT_FIT_A_LONG = 18;

  private final int width;
  private final Function<String, @Nullable Target> targets;

  /** The last name at each position. It is only a guess, so threads may race for it. */
  private final @Nullable Name[] expected = new Name[MAX_FIELDS];

  FlatJsonReader(int width, Function<String, @Nullable Target> targets) {
    this.width = width;
    this.targets = targets;
  }

  /** Null if it gives up. */
  Object @Nullable [] read(byte[] json) {
    try {
      return json.length > MAX_RECORD_BYTES ? null : new Cursor(json).object();
    } catch (RuntimeException bad) {
      return null;
    }
  }

  /** One pass over a record. It throws only for a bad one, such as one that is cut short. */
  private final class Cursor {
    private final byte[] json;
    private int at;
    private boolean usual = true;

    Cursor(byte[] json) {
      this.json = json;
    }

    Object @Nullable [] object() {
      Object[] row = new Object[width];
      expect(nextMark() == '{');
      int position = 0;
      boolean hasNulls = false;
      byte mark;
      do {
        skipSpace();
        Target target = name(position++).target();
        expect(nextMark() == ':');
        skipSpace();
        Object value = value(target == null ? null : target.scalars());
        if (target != null) {
          // Which of two fields for one column counts is not decided here.
          expect(row[target.column()] == null);
          row[target.column()] = value == null ? NULL : value;
          hasNulls |= value == null;
        }
        mark = nextMark();
      } while (usual && mark == ',' && position < MAX_FIELDS);
      for (int i = 0; hasNulls && i < width; i++) {
        row[i] = row[i] == NULL ? null : row[i];
      }
      skipSpace();
      return usual && mark == '}' && at == json.length ? row : null;
    }

    private void expect(boolean condition) {
      usual &= condition;
    }

    private Name name(int position) {
      Name name = expected[position];
      if (name == null || !skip(name.quoted())) {
        int start = at;
        expect(json[at] == '"');
        String text = text(true);
        expect(at - start <= MAX_NAME_BYTES);
        name = new Name(Arrays.copyOfRange(json, start, at), targets.apply(text));
        expected[position] = usual ? name : null;
      }
      return name;
    }

    /** Without scalars, the value is only checked. */
    private @Nullable Object value(@Nullable JsonScalars scalars) {
      byte first = json[at];
      if (first == '"') {
        String text = text(scalars != null);
        return scalars == null || !usual ? null : scalars.ofText(text);
      }
      if (first <= '9') {
        return number(scalars);
      }
      if (skip(NULL)) {
        return null;
      }
      expect(skip(first == 't' ? TRUE : FALSE));
      return scalars == null || !usual ? null : scalars.ofBoolean(first == 't');
    }

    /** Empty if it is not wanted. */
    private String text(boolean wanted) {
      int start = ++at;
      at = endOfAscii(start);
      if (json[at] != '"') {
        return textBeyondAscii(start);
      }
      int length = at++ - start;
      return wanted ? new String(json, start, length, ISO_8859_1) : "";
    }

    private String textBeyondAscii(int start) {
      while (json[at] < 0) {
        at = endOfAscii(at + 1);
      }
      expect(json[at] == '"');
      String text = new String(json, start, at++ - start, UTF_8);
      expect(text.indexOf('\uFFFD') < 0);
      return text;
    }

    /** The first quote, backslash, control character or byte beyond ASCII, eight bytes a step. */
    private int endOfAscii(int from) {
      int end = from;
      for (; end <= json.length - Long.BYTES; end += Long.BYTES) {
        long word = (long) WORDS.get(json, end);
        // A byte's top bit is set if it was already, or if the subtraction has to borrow.
        long stops =
            (word
                    | (word - ' ' * EACH_BYTE)
                    | ((word ^ '"' * EACH_BYTE) - EACH_BYTE)
                    | ((word ^ '\\' * EACH_BYTE) - EACH_BYTE))
                & EACH_BYTE << 7;
        if (stops != 0) {
          return end + Long.numberOfTrailingZeros(stops) / Byte.SIZE;
        }
      }
      while (json[end] >= ' ' && json[end] != '"' && json[end] != '\\') {
        end++;
      }
      return end;
    }

    private @Nullable Object number(@Nullable JsonScalars scalars) {
      int start = at;
      int first = json[at] == '-' ? ++at : at;
      long whole = digits();
      expect(json[first] != '0' || (at == first + 1 && (first == start || json[at] == '.')));
      if (json[at] != '.') {
        expect(at - first <= DIGITS_THAT_FIT_A_LONG);
        return scalars == null || !usual ? null : scalars.ofWhole(first == start ? whole : -whole);
      }
      at++;
      digits();
      expect(at - start <= MAX_NUMBER_BYTES);
      return scalars == null || !usual
          ? null
          : scalars.ofFraction(new String(json, start, at - start, ISO_8859_1));
    }

    private long digits() {
      int end = at;
      long number = 0;
      for (; json[end] >= '0' && json[end] <= '9'; end++) {
        number = 10 * number + (json[end] - '0');
      }
      expect(end > at);
      at = end;
      return number;
    }

    private boolean skip(byte[] word) {
      if (word.length > json.length - at) {
        return false;
      }
      for (int i = 0; i < word.length; i++) {
        if (json[at + i] != word[i]) {
          return false;
        }
      }
      at += word.length;
      return true;
    }

    private byte nextMark() {
      skipSpace();
      return json[at++];
    }

    private void skipSpace() {
      while (at < json.length && json[at] <= ' ' && " \n\r\t".indexOf(json[at]) >= 0) {
        at++;
      }
    }
  }
}
