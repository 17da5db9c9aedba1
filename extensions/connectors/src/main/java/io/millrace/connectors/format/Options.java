package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.internal.Numbers;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Times;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** What a {@link Format} has been told. Changed only on a fresh copy, before that is shared. */
final class Options {
  static final char DETECTED = 0;

  char separator = DETECTED;
  boolean header = true;
  boolean guardsFormulas = true;
  boolean gzip;
  int maxRowBytes = 16 << 20;
  Charset charset = UTF_8;
  @Nullable String nullText;
  Numbers numbers = Numbers.STANDARD;
  Times times = Times.STANDARD;

  Options copy() {
    Options copy = new Options();
    copy.separator = separator;
    copy.header = header;
    copy.guardsFormulas = guardsFormulas;
    copy.gzip = gzip;
    copy.maxRowBytes = maxRowBytes;
    copy.charset = charset;
    copy.nullText = nullText;
    copy.numbers = numbers;
    copy.times = times;
    return copy;
  }

  Spelling spelling() {
    return new Spelling(numbers, times);
  }
}
