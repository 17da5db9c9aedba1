package io.millrace.examples.sql;

import io.millrace.connect.Source;
import io.millrace.connect.Split;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.RowReader;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.RowMapping;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.UsageException;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlTable;
import io.millrace.status.MillraceException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table over a file, a folder or a glob, in the format of its files' extension.
 *
 * @param root the file, or the folder in which the glob is matched
 */
record FileTable(TableOption option, Path root, String glob) {
  static final Set<String> OPTIONS =
      Set.of(
          "--format",
          "--separator",
          "--null-text",
          "--charset",
          "--decimal-mark",
          "--date-pattern",
          "--epoch-times");
  static final Set<String> FLAGS = Set.of("--without-header", "--day-first", "--month-first");

  private static final Pattern EXTENSION =
      Pattern.compile("(?i)\\.(csv|tsv|jsonl|ndjson|json|parquet|avro|txt)(\\.gz)?$");
  private static final Pattern JAVA_OPTION =
      Pattern.compile(
          "\\b(dayFirst|monthFirst|decimalMark|datePattern|epochTimes|nullText|withoutHeader)\\b|(?<=give its |the right )charset");

  static FileTable of(TableOption option) {
    String place =
        option
            .place()
            .replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home")));
    Matcher glob = Pattern.compile("((?:[^*?]*/)?)([^/]*[*?].*)").matcher(place);
    boolean globbed = !Files.exists(Path.of(place)) && glob.matches();
    Path root = Path.of(globbed ? glob.group(1).isEmpty() ? "." : glob.group(1) : place);
    if (!Files.exists(root)) {
      throw new MillraceException("there is no file " + root + ".");
    }
    if (!Files.isRegularFile(root) && !Files.isDirectory(root)) {
      throw new MillraceException(root + " is a pipe or a device. Save what it holds to a file.");
    }
    return new FileTable(option, root, globbed ? glob.group(2) : "*");
  }

