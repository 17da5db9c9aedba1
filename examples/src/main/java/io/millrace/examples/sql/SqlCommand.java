package io.millrace.examples.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.UsageException;
import io.millrace.sql.DataFrame;
import io.millrace.sql.SqlException;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;
import io.millrace.status.MillraceException;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs one query over files and topics. The engine runs in memory, so files need no broker. */
public final class SqlCommand {
  public static final Example EXAMPLE =
      new Example(
          "sql",
          "--table 'NAME(COLUMN TYPE, ...)=FILE' [--table ...] [OPTION...] 'SELECT ...'",
          """
          Runs a query over files, and prints its rows as CSV. FILE is CSV, JSON Lines, Parquet or
          Avro, a folder or a glob of these, or kafka:TOPIC. With a topic or --follow, it shows a
          live table until it is stopped. Bad rows are listed on standard error, and it exits with 1.
            --follow                        go on reading files as they grow or appear
            --bootstrap HOST:PORT           the topics' broker, with more settings in --config FILE
            --watermark TABLE.COLUMN[=10s]  event time, which SESSION and as-of joins need
            --key TABLE.COLUMN              each row replaces the last with this key
            --zone ID                       the zone of TIMESTAMP_LTZ, instead of UTC
            --skip-bad-rows                 exit with 0 in spite of them
            --without-formula-guard         put no ' before text that a spreadsheet would run
          How files are spelled, where they cannot tell: --format csv|jsonl|parquet|avro|txt,
          --separator C, --without-header, --null-text NA, --charset NAME, --decimal-mark C,
          --day-first, --month-first, --date-pattern 'dd.MM.yy', --epoch-times seconds|milliseconds""",
          (words, unused) ->
              run(
                  words,
                  new FileOutputStream(FileDescriptor.out),
                  new PrintWriter(System.err, true, UTF_8)));

  private static final Set<String> OPTIONS =
      Set.of("--table", "--bootstrap", "--config", "--watermark", "--key", "--zone");
  private static final Set<String> FLAGS =
      Set.of("--follow", "--skip-bad-rows", "--without-formula-guard");

  /** Over files that end, no row need be late. */
  private static final Duration ANY_DISORDER = Duration.ofDays(365_000);

  private static final long LARGE_BYTES = 1 << 20;
  private static final long MAX_STATIC_BYTES = 64 << 20;

  private final Arguments arguments;
  private final List<TableOption> tables;
  private final ZoneId zone;
  private final boolean live;
  private final BadRows badRows;
  private final Topology.Builder topology = Topology.builder();

  private SqlCommand(List<String> words, PrintWriter err) {
    arguments =
        new Arguments(
            words,
            List.of("The query"),
            both(OPTIONS, FileTable.OPTIONS),
            both(FLAGS, FileTable.FLAGS));
    tables = arguments.all("--table").stream().map(TableOption::parse).toList();
    zone =
        arguments
            .optional("--zone", SqlCommand::zone, "a zone such as Europe/Oslo")
            .orElse(ZoneOffset.UTC);
    live =
        arguments.has("--follow") || tables.stream().anyMatch(table -> table.topic().isPresent());
    badRows = new BadRows(err);
  }

  static void run(List<String> words, OutputStream out, PrintWriter err)
      throws IOException, InterruptedException {
    SqlCommand command = new SqlCommand(words, err);
    try {
      DataFrame query = command.plan();
      if (command.live) {
        command.follow(query, out);
      } else {
        command.print(query, out);
      }
    } catch (MillraceException e) {
      throw new MillraceException(FileTable.withFlags(reason(e)), e);
    } catch (OutOfMemoryError e) {
      throw new MillraceException(
          "the query's state does not fit in memory. Give it more, as with JAVA_OPTS=-Xmx16g.");
    }
  }

  private DataFrame plan() {
    SqlSession sql = SqlSession.on(topology, zone);
    for (String option : List.of("--watermark", "--key")) {
      for (String value : arguments.all(option)) {
        if (tables.stream().allMatch(table -> table.columnIn(value).isEmpty())) {
          throw new UsageException(option + " needs TABLE.COLUMN of a --table, not " + value + ".");
        }
      }
    }
    for (TableOption option : tables) {
      SqlTable table = open(option);
      for (String watermark : columns("--watermark", option)) {
        String[] parts = watermark.split("=", 2);
        table =
            table.withWatermark(
                parts[0],
                parts.length == 2 ? delay(parts[1]) : live ? Duration.ZERO : ANY_DISORDER);
      }
      List<String> key = columns("--key", option);
      sql.table(option.name(), key.isEmpty() ? table : table.upsert(key.toArray(String[]::new)));
    }
    return sql.query(arguments.operand(0));
  }

