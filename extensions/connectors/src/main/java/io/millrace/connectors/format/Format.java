package io.millrace.connectors.format;

import static java.util.Objects.requireNonNull;

import io.millrace.connectors.internal.Numbers;
import io.millrace.connectors.internal.Times;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file format, the Java type of its rows, and how its text is spelled. Immutable: each option
 * returns a new format.
 *
 * <pre>{@code
 * Format.csv(Flight.class).dayFirst().decimalMark(',')
 * Format.parquet(RowMapping.of(columns))
 * }</pre>
 *
 * <p>Reading needs no option for a byte-order mark, gzip, line ends, blank rows, a title above the
 * header, the separator, or the order and case of names. What has two meanings is a bad row whose
 * reason names the option that settles it.
 */
public final class Format<T> {
  private enum Syntax {
    TEXT("txt"),
    CSV("csv"),
    JSON_LINES("jsonl"),
    AVRO("avro"),
    PARQUET("parquet");

    final String extension;

    Syntax(String extension) {
      this.extension = extension;
    }
  }

  private static final Set<Syntax> TEXTUAL = EnumSet.range(Syntax.TEXT, Syntax.JSON_LINES);

  private final Syntax syntax;
  private final RowMapping<T> mapping;
  private final Options options;

  private Format(Syntax syntax, RowMapping<T> mapping, Options options) {
    this.syntax = syntax;
    this.mapping = mapping;
    this.options = options;
  }

  /** Each line as a string, blank ones too. */
  public static Format<String> text() {
    return text(RowMapping.of("value", String.class).withCodec(Codec.string()));
  }

  /** Each line as a row's first column, a string. Any others come from folders' names. */
  public static <T> Format<T> text(RowMapping<T> mapping) {
    if (mapping.columns().get(0).type().kind() != Kind.STRING) {
      throw new IllegalArgumentException(
          "A line of a text file goes into the first column, a STRING");
    }
    return new Format<>(Syntax.TEXT, mapping, new Options());
  }

  /** CSV with a header. Needs {@code de.siegmar:fastcsv}. */
  public static <T extends Record> Format<T> csv(Class<T> type) {
    return csv(RowMapping.of(type));
  }

  public static <T> Format<T> csv(RowMapping<T> mapping) {
    need("CSV", "de.siegmar.fastcsv.reader.FieldMismatchStrategy", "de.siegmar:fastcsv:4.4.0");
    for (ColumnSpec column : mapping.columns()) {
      if (!column.type().children().isEmpty()) {
        throw new IllegalArgumentException(
            "CSV cannot hold the %s in column '%s'. Flatten it, or use another format."
                .formatted(column.type().kind(), column.name()));
      }
    }
    return new Format<>(Syntax.CSV, mapping, new Options());
  }

  /** One JSON object a line. Unknown fields are ignored. */
  public static <T extends Record> Format<T> jsonLines(Class<T> type) {
    return jsonLines(RowMapping.of(type));
  }

  public static <T> Format<T> jsonLines(RowMapping<T> mapping) {
    return new Format<>(Syntax.JSON_LINES, mapping, new Options());
  }

  /** Avro container files. Needs {@code org.apache.avro:avro}. */
  public static <T extends Record> Format<T> avro(Class<T> type) {
    return avro(RowMapping.of(type));
  }

  public static <T> Format<T> avro(RowMapping<T> mapping) {
    need("Avro", "org.apache.avro.Schema", "org.apache.avro:avro:1.12.2");
    return new Format<>(Syntax.AVRO, mapping, new Options());
  }

  /** Parquet. Needs {@code org.apache.parquet:parquet-column}, and nothing of Hadoop. */
  public static <T extends Record> Format<T> parquet(Class<T> type) {
    return parquet(RowMapping.of(type));
  }

