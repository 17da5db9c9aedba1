package io.millrace.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSink;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.jdbc.Database;
import io.millrace.connectors.jdbc.JdbcSink;
import io.millrace.connectors.jdbc.Postgres;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From DuckDB's Parquet to Parquet and PostgreSQL, in a JVM that is killed again and again. */
class AcrossProcessesTest {
  private static final int ROWS_PER_FILE = 4_000;
  private static final int FILES_PER_LIFE = 4;
  private static final int KILLS = 3;

  record Sale(long id, String region, long cents) {}

  @TempDir Path folder;
  private Process child;

  /** The application. It ends with its parent. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Database database = Database.at(args[2], "test", Postgres.PASSWORD);
    Format<Sale> parquet = Format.parquet(Sale.class);
    var topology = Topology.builder();
    var sales =
        topology.stream(
            Source.from(
                "in",
                FileSource.of(folder.resolve("in"), parquet).watch(Duration.ZERO, Duration.ZERO)));
    sales.to(
        Sink.into(
            "files",
            FileSink.to(folder.resolve("out"), parquet)
                .partitionBy("region")
                .rollAfter(Duration.ofMillis(100))));
    sales.to(Sink.into("rows", JdbcSink.insert(database, "sales", parquet.mapping())));
    sales
        .keyBy(Sale::region, Codec.string())
        .count("counts")
        .to(
            Sink.into(
                "totals",
                JdbcSink.upsert(
                    database,
                    "counts",
                    RowMapping.of("region", String.class),
                    RowMapping.of("n", Long.class))));
    // Commits this close together put the kills in the middle of files.
    Config config =
        Config.of("sales", args[1])
            .withStateDir(folder.resolve("state"))
            .withWidth(2)
            .withMaxCommitInterval(Duration.ofMillis(20));
    Millrace.start(topology.build(), config);
    System.in.readAllBytes();
    System.exit(0);
  }

  @Test
  void everyRowArrivesOnceAfterRepeatedKills() throws Exception {
    try (var postgres = Postgres.start();
        var kafka = EmbeddedKafka.start();
        Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      postgres.sql(
          "CREATE TABLE sales (id bigint, region text, cents bigint); CREATE TABLE counts (region text PRIMARY KEY, n bigint)");
      Files.createDirectories(folder.resolve("in"));
      Files.createDirectories(folder.resolve("out"));
      Callable<Long> stored =
          () -> Long.parseLong(postgres.sql("SELECT count(*) FROM sales").get(0));
      // While files are being written, as they are being published, and as the database takes rows.
      List<Callable<Long>> signs =
          List.of(
              () -> (long) Set.copyOf(files(".tmp")).hashCode(),
              () -> (long) files(".parquet").size(),
              stored);
      try {
        for (int life = 0; life < KILLS; life++) {
          for (int file = life * FILES_PER_LIFE; file < (life + 1) * FILES_PER_LIFE; file++) {
            Postgres.sql(
                duck,
                "COPY (SELECT range id, 'r/' || range %% 5 region, range * 7 cents FROM range(%d, %d)) TO '%s'"
                    .formatted(
                        file * ROWS_PER_FILE,
                        (file + 1) * ROWS_PER_FILE,
                        folder.resolve("in/" + file + ".parquet")));
          }
          Callable<Long> sign = signs.get(life);
          long before = sign.call();
          start(kafka, postgres);
          await(() -> sign.call() != before);
          child.destroyForcibly().waitFor();
        }
        long all = (long) KILLS * FILES_PER_LIFE * ROWS_PER_FILE;
        String output = "'" + folder.resolve("out") + "/**/*.parquet'";
        start(kafka, postgres);
        await(
            () ->
                stored.call() >= all
                    && postgres.sql("SELECT sum(n) >= " + all + " FROM counts").contains("t"));
        await(
            () ->
                Postgres.sql(duck, "SELECT count(*) >= " + all + " FROM " + output).contains("true")
                    && files(".tmp").isEmpty());

        String rows = "SELECT id, region, cents FROM %s ORDER BY id";
        String input = "'" + folder.resolve("in") + "/*.parquet'";
        List<String> expected = Postgres.sql(duck, rows.formatted(input));
        assertThat(expected).hasSize((int) all);
        assertThat(Postgres.sql(duck, rows.formatted(output))).isEqualTo(expected);
        assertThat(postgres.sql(rows.formatted("sales"))).isEqualTo(expected);
        assertThat(postgres.sql("SELECT * FROM counts ORDER BY 1"))
            .isEqualTo(
                Postgres.sql(
                    duck, "SELECT region, count(*) FROM " + input + " GROUP BY 1 ORDER BY 1"));
      } finally {
        if (child != null) {
          child.destroyForcibly().waitFor();
        }
      }
    }
  }

  private void start(EmbeddedKafka kafka, Postgres postgres) throws IOException {
    child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + folder,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName(),
                folder.toString(),
                kafka.bootstrapServers(),
                postgres.url())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
  }

  private void await(Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plusSeconds(90);
    while (!condition.call()) {
      if (child.waitFor(20, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
        throw new AssertionError(
            "The application ended or stalled:\n" + Files.readString(folder.resolve("log")));
      }
    }
  }

  private List<Path> files(String ending) throws IOException {
    while (true) {
      try (Stream<Path> all = Files.walk(folder.resolve("out"))) {
        return all.filter(file -> file.toString().endsWith(ending)).toList();
      } catch (UncheckedIOException e) {
        if (!(e.getCause() instanceof NoSuchFileException)) {
          throw e;
        }
      }
    }
  }
}
