package io.millrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A session, and the means to run its queries in memory. */
final class Fixture implements AutoCloseable {
  private static final Pattern EARLY_TIME = Pattern.compile("(?<='ts':|'since':)\\d{1,8}(?=[,}])");

  final Topology.Builder topology = Topology.builder();
  final SqlSession sql;
  private @Nullable TestDriver driver;
  private TestOptions options = TestOptions.defaults();

  Fixture() {
    this(ZoneOffset.UTC);
  }

  Fixture(ZoneId zone) {
    sql = SqlSession.on(topology, zone);
  }

  Fixture with(TestOptions other) {
    options = other;
    return this;
  }

  /** A table over the topic of its name. A column {@code ts} has a watermark, 10 s behind. */
  Fixture json(String name, String columns) {
    SqlTable table = SqlTable.json(name, Schema.parse(columns));
    sql.table(
        name,
        columns.contains("ts TIMESTAMP")
            ? table.withWatermark("ts", Duration.ofSeconds(10))
            : table);
    return this;
  }

  Fixture write(OutputMode mode, String query) {
    sql.query(query).writeTo("q", mode, Sink.kafka("out"));
    return this;
  }

  TestDriver driver() {
    if (driver == null) {
      driver = TestDriver.of(topology.build(), options);
    }
    return driver;
  }

  /**
   * Sends JSON, with single quotes for double ones, to one partition. {@code 'ts':5} is short for
   * the text of 5 ms after 1970.
   */
  Fixture send(String topic, String... values) {
    for (String value : values) {
      String json =
          EARLY_TIME
              .matcher(value)
              .replaceAll(time -> "'" + Instant.ofEpochMilli(Long.parseLong(time.group())) + "'");
      driver().input(topic).partition(0).sendBytes(null, json.replace('\'', '"').getBytes(UTF_8));
    }
    return this;
  }

  Fixture upsert(String topic, String key, @Nullable String value) {
    driver()
        .input(topic)
        .sendBytes(
            key.getBytes(UTF_8), value == null ? null : value.replace('\'', '"').getBytes(UTF_8));
    return this;
  }

  List<String> latest() {
    return driver().output("out").latest().values().stream().map(String::valueOf).sorted().toList();
  }

  /** All that was written, with "null" for a tombstone. */
  List<String> written() {
    return driver().output("out").records().stream()
        .map(record -> String.valueOf(record.value()))
        .toList();
  }

  List<String> writtenAtTheEnd() {
    driver().closeTime();
    return written();
  }

  @Override
  public void close() {
    if (driver != null) {
      driver.close();
    }
  }
}
