package io.millrace.examples.wordcount;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Splits text on Unicode whitespace. */
final class Words {
  /** A word is a record's key, and in UTF-8 this many characters stay below Kafka's 1 MiB. */
  static final int MAX_WORD_CHARS = 250_000;

  private static final int PIECE_CHARS = 32 * 1024;
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  private static final char NEXT_LINE = '\u0085';

  private Words() {}

  static List<String> split(String text) {
    var words = new ArrayList<String>();
    int start = 0;
    for (int end = 0; end <= text.length(); end++) {
      if (end == text.length() || isSpace(text.charAt(end))) {
        if (end > start) {
          words.add(text.substring(start, end));
        }
        start = end + 1;
      }
    }
    return words;
  }

  /**
   * Hands over a UTF-8 file in pieces that end between words, and returns how many words it has.
   * Lines would not do as records: they can be of any length.
   */
  static long readPieces(Path file, Consumer<String> pieces) throws IOException {
    try (BufferedReader in = Files.newBufferedReader(file)) {
      in.mark(1);
      if (in.read() != BYTE_ORDER_MARK) {
        in.reset();
      }
      var piece = new StringBuilder();
      char[] buffer = new char[PIECE_CHARS];
      long words = 0;
      int wordChars = 0;
      for (int length; (length = in.read(buffer)) >= 0; ) {
        for (int i = 0; i < length; i++) {
          wordChars = isSpace(buffer[i]) ? 0 : wordChars + 1;
          if (wordChars == 1) {
            words++;
          } else if (wordChars > MAX_WORD_CHARS) {
            throw new IOException(
                String.format(
                    Locale.ROOT,
                    "word %,d of %s is over the limit of %,d characters.",
                    words,
                    file,
                    MAX_WORD_CHARS));
          }
        }
        int whole = piece.append(buffer, 0, length).length() - wordChars;
        if (whole > 0) {
          pieces.accept(piece.substring(0, whole));
          piece.delete(0, whole);
        }
      }
      pieces.accept(piece.toString());
      return words;
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8 text. Convert it first, as with iconv.", e);
    }
  }

  private static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == NEXT_LINE;
  }
}