  public static <T> Format<T> parquet(RowMapping<T> mapping) {
    need(
        "Parquet",
        "org.apache.parquet.column.ColumnWriter",
        "org.apache.parquet:parquet-column:1.18.2");
    return new Format<>(Syntax.PARQUET, mapping, new Options());
  }

  /** Writes this separator, and reads only this one in place of comma, semicolon, tab or bar. */
  public Format<T> separator(char separator) {
    if (separator == '"'
        || separator == '\n'
        || separator == '\r'
        || separator == Options.DETECTED) {
      throw new IllegalArgumentException("A separator cannot be a quote, a line end or NUL");
    }
    return with("separator", Set.of(Syntax.CSV), copy -> copy.separator = separator);
  }

  /** CSV whose fields are the columns in order, separated by commas unless told otherwise. */
  public Format<T> withoutHeader() {
    return with("withoutHeader", Set.of(Syntax.CSV), copy -> copy.header = false);
  }

  /**
   * Writes null as this text, such as {@code NA}, and reads it as null unless it is quoted. In JSON
   * it is only read, where the column is not a string.
   */
  public Format<T> nullText(String text) {
    if (text.chars().anyMatch(c -> "\"\r\n,;\t|".indexOf(c) >= 0)) {
      throw new IllegalArgumentException("The nullText cannot hold a quote, separator or line end");
    }
    return with(
        "nullText",
        Set.of(Syntax.CSV, Syntax.JSON_LINES),
        copy -> copy.nullText = text.isEmpty() ? null : text);
  }

  /**
   * Writes and reads text as it is, for CSV that no spreadsheet will open. Otherwise text that
   * would be taken for a formula has an apostrophe in front while it is in the file.
   */
  public Format<T> withoutFormulaGuard() {
    return with("withoutFormulaGuard", Set.of(Syntax.CSV), copy -> copy.guardsFormulas = false);
  }

  /** Writes gzip. Reading recognizes it by itself. */
  public Format<T> gzip() {
    return with("gzip", TEXTUAL, copy -> copy.gzip = true);
  }

  /** Reads files that have no byte-order mark in this charset. Output is always UTF-8. */
  public Format<T> charset(Charset charset) {
    return with("charset", TEXTUAL, copy -> copy.charset = requireNonNull(charset));
  }

  /**
   * The longest row that is read, 16 MiB unless told. A longer one is bad, or in Avro and Parquet
   * its file is.
   */
  public Format<T> maxRowBytes(int bytes) {
    if (bytes < 1 || bytes > 1 << 29) {
      throw new IllegalArgumentException("maxRowBytes must be from 1 to 512 MiB, not " + bytes);
    }
    return with(copy -> copy.maxRowBytes = bytes);
  }

  /** The decimal mark of numbers in text, '.' or ','. The other may group thousands. */
  public Format<T> decimalMark(char mark) {
    if (mark != '.' && mark != ',') {
      throw new IllegalArgumentException("The decimal mark is '.' or ',', not '" + mark + "'");
    }
    return with(copy -> copy.numbers = new Numbers(mark, false));
  }

  /** Reads 01/02/2024 as 1 February. */
  public Format<T> dayFirst() {
    return timed(now -> new Times(true, now.pattern(), now.zone(), now.epochUnit()));
  }

  /** Reads 01/02/2024 as 2 January. */
  public Format<T> monthFirst() {
    return timed(now -> new Times(false, now.pattern(), now.zone(), now.epochUnit()));
  }

