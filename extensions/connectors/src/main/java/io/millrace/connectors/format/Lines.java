package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.row.BadRowException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Splits a text file into rows of one or more lines, as bytes. That gives every text format a byte
 * offset to resume from, a limit on length, and the original of a bad row, and it keeps bytes that
 * are not UTF-8 the fault of one row.
 *
 * <p>The current row is {@code bytes[start, end)}, line ends included. Its last line starts at
 * {@code lineStart}, and that line's text ends at {@code textEnd}.
 */
final class Lines implements Closeable {
  static final String NOT_UTF_8 = "is not UTF-8 text: save the file as UTF-8, or give its charset";

  private static final int MAX_TRAILING_BYTES = 4096;

  final Path file;
  final boolean complete;
  byte[] bytes = new byte[1 << 16];
  int start;
  int lineStart;
  int textEnd;
  int end;

  /** Why the current row is bad whatever it holds. */
  @Nullable String fault;

  private final InputStream in;
  private final Options options;
  private int filled;
  private long offsetOfBytes;
  private long linesBefore;
  private int linesInRow;
  private int firstTextLength;
  private int firstLength;
  private boolean drained;
  private boolean inMidLine;
  private byte @Nullable [] beginning;

  Lines(Path file, Options options, boolean complete) throws IOException {
    this.file = file;
    this.options = options;
    this.complete = complete;
    try {
      in = TextBytes.open(file, options.charset);
    } catch (IOException e) {
      throw explained(e);
    }
  }

  /** Starts a row with the next line. */
  boolean next() throws IOException {
    linesBefore += linesInRow;
    linesInRow = 0;
    start = end;
    fault = null;
    beginning = null;
    if (!scan()) {
      return false;
    }
    if (inMidLine) {
      inMidLine = false;
      linesBefore--;
      if (textEnd == start && fault == null) {
        return next();
      }
      fault =
          "was continued after its beginning had been read as a whole row. Write files under another name and rename them.";
    }
    firstTextLength = textEnd - start;
    firstLength = end - start;
    return true;
  }

  /** Adds the next line to the row. False at the end of the file, or if the row grows too long. */
  boolean extend() throws IOException {
    return scan();
  }

  /** Cuts the row back to its first line, so that the others are read again. */
  void keepFirstLine() {
    lineStart = start;
    textEnd = start + firstTextLength;
    end = start + firstLength;
    linesInRow = 1;
  }

  /** Takes back the whole row. */
  void unread() {
    end = start;
    linesInRow = 0;
  }

  /** Whether only blanks and separators follow this row. */
  boolean isLast() throws IOException {
    for (int ahead = 0; ahead < MAX_TRAILING_BYTES; ahead++) {
      if (end + ahead == filled && !fill()) {
        return true;
      } else if (" \t\r\n,;".indexOf(bytes[end + ahead]) < 0) {
        return false;
      }
    }
    return false;
  }

  boolean reachedEnd() {
    return drained && fault == null;
  }

  boolean hasHeldBack() {
    return end < filled || beginning != null;
  }

  long line() {
    return linesBefore + 1;
  }

  int linesInRow() {
    return linesInRow;
  }

  byte[] raw() {
    return beginning != null ? beginning : Arrays.copyOfRange(bytes, start, textEnd);
  }

  String text() {
    String text = new String(bytes, start, textEnd - start, UTF_8);
    if (text.indexOf('\ufffd') >= 0 && !Arrays.equals(text.getBytes(UTF_8), raw())) {
      throw new BadRowException(NOT_UTF_8);
    }
    return text;
  }

  RowReader.Position position() {
    return new RowReader.Position(offsetOfBytes + end, linesBefore + linesInRow);
  }

  /** Moves on to a position, unless reading the header has passed it. */
  void skipTo(RowReader.Position position) throws IOException {
    if (position.offset() <= offsetOfBytes + end) {
      return;
    }
    // The byte before it tells whether the earlier reader stopped at a line's end.
    long before = position.offset() - 1;
    if (before >= offsetOfBytes + filled) {
      try {
        in.skipNBytes(before - offsetOfBytes - filled);
      } catch (IOException e) {
        throw explained(e);
      }
      offsetOfBytes = before;
      start = lineStart = end = filled = 0;
      if (!fill()) {
        throw explained(new EOFException());
      }
    }
    start = lineStart = end = (int) (position.offset() - offsetOfBytes);
    inMidLine = bytes[end - 1] != '\n' && bytes[end - 1] != '\r';
    linesBefore = position.line();
    linesInRow = 0;
  }

  private boolean scan() throws IOException {
    int length = 0;
    while (true) {
      int at = lineEnd(bytes, end + length, filled);
      length = at - end;
      if (at - start > options.maxRowBytes && !overflow(length)) {
        return false;
      }
      // A CR at the end of what has been read may be half of a CRLF.
      boolean found = at < filled && (bytes[at] == '\n' || at + 1 < filled);
      if (!found && beginning != null) {
        start = end = at;
        length = 0;
      }
      if (found || !fill()) {
        return accept(end + length, found);
      }
    }
  }

  private boolean accept(int at, boolean found) {
    if (!found && (!complete || (end == filled && beginning == null))) {
      return false;
    }
    lineStart = end;
    textEnd = at;
    end = Math.min(filled, at + (found && bytes[at] == '\r' && bytes[at + 1] == '\n' ? 2 : 1));
    linesInRow++;
    return true;
  }

  /** A first line that is too long is skipped to its end, keeping only its beginning. */
  private boolean overflow(int length) {
    fault = "is longer than " + options.maxRowBytes + " bytes (maxRowBytes)";
    if (linesInRow == 0 && beginning == null) {
      beginning = Arrays.copyOfRange(bytes, start, start + Math.min(length, 1024));
    }
    return linesInRow == 0;
  }

  private static int lineEnd(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && (bytes[at] > '\r' || (bytes[at] != '\n' && bytes[at] != '\r'))) {
      at++;
    }
    return at;
  }

  private boolean fill() throws IOException {
    if (drained) {
      return false;
    }
    if (filled == bytes.length) {
      byte[] target = filled - start > bytes.length / 2 ? new byte[2 * bytes.length] : bytes;
      System.arraycopy(bytes, start, target, 0, filled - start);
      bytes = target;
      offsetOfBytes += start;
      filled -= start;
      lineStart -= start;
      textEnd -= start;
      end -= start;
      start = 0;
    }
    try {
      int count = in.read(bytes, filled, bytes.length - filled);
      drained = count < 0;
      filled += Math.max(count, 0);
      return !drained;
    } catch (IOException e) {
      throw explained(e);
    }
  }

  private IOException explained(IOException e) {
    String place = " after line " + linesBefore;
    if (e instanceof EOFException || e instanceof ZipException) {
      return new UnreadableFileException(
          file, "is cut short or damaged" + place + ". Copy it again.");
    }
    return e instanceof CharacterCodingException
        ? new UnreadableFileException(
            file, "has bytes that its charset lacks" + place + ". Give the right charset.")
        : e;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
