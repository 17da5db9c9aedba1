package io.millrace.examples.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.format.Format;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.UsageException;
import io.millrace.testkit.EmbeddedKafka;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class SqlCommandTest {
  private static final String FLIGHTS = "origin,delay\nSFO,5\nLAX,\nSFO,-2\n,7\n";

  record Flight(String origin, int delay) {}

  @TempDir Path folder;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final StringWriter err = new StringWriter();

  @Test
  void printsTheFinalRowsInOrder() throws Exception {
    assertThat(
            run(
                "--table",
                flights(),
                "SELECT origin, count(*), sum(delay) AS total FROM flights GROUP BY 1 ORDER BY total DESC"))
        .isEqualTo("origin,count(*),total\n,1,7\nSFO,2,3\nLAX,1,\n");
    assertThat(
            run(
                "--table",
                flights(),
                "SELECT origin FROM flights ORDER BY delay LIMIT 20000 OFFSET 1"))
        .isEqualTo("origin\nSFO\n\nLAX\n");
    assertThat(run("--table", flights(), "SELECT origin FROM flights WHERE delay > 99"))
        .isEqualTo("origin\n");
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void joinsFilesOfDifferentFormats() throws Exception {
    Format<Flight> parquet = Format.parquet(Flight.class);
    try (var writer = parquet.writer(Files.newOutputStream(folder.resolve("f [1].parquet")))) {
      writer.write(new Flight("SFO", 3));
    }
    Path json =
        Files.writeString(
            folder.resolve("a.jsonl"), "{\"code\":\"SFO\",\"at\":{\"city\":\"=1+1\"}}\n\n");

    assertThat(
            run(
                "--table",
                "f(origin VARCHAR, delay DECIMAL(5, 1))=" + folder.resolve("*.parquet"),
                "--table",
                "a(code VARCHAR, city VARCHAR PATH '$.at.city')=" + json,
                "SELECT city, delay FROM f JOIN a ON origin = code"))
        .isEqualTo("city,delay\n'=1+1,3.0\n");
  }

  @Test
  void foldersGiveTheirColumnsBesidePathsAndMaps() throws Exception {
    Files.writeString(
        Files.createDirectories(folder.resolve("site=7/born=2024-01")).resolve("a.jsonl"),
        """
        {"id":1,"at":{"city":"Oslo"},"tags":{"k":2},"born":"2024-01-05"}

        {"id":2,"site":8,"born":"2024-01-06"}
        """);
    String table =
        "t(id INT NOT NULL, site INT, born DATE, city VARCHAR PATH '$.at.city',"
            + " tags MAP<VARCHAR, INT>)="
            + folder;

    assertThat(run("--table", table, "SELECT site, city, tags['k'] k FROM t ORDER BY site"))
        .isEqualTo("site,city,k\n7,Oslo,2\n8,,\n");
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void aSmallFileBesideALargeOneIsStillCheckedRowByRow() throws Exception {
    Path large = Files.writeString(folder.resolve("large.csv"), "code\n" + "SFO\n".repeat(300_000));
    String[] words = {
      "--table",
      flights(),
      "--table",
      "t(code VARCHAR)=" + large,
      "--skip-bad-rows",
      "SELECT sum(delay) s FROM t JOIN flights ON code = origin"
    };

    assertThat(run(words)).isEqualTo("s\n900000\n");
    Files.writeString(folder.resolve("flights.csv"), "origin,delay\nLAX,1\nSFO,soon\n");
    assertThat(run(words)).isEqualTo("s\n\n");
    assertThat(err.toString()).contains("flights.csv:3: ");
  }

  @Test
  void sessionsEndWithTheFileWhateverItsOrder() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("t.csv"), "t\n2024-01-09 10:00\n2024-01-01 10:00\n2024-01-01 10:04\n");

    assertThat(
            run(
                "--table",
                "t(t TIMESTAMP)=" + file,
                "--watermark",
                "t.t",
                "SELECT window_end, count(*) n FROM TABLE(SESSION(TABLE t, DESCRIPTOR(t), INTERVAL '5' MINUTE))"
                    + " GROUP BY window_start, window_end ORDER BY 1"))
        .isEqualTo("window_end,n\n2024-01-01 10:09:00,2\n2024-01-09 10:05:00,1\n");
  }

  @Test
  void aBadRowIsListedWithItsLineAndFailsTheCommand() throws Exception {
    Path file = Files.writeString(folder.resolve("bad.csv"), "delay\n4\nsoon\n0\n");
    String table = "flights(delay INT)=" + file;

    assertThatThrownBy(() -> run("--table", table, "SELECT 8 / delay AS x FROM flights"))
        .hasMessageContaining("2 bad rows");
    assertThat(out.toString(UTF_8)).isEqualTo("x\n2.0\n");
    assertThat(err.toString()).contains(file + ":3: column 'delay'", file + ":4: ");
    assertThat(run("--table", table, "--skip-bad-rows", "SELECT sum(delay) s FROM flights"))
        .isEqualTo("s\n4\n");
  }

  @Test
  void aMistakeIsOneMessageAndPrintsNoRows() throws Exception {
    String table = flights();

    assertThatThrownBy(() -> run("--table", table, "SELECT late FROM flights"))
        .hasMessageContaining("Line 1, column 8");
    assertThatThrownBy(() -> run("--table", table + "x", "SELECT 1"))
        .hasMessageContaining("there is no file");
    assertThatThrownBy(() -> run("--table", "flights", "SELECT 1"))
        .isInstanceOf(UsageException.class);
    assertThatThrownBy(
            () -> run("--table", table.replace("delay", "late"), "SELECT count(late) FROM flights"))
        .hasMessageContainingAll("flights.csv", "late");
    assertThat(out.size()).isZero();
  }

  @Test
  @Timeout(60)
  void followsAFileAndATopic() throws Exception {
    String table = flights();
    try (var kafka = EmbeddedKafka.start();
        var admin = Clients.admin(kafka.bootstrapServers());
        var producer = Clients.producer(kafka.bootstrapServers(), Duration.ZERO)) {
      admin.createTopics(List.of(new NewTopic("gates", 2, (short) 1))).all().get();
      var command =
          new FutureTask<>(
              () ->
                  run(
                      "--follow",
                      "--bootstrap",
                      kafka.bootstrapServers(),
                      "--table",
                      table,
                      "--table",
                      "gates(origin VARCHAR, gate INT)=kafka:gates",
                      "SELECT gate, sum(delay) AS total FROM flights JOIN gates USING (origin) GROUP BY gate"));
      Thread thread = new Thread(command);
      thread.start();
      try {
        producer.send(new ProducerRecord<>("gates", 1, null, "not json".getBytes(UTF_8))).get();
        producer
            .send(
                new ProducerRecord<>(
                    "gates", 1, null, "{\"origin\":\"SFO\",\"gate\":9}".getBytes(UTF_8)))
            .get();
        awaitRow(command, "| 9    | 3     |");
        Files.writeString(folder.resolve("flights.csv"), "SFO,10\n", StandardOpenOption.APPEND);
        awaitRow(command, "| 9    | 13    |");
      } finally {
        thread.interrupt();
        thread.join();
      }
      assertThat(err.toString()).contains("gates-1 at offset 0: ");
      assertThat(admin.listTopics().names().get()).containsExactly("gates");
    }
  }

  private void awaitRow(FutureTask<String> command, String row) throws Exception {
    while (!out.toString(UTF_8).contains(row)) {
      try {
        command.get(20, TimeUnit.MILLISECONDS);
      } catch (java.util.concurrent.TimeoutException expected) {
        // It runs until it is stopped, or fails.
      }
    }
  }

  private String flights() throws IOException {
    return "flights(delay INT, origin VARCHAR)="
        + Files.writeString(folder.resolve("flights.csv"), FLIGHTS);
  }

  private String run(String... words) throws IOException, InterruptedException {
    out.reset();
    SqlCommand.run(List.of(words), out, new PrintWriter(err, true));
    return out.toString(UTF_8);
  }
}