  private SqlTable open(TableOption option) {
    if (option.topic().isEmpty()) {
      FileTable files = FileTable.of(option);
      badRows.locate(option.sourceName(), (split, line) -> files.fileOf(split) + ":" + line);
      return (isLookedUp(files) ? files.load(arguments, zone) : Optional.<SqlTable>empty())
          .orElseGet(() -> files.table(arguments, zone, arguments.has("--follow")));
    }
    String topic = option.topic().get();
    Properties settings = arguments.settings();
    settings.put("application.id", "sql");
    settings.put("bootstrap.servers", arguments.required("--bootstrap"));
    TopicSource.Topic partitions = TopicSource.Topic.find(topic, Config.from(settings));
    badRows.locate(
        option.sourceName(), (split, number) -> topic + "-" + split + " at offset " + (number - 1));
    return SqlTable.json(
        option.schema(),
        rows -> Source.from(option.sourceName(), new TopicSource(partitions, rows)));
  }

  /**
   * A join with a static table keeps no state, where one of two streams keeps every row of both.
   */
  private boolean isLookedUp(FileTable files) {
    return !arguments.has("--follow")
        && files.bytes() <= MAX_STATIC_BYTES
        && columns("--watermark", files.option()).isEmpty()
        && columns("--key", files.option()).isEmpty()
        && tables.stream()
            .anyMatch(
                other ->
                    other.topic().isPresent()
                        || FileTable.of(other).bytes() > Math.max(LARGE_BYTES, files.bytes()));
  }

  private void print(DataFrame query, OutputStream out) throws IOException {
    CsvResult csv =
        new CsvResult(query.schema(), zone, !arguments.has("--without-formula-guard"), out);
    Gathered gathered = new Gathered(query, csv::print);
    try (TestDriver engine = engine()) {
      engine.runToEnd();
      gathered.rows().forEachOrdered(csv::print);
      csv.finish();
      badRows.report(engine.deadLetters());
    }
    badRows.sumUp(arguments.has("--skip-bad-rows"));
  }

  private void follow(DataFrame query, OutputStream out) throws IOException, InterruptedException {
    LiveTable table = new LiveTable(query, zone, out);
    try (TestDriver engine = engine()) {
      while (true) {
        engine.advanceClock(LiveTable.INTERVAL);
        table.draw();
        badRows.report(engine.deadLetters());
        engine.forgetHistory();
        Thread.sleep(LiveTable.INTERVAL.toMillis());
      }
    }
  }

  private TestDriver engine() {
    return TestDriver.of(
        topology.build(),
        TestOptions.defaults().partitions(1).config(config -> config.withWidth(1)));
  }

  private List<String> columns(String option, TableOption table) {
    return arguments.all(option).stream().flatMap(value -> table.columnIn(value).stream()).toList();
  }

  /** The innermost of the library's messages: the outer ones speak of tasks and operators. */
  private static String reason(Throwable failure) {
    String reason = String.valueOf(failure.getMessage());
    for (Throwable cause = failure;
        cause != null && !(failure instanceof SqlException);
        cause = cause.getCause()) {
      if (cause instanceof MillraceException || cause instanceof IOException) {
        reason = String.valueOf(cause.getMessage());
      }
    }
    // This run is in memory, so no command or setting could take it further.
    return reason
        .replaceFirst("^source '[^']*' failed: ", "")
        .replaceFirst(
            " (Remove the cause if you can|To dead-letter all such|To go on without).*", "");
  }

  private static Duration delay(String text) {
    try {
      return Duration.parse(text.endsWith("d") ? "P" + text : "PT" + text);
    } catch (DateTimeException e) {
      throw new UsageException(
          "--watermark needs a delay such as 10s, 5m, 1h or 2d, not " + text + ".");
    }
  }

  private static ZoneId zone(String id) {
    try {
      return ZoneId.of(id);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static Set<String> both(Set<String> some, Set<String> more) {
    return Stream.concat(some.stream(), more.stream()).collect(Collectors.toSet());
  }
}
