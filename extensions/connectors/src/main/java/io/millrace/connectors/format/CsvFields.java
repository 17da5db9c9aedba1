package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Splits rows into fields with FastCSV. The parser is fed one line at a time, and asks for another
 * only from inside quotes, so {@link Lines} always knows where a row ends.
 */
final class CsvFields {
  static final int MAX_FIELDS = 1 << 14;

  /** By position. Null for an unquoted empty field; unspecified for one that is not wanted. */
  @Nullable String[] values = new String[16];

  boolean[] quoted = new boolean[16];
  int count;

  /** How many fields there are up to the last that is not blank. */
  int used;

  private final Lines lines;
  private final char separator;
  private final boolean[] skipped;
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private CharBuffer line = CharBuffer.allocate(1 << 10);
  private Iterator<CsvFields> parser;
  private boolean mayExtend;
  private boolean unclosed;

  /** The fields marked in {@code skipped} are never made into strings. */
  CsvFields(Lines lines, char separator, boolean[] skipped) {
    this.lines = lines;
    this.separator = separator;
    this.skipped = skipped;
    parser = newParser();
  }

  /**
   * Splits the row that starts with the current line, or sets its fault. False if the file ends
   * inside quotes.
   */
  boolean split(boolean mayExtend) throws IOException {
    this.mayExtend = mayExtend;
    unclosed = false;
    count = used = 0;
    load();
    try {
      parser.next();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      parser = newParser();
      boolean ended = unclosed && lines.reachedEnd();
      lines.fault =
          unclosed || lines.linesInRow() > 1
              ? "opens a quote that is not closed at the end of a field"
              : "has text after a closing quote (a quote inside quotes is written twice)";
      lines.keepFirstLine();
      return !ended;
    }
    return true;
  }

  /** Decodes the row's last line, with a line end even if the file lacks its last. */
  private void load() {
    byte[] bytes = lines.bytes;
    int from = lines.lineStart;
    int length = lines.end - from;
    if (line.capacity() <= length) {
      line = CharBuffer.allocate(length + length / 8 + 1);
    }
    char[] chars = line.array();
    int seen = 0;
    for (int i = 0; i < length; i++) {
      seen |= bytes[from + i];
      chars[i] = (char) bytes[from + i];
    }
    line.clear();
    if (seen >= 0) {
      line.position(length);
    } else if (decoder.reset().decode(ByteBuffer.wrap(bytes, from, length), line, true).isError()) {
      // Quotes and separators are still where they were.
      line.clear().put(new String(bytes, from, length, StandardCharsets.ISO_8859_1));
      lines.fault = Lines.NOT_UTF_8;
    }
    if (lines.end == lines.textEnd) {
      line.put('\n');
    }
    line.flip();
  }

  private Iterator<CsvFields> newParser() {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .skipEmptyLines(false)
        .allowUnclosedQuote(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .maxBufferSize(1 << 30)
        .build(new Collector(), new Feed())
        .iterator();
  }

  private final class Feed extends Reader {
    @Override
    public int read(char[] target, int offset, int length) throws IOException {
      if (!line.hasRemaining()) {
        unclosed = unclosed || !mayExtend || !lines.extend();
        if (unclosed) {
          return -1;
        }
        load();
      }
      int taken = Math.min(length, line.remaining());
      // The parser ends a row at CR. An LF that it had not been given by then would be lost.
      line.get(target, offset, taken == line.remaining() - 1 && taken > 1 ? --taken : taken);
      return taken;
    }

    @Override
    public void close() {}
  }

  private final class Collector extends CsvCallbackHandler<CsvFields> {
    @Override
    protected void addField(char[] chars, int offset, int length, boolean inQuotes) {
      if (count == MAX_FIELDS) {
        lines.fault = "has more than " + MAX_FIELDS + " fields";
        return;
      } else if (count == values.length) {
        values = Arrays.copyOf(values, 2 * count);
        quoted = Arrays.copyOf(quoted, 2 * count);
      }
      if (count >= skipped.length || !skipped[count]) {
        values[count] = length == 0 && !inQuotes ? null : new String(chars, offset, length);
        quoted[count] = inQuotes;
      }
      count++;
      int at = 0;
      while (at < length && chars[offset + at] <= ' ') {
        at++;
      }
      if (inQuotes || at < length) {
        used = count;
      }
    }

    @Override
    protected CsvFields buildRecord() {
      return CsvFields.this;
    }

    @Override
    protected RecordType getRecordType() {
      return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return count;
    }

    @Override
    protected void beginRecord(long startingLine) {}

    @Override
    protected void setComment(char[] chars, int offset, int length) {}

    @Override
    protected void setEmpty() {}
  }
}
