package io.millrace.benchmarks;

import io.millrace.benchmarks.EngineJvm.Moment;
import io.millrace.benchmarks.job.FileJob;
import io.millrace.benchmarks.job.FileJob.Sale;
import io.millrace.benchmarks.workload.Rows;
import io.millrace.benchmarks.workload.Sales;
import io.millrace.examples.cli.Clients;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * Times a job that reads or writes files, from its first input to its last committed record or
 * visible file. DuckDB reads the files for the check.
 */
final class FileTrial implements Trial {
  private static final long PATIENCE_MILLIS = 1_200_000;

  private final Cluster cluster;
  private final Sales workload;
  private final Path folder;
  private final Rows.Digest expected;

  FileTrial(Cluster cluster, Sales workload, Path folder) throws IOException {
    this.cluster = cluster;
    this.workload = workload;
    this.folder = folder;
    if (workload.fromCsv()) {
      workload.writeCsv(Files.createDirectories(FileJob.csv(folder)));
    }
    try (var rows = new Rows()) {
      workload.expect(rows);
      expected = rows.digest();
    }
  }

  @Override
  public List<String> prepare() {
    cluster.holdOnly(workload.inputs());
    cluster.createStamped(workload.outputs());
    try {
      Utils.delete(FileJob.parquet(folder).toFile());
      Files.deleteIfExists(FileJob.done(folder));
      Files.createDirectories(FileJob.parquet(folder));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Cluster.topicsOf(workload.inputs());
  }

  @Override
  public List<String> jvmOptions() {
    return List.of("-D" + FileJob.FOLDER + "=" + folder);
  }

  @Override
  public Figures measure(EngineJvm engine) throws IOException, InterruptedException {
    var watch = new Watch(engine);
    long deadline = System.currentTimeMillis() + PATIENCE_MILLIS;
    while (!Files.exists(FileJob.done(folder)) || cluster.hasOpenTransaction(workload.outputs())) {
      if (watch.next(0).epochMillis() > deadline) {
        throw new WrongRun("it never ended");
      }
    }
    watch.next(1);
    long endMillis;
    try (var rows = new Rows()) {
      endMillis = workload.fromCsv() ? readTopic(rows) : readFiles(rows);
      if (!rows.digest().equals(expected)) {
        throw new WrongRun("its output is " + rows.digest() + ", not " + expected);
      }
    }
    Moment start = engine.firstInput();
    return new Figures(
        workload.records() * 1e3 / (endMillis - start.epochMillis()),
        (watch.cpuNanosAt(endMillis) - start.cpuNanos()) / 1e3 / workload.records(),
        (double) engine.peakRssBytes(),
        Double.NaN,
        Double.NaN,
        Double.NaN,
        watch.usage());
  }

  /** Returns when the last record was committed. */
  private long readTopic(Rows rows) {
    try (var reader = Clients.reader(cluster.bootstrap(), workload.outputs())) {
      var ends = cluster.endOffsets(workload.outputs());
      while (!Clients.hasReached(reader, ends)) {
        reader
            .poll(Duration.ofMillis(Watch.POLL_MILLIS))
            .forEach(
                record -> workload.observe(record.topic(), record.key(), record.value(), rows));
      }
    }
    return cluster.lastWriteMillis(workload.outputs());
  }

  /** Returns when the last file was renamed or listed in its engine's log. */
  private long readFiles(Rows rows) throws IOException {
    Path files = FileJob.parquet(folder);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement query = duck.createStatement();
        ResultSet row =
            query.executeQuery(
                "SELECT id, customer, region, cents, epoch_us(time) FROM '"
                    + files
                    + "/*.parquet'")) {
      while (row.next()) {
        Instant time = Instant.EPOCH.plus(row.getLong(5), ChronoUnit.MICROS);
        Sales.observe(
            new Sale(row.getLong(1), row.getString(2), row.getString(3), row.getLong(4), time),
            rows);
      }
    } catch (SQLException e) {
      throw new WrongRun("DuckDB cannot read its files: " + e.getMessage());
    }
    long last = 0;
    try (Stream<Path> all = Files.walk(files)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        last = Math.max(last, ((FileTime) Files.getAttribute(file, "unix:ctime")).toMillis());
      }
    }
    return last;
  }
}
