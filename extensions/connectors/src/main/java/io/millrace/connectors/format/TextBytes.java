package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/**
 * Opens a text file as UTF-8 without a byte-order mark, whether it is in gzip or another charset.
 */
final class TextBytes {
  private static final int BUFFER_BYTES = 1 << 16;

  private TextBytes() {}

  static InputStream open(Path file, Charset charset) throws IOException {
    InputStream in = new BufferedInputStream(Files.newInputStream(file));
    try {
      if (starts(in, 0x1f, 0x8b)) {
        in = new BufferedInputStream(new GZIPInputStream(in, BUFFER_BYTES));
      }
      if (starts(in, 'P', 'A', 'R', '1', 0x15)
          || starts(in, 'O', 'b', 'j', 1)
          || starts(in, 'P', 'K', 3, 4)) {
        throw new UnreadableFileException(
            file,
            "is not text but Parquet, Avro, a workbook or a zip file. Use its format, or save it as text.");
      } else if (starts(in, 0xef, 0xbb, 0xbf)) {
        in.skipNBytes(3);
        return in;
      }
      Charset actual =
          starts(in, 0xff, 0xfe) || starts(in, 0xfe, 0xff) ? StandardCharsets.UTF_16 : charset;
      return actual.equals(UTF_8)
          ? in
          : new Recoded(new InputStreamReader(in, actual.newDecoder()));
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private static boolean starts(InputStream in, int... magic) throws IOException {
    in.mark(magic.length);
    boolean same = true;
    for (int i = 0; same && i < magic.length; i++) {
      same = in.read() == magic[i];
    }
    in.reset();
    return same;
  }

  private static final class Recoded extends BulkInput {
    private final Reader reader;
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_BYTES);
    private final ByteBuffer bytes = ByteBuffer.allocate(3 * BUFFER_BYTES).flip();

    Recoded(Reader reader) {
      this.reader = reader;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      while (!bytes.hasRemaining()) {
        if (reader.read(chars) < 0) {
          return -1;
        }
        CoderResult result = encoder.encode(chars.flip(), bytes.clear(), false);
        if (result.isError()) {
          result.throwException();
        }
        chars.compact();
        bytes.flip();
      }
      int count = Math.min(length, bytes.remaining());
      bytes.get(target, offset, count);
      return count;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
