package io.millrace.examples.flights;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.Maintenance;
import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSink;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import io.millrace.status.MillraceException;
import io.millrace.status.Printable;
import io.millrace.status.Status;
import io.millrace.testkit.EmbeddedKafka;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Copies the flights that were over 15 minutes late from one folder to another, and exits. */
public final class FlightsEtl {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "flights-etl",
          "--from DIR --to DIR --format csv|jsonl|parquet [--bootstrap HOST:PORT]",
          """
          Reads the .csv and .jsonl files in a folder, with the fields date, delay, distance, origin
          and destination, and writes the flights with a delay over 15 to a new or empty folder.
          Uses a broker of its own, unless one is given. For files that need it:
          --dates dayFirst|monthFirst|PATTERN, --decimal-mark .|, and --charset NAME.""",
          FlightsEtl::run);

  private static final int MAX_SHOWN = 100;
  private static final String SPELLINGS =
      "Other spellings are declared with --dates, --decimal-mark and --charset; see --help.";

  /** A flight as it is read, with its date in any spelling. */
  public record Flight(
      LocalDateTime date, long delay, long distance, String origin, String destination) {}

  /** A flight as it is written, with its date as the public data set spells it. */
  public record Delayed(
      @Nullable String date, long delay, long distance, String origin, String destination) {
    private static final DateTimeFormatter MINUTES =
        DateTimeFormatter.ofPattern("uuuu/MM/dd HH:mm");
    private static final DateTimeFormatter EXACT =
        new DateTimeFormatterBuilder()
            .appendPattern("uuuu/MM/dd ")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter();

    static Delayed of(Flight flight) {
      LocalDateTime date = flight.date();
      String text =
          date == null
              ? null
              : (date.equals(date.truncatedTo(ChronoUnit.MINUTES)) ? MINUTES : EXACT).format(date);
      return new Delayed(
          text, flight.delay(), flight.distance(), flight.origin(), flight.destination());
    }
  }

  private FlightsEtl() {}

  /** The whole job. */
  public static Topology topology(FileSource<Flight> from, FileSink<Delayed> to) {
    var topology = Topology.builder();
    topology.stream(Source.from("flights", from))
        .filter((key, flight) -> flight.delay() > 15)
        .mapValues(Delayed::of)
        .to(Sink.into("delayed", to));
    return topology.build();
  }

  private static void run(List<String> words, PrintWriter out)
      throws IOException, InterruptedException {
    var arguments =
        new Arguments(
            words,
            List.of(),
            Set.of(
                "--from",
                "--to",
                "--format",
                "--bootstrap",
                "--dates",
                "--decimal-mark",
                "--charset"));
    Path from = Path.of(arguments.required("--from"));
    Path to = Path.of(arguments.required("--to"));
    Format<Delayed> format =
        switch (arguments.required("--format")) {
          case "csv" -> Format.csv(Delayed.class);
          case "jsonl" -> Format.jsonLines(Delayed.class);
          case "parquet" -> Format.parquet(Delayed.class);
          default -> throw new UsageException("--format needs csv, jsonl or parquet.");
        };
    FileSource<Flight> source =
        FileSource.of(from, spelled(Format.csv(Flight.class), arguments))
            .glob("*.[cCtT][sS][vV]{,.gz}")
            .orGlob(
                "*.{jsonl,JSONL,ndjson}{,.gz}", spelled(Format.jsonLines(Flight.class), arguments));
    checkFolders(from, to);
    if (isEmpty(from)) {
      out.println("0 rows read: " + from + " is empty");
      return;
    }
    try {
      source.splits();
    } catch (ConnectorException e) {
      throw new IOException(
          String.valueOf(e.getMessage()).replaceFirst(" Check the glob.*", "")
              + " This example reads .csv and .jsonl files.",
          e);
    }

    Optional<String> given = arguments.optional("--bootstrap");
    try (var scratch = new Scratch();
        EmbeddedKafka own = given.isPresent() ? null : EmbeddedKafka.start()) {
      String bootstrap = own != null ? own.bootstrapServers() : given.orElseThrow();
      // Each run is a new application, or a second one would find all its files read.
      String id = "flights-etl-" + UUID.randomUUID().toString().substring(0, 8);
      Config config = Config.of(id, bootstrap).withStateDir(scratch.resolve("state")).withWidth(1);
      Status status;
      try (var app = Millrace.start(topology(source, FileSink.to(to, format)), config)) {
        app.awaitTermination();
        status = app.status();
      } catch (MillraceException e) {
        throw new IOException(
            e.getMessage() + "\n" + SPELLINGS + " Empty " + to + " before the next run.", e);
      }
      // Only its own: another application may have files waiting there.
      Utils.delete(to.resolve("_millrace").resolve(id + "-delayed").toFile());
      var unused = to.resolve("_millrace").toFile().delete();
      long bad = status.deadLetters().values().stream().mapToLong(Long::longValue).sum();
      out.printf(
          "%d rows read, %d written, %d bad%n", status.recordsIn(), status.recordsOut(), bad);
      if (bad > 0) {
        showBadRows(bootstrap, id, from, out);
        out.print(bad > MAX_SHOWN ? "... and " + (bad - MAX_SHOWN) + " more\n" : "");
        out.println(SPELLINGS);
      }
      if (own == null && bad > MAX_SHOWN) {
        out.println("All bad rows are in the topic " + id + "-dead-letters.");
      } else if (own == null) {
        Maintenance.reset(config);
      }
      if (bad > 0 && bad >= status.recordsIn()) {
        throw new IOException("no row could be read.");
      }
    }
  }

  private static Format<Flight> spelled(Format<Flight> standard, Arguments arguments) {
    Format<Flight> dated =
        arguments
            .optional(
                "--dates",
                dates ->
                    switch (dates) {
                      case "dayFirst" -> standard.dayFirst();
                      case "monthFirst" -> standard.monthFirst();
                      default -> standard.datePattern(dates);
                    },
                "dayFirst, monthFirst or a pattern such as 'dd/MM/yy HH:mm'")
            .orElse(standard);
    Format<Flight> numbered =
        arguments
            .optional("--decimal-mark", mark -> dated.decimalMark(mark.charAt(0)), ". or ,")
            .orElse(dated);
    return arguments
        .optional(
            "--charset",
            name -> numbered.charset(Charset.forName(name)),
            "a name such as windows-1252")
        .orElse(numbered);
  }

  private static void checkFolders(Path from, Path to) throws IOException {
    if (!Files.exists(from)) {
      throw new UsageException("There is no folder " + from + ".");
    } else if (to.toFile().getCanonicalFile().toPath().startsWith(from.toRealPath())) {
      throw new UsageException(
          "--to must be outside --from, or the output would be read as input.");
    } else if (Files.exists(to) && !Files.isDirectory(to)) {
      throw new UsageException(to + " is a file, not a folder.");
    } else if (!isEmpty(Files.createDirectories(to))) {
      throw new UsageException(
          to
              + " is not empty, and a second run would double its rows. Empty it, or name another folder.");
    }
  }

  private static boolean isEmpty(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return false;
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.allMatch(entry -> entry.getFileName().toString().matches("[._].*"));
    }
  }

  private static void showBadRows(String bootstrap, String id, Path from, PrintWriter out) {
    try (var reader = Clients.reader(bootstrap, List.of(id + "-dead-letters"))) {
      var ends = reader.endOffsets(reader.assignment());
      for (int shown = 0; shown < MAX_SHOWN && !Clients.hasReached(reader, ends); ) {
        for (var letter : reader.poll(Duration.ofMillis(100))) {
          if (shown++ < MAX_SHOWN) {
            String file =
                from + (Files.isDirectory(from) ? File.separator + header(letter, "split") : "");
            out.printf("%s:%s: %s%n", file, header(letter, "position"), header(letter, "detail"));
          }
        }
      }
    }
  }

  /** A file's name must not control the terminal. */
  private static String header(ConsumerRecord<?, ?> letter, String name) {
    return Printable.of(new String(letter.headers().lastHeader("millrace." + name).value(), UTF_8));
  }
}