  /** Also reads dates, with or without a time, in this {@link DateTimeFormatter} pattern. */
  public Format<T> datePattern(String pattern) {
    DateTimeFormatter formatter =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(pattern)
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);
    return timed(now -> new Times(now.dayFirst(), formatter, now.zone(), now.epochUnit()));
  }

  /** The zone of times that are read without an offset, UTC unless told. */
  public Format<T> zone(ZoneId zone) {
    return timed(
        now -> new Times(now.dayFirst(), now.pattern(), requireNonNull(zone), now.epochUnit()));
  }

  /**
   * Reads a whole number in a time column as a count of this unit since 1970. Without it, only a
   * JSON number is a time, by the rule of {@link io.millrace.state.EpochTime}.
   */
  public Format<T> epochTimes(TimeUnit unit) {
    return timed(now -> new Times(now.dayFirst(), now.pattern(), now.zone(), requireNonNull(unit)));
  }

  public RowMapping<T> mapping() {
    return mapping;
  }

  /**
   * Checks that a row could be written.
   *
   * @throws BadRowException if not
   */
  public void check(@Nullable Object[] row) {
    if (syntax == Syntax.TEXT) {
      TextOutput.line(row[0]);
    } else if (syntax == Syntax.CSV) {
      CsvOutput.check(row, mapping.columns(), options);
    }
    Values.checked(row, mapping.columns(), !TEXTUAL.contains(syntax));
  }

  /**
   * What the text that a folder's name gives, such as the 7 of {@code site=7}, is in a column.
   *
   * @throws BadRowException if it does not fit
   */
  public @Nullable Object folderValue(String text, ColumnSpec column) {
    return Folders.value(text, column, options.spelling());
  }

  /** How the names of written files end, such as {@code csv.gz}. */
  public String extension() {
    return syntax.extension + (options.gzip ? ".gz" : "");
  }

  public RowReader<T> open(Path file) throws IOException {
    return open(file, RowReader.Position.START, true);
  }

  /**
   * Reads a file from where an earlier reader was. A folder above it such as {@code site=7} gives
   * that column to the rows that lack it.
   *
   * @param complete false if the file may still grow, so that a last row without its line end is
   *     left for later
   */
  public RowReader<T> open(Path file, RowReader.Position from, boolean complete)
      throws IOException {
    Folders<T> folders = new Folders<>(file, mapping, options.spelling());
    RowMapping<T> inFile = folders.mapping();
    if (syntax == Syntax.AVRO) {
      return new AvroInput<>(file, inFile, options).startAt(from);
    } else if (syntax == Syntax.PARQUET) {
      return new ParquetInput<>(file, inFile, options).startAt(from);
    }
    Lines lines = new Lines(file, options, complete);
    try {
      RowReader<T> reader =
          switch (syntax) {
            case CSV -> new CsvInput<>(lines, inFile, folders::name, options);
            case JSON_LINES -> new JsonInput<>(lines, inFile, options);
            default -> new TextInput<>(lines, inFile);
          };
      lines.skipTo(from);
      return reader;
    } catch (IOException | RuntimeException e) {
      lines.close();
      throw e;
    }
  }

  public RowWriter<T> writer(OutputStream stream) throws IOException {
    OutputStream out = options.gzip ? new GZIPOutputStream(stream, 1 << 16) : stream;
    return switch (syntax) {
      case TEXT -> new TextOutput<>(out, mapping);
      case CSV -> new CsvOutput<>(out, mapping, options);
      case JSON_LINES -> new JsonOutput<>(out, mapping);
      case AVRO -> new AvroOutput<>(out, mapping);
      case PARQUET -> new ParquetOutput<>(out, mapping);
    };
  }

  @Override
  public String toString() {
    return extension();
  }

  private Format<T> timed(UnaryOperator<Times> change) {
    return with(copy -> copy.times = change.apply(copy.times));
  }

  private Format<T> with(String option, Set<Syntax> fitting, Consumer<Options> change) {
    if (!fitting.contains(syntax)) {
      throw new IllegalArgumentException(
          option + " is not an option of " + syntax.extension + " files");
    }
    return with(change);
  }

  private Format<T> with(Consumer<Options> change) {
    Options copy = options.copy();
    change.accept(copy);
    return new Format<>(syntax, mapping, copy);
  }

  private static void need(String format, String className, String artifact) {
    try {
      Class.forName(className, false, Format.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new MillraceException(
          format
              + " needs a library that is not on the class path. Add the dependency "
              + artifact);
    }
  }
}