  /** A reader's message, with the options of {@link Format} named as they are typed here. */
  static String withFlags(String message) {
    return JAVA_OPTION
        .matcher(message)
        .replaceAll(
            name -> "--" + name.group().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT));
  }

  /** The file that the engine knows as this split. */
  Path fileOf(String split) {
    return Files.isDirectory(root) ? root.resolve(split) : root;
  }

  SqlTable table(Arguments arguments, ZoneId zone, boolean follows) {
    String extension = arguments.optional("--format").orElseGet(this::extension);
    if (option.needsJson()) {
      if (!extension.contains("json")) {
        throw new MillraceException(
            "PATH and MAP need JSON Lines, and " + root + " is " + extension + ".");
      }
      Format<String> spelling = spelled(Format.text(), arguments).zone(zone);
      return SqlTable.json(
          option.schema(),
          rows -> source(new JsonByLine(option.schema(), rows, spelling).format(), follows));
    }
    RowMapping<Object[]> all = RowMapping.of(columns(option.schema()));
    return SqlTable.of(
        option.schema(),
        isUsed ->
            source(spelled(format(extension, all.only(isUsed)), arguments).zone(zone), follows));
  }

  /** The size of a file. A folder is taken to be large. */
  long bytes() {
    return Files.isDirectory(root) ? Long.MAX_VALUE : root.toFile().length();
  }

  /** The rows of one file as a static table, unless any is bad: reporting that is the engine's. */
  Optional<SqlTable> load(Arguments arguments, ZoneId zone) {
    if (option.needsJson()) {
      return Optional.empty();
    }
    String extension = arguments.optional("--format").orElseGet(this::extension);
    Format<Object[]> format =
        spelled(format(extension, RowMapping.of(columns(option.schema()))), arguments).zone(zone);
    try (RowReader<Object[]> reader = format.open(root)) {
      List<Object[]> rows = new ArrayList<>();
      while (reader.next()) {
        rows.add(reader.value());
      }
      return Optional.of(SqlTable.of(option.schema(), rows));
    } catch (IOException | BadRowException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private <T> Source<String, T> source(Format<T> format, boolean follows) {
    FileSource<T> files = FileSource.of(root, format).glob(glob);
    return Source.from(
        option.sourceName(), follows ? files.watch(Duration.ZERO, Duration.ofSeconds(30)) : files);
  }

  private String extension() {
    List<String> names =
        Files.isDirectory(root)
            ? FileSource.of(root, Format.text()).glob(glob).splits().stream()
                .map(Split::id)
                .toList()
            : List.of(root.toString());
    Set<String> found = new TreeSet<>();
    for (String name : names.isEmpty() ? List.of(glob) : names) {
      Matcher extension = EXTENSION.matcher(name);
      found.add(extension.find() ? extension.group(1).toLowerCase(Locale.ROOT) : "");
    }
    if (found.size() > 1) {
      throw new MillraceException(
          root
              + " holds files of several formats. Pick one, as in '"
              + root.resolve("*.csv")
              + "'.");
    }
    // Exports often have no extension, or one of their own. A wrong guess fails at the header.
    String only = found.iterator().next();
    return only.isEmpty() || (only.equals("txt") && option.schema().columns().size() > 1)
        ? "csv"
        : only;
  }

  private static Format<Object[]> format(String extension, RowMapping<Object[]> rows) {
    try {
      return switch (extension) {
        case "csv", "tsv" -> Format.csv(rows);
        case "jsonl", "ndjson", "json" -> Format.jsonLines(rows);
        case "parquet" -> Format.parquet(rows);
        case "avro" -> Format.avro(rows);
        case "txt" -> Format.text(rows);
        default ->
            throw new UsageException(
                "--format needs csv, jsonl, parquet, avro or txt, not " + extension + ".");
      };
    } catch (IllegalArgumentException e) {
      throw new MillraceException(String.valueOf(e.getMessage()));
    }
  }

  /** Each option applies to the files that it suits. */
  private static <T> Format<T> spelled(Format<T> plain, Arguments arguments) {
    Format<T> format = plain;
    if (plain.extension().equals("csv")) {
      format = arguments.has("--without-header") ? format.withoutHeader() : format;
      format =
          with(
              format,
              arguments,
              "--null-text",
              "text without quotes or separators",
              Format::nullText);
      format =
          with(
              format,
              arguments,
              "--separator",
              "one character",
              (f, text) -> f.separator(character(text)));
    }
    if (!Set.of("avro", "parquet").contains(plain.extension())) {
      format =
          with(
              format,
              arguments,
              "--charset",
              "a name such as windows-1252",
              (f, name) -> f.charset(Charset.forName(name)));
    }
    if (arguments.has("--day-first") && arguments.has("--month-first")) {
      throw new UsageException("Give only one of --day-first and --month-first.");
    }
    format = arguments.has("--day-first") ? format.dayFirst() : format;
    format = arguments.has("--month-first") ? format.monthFirst() : format;
    format =
        with(
            format,
            arguments,
            "--decimal-mark",
            "'.' or ','",
            (f, text) -> f.decimalMark(character(text)));
    format =
        with(
            format,
            arguments,
            "--date-pattern",
            "a pattern such as 'dd.MM.yy HH:mm'",
            Format::datePattern);
    return with(
        format,
        arguments,
        "--epoch-times",
        "seconds, milliseconds or microseconds",
        (f, unit) -> f.epochTimes(TimeUnit.valueOf(unit.toUpperCase(Locale.ROOT))));
  }

  private static <T> Format<T> with(
      Format<T> format,
      Arguments arguments,
      String option,
      String expected,
      BiFunction<Format<T>, String, Format<T>> change) {
    return arguments
        .optional(option, value -> change.apply(format, value), expected)
        .orElse(format);
  }

  private static char character(String text) {
    String plain = text.replace("\\t", "\t");
    if (plain.length() != 1) {
      throw new IllegalArgumentException();
    }
    return plain.charAt(0);
  }

  static List<ColumnSpec> columns(Schema schema) {
    return schema.columns().stream()
        .map(
            column ->
                column.nullable()
                    ? ColumnSpec.nullable(column.name(), typeOf(column.type()))
                    : ColumnSpec.required(column.name(), typeOf(column.type())))
        .toList();
  }

  private static ColumnType typeOf(String sqlType) {
    String[] parts = sqlType.split("[(<]", 2);
    String inner = parts.length == 1 ? "" : parts[1].substring(0, parts[1].length() - 1);
    return switch (parts[0]) {
      case "BOOLEAN" -> ColumnType.BOOLEAN;
      case "TINYINT", "SMALLINT", "INT" -> ColumnType.INT;
      case "BIGINT" -> ColumnType.LONG;
      case "REAL" -> ColumnType.FLOAT;
      case "DOUBLE" -> ColumnType.DOUBLE;
      case "DECIMAL" ->
          ColumnType.decimal(
              Integer.parseInt(inner.replaceAll(",.*", "")),
              Integer.parseInt(inner.replaceAll(".* ", "")));
      case "DATE" -> ColumnType.DATE;
      case "TIME" -> ColumnType.TIME;
      case "TIMESTAMP" -> ColumnType.DATE_TIME;
      case "TIMESTAMP_LTZ" -> ColumnType.INSTANT;
      case "VARBINARY" -> ColumnType.BYTES;
      case "ARRAY" -> ColumnType.list(typeOf(inner));
      case "ROW" -> ColumnType.struct(columns(Schema.parse(inner)));
      default -> ColumnType.STRING;
    };
  }
}
