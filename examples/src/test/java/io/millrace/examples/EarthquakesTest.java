package io.millrace.examples;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EarthquakesTest {
  private static final Path SAMPLE = Path.of("data/earthquakes.jsonl");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1, 1010, 697, 415", "24, 311, 1396, 757", "168, 0, 1707, 850"})
  void aWeekOfEarthquakesGivesTheBatchResult(String delay, int late, int counted, int windows)
      throws Exception {
    Path week = Path.of(System.getProperty("millrace.data", ""), "earthquakes.jsonl");
    assumeTrue(Files.exists(week), "needs -Dmillrace.data");
    expectTotals(week, delay, late, counted, windows);
  }

  @ParameterizedTest
  @CsvSource({"0, 54, 46, 32", "1, 45, 55, 38", "168, 0, 100, 64"})
  void theSampleGivesTheBatchResult(String delay, int late, int counted, int windows)
      throws Exception {
    expectTotals(SAMPLE, delay, late, counted, windows);
  }

  @Test
  void theSameFeaturesSavedInOtherWaysGiveTheSameResult() throws Exception {
    String expected = Command.run("earthquakes", SAMPLE.toString()).out();
    assertThat(expected).startsWith("2018-01-31T02:00:00Z\tak\t2\n2018-01-31T02:00:00Z\tci\t3\n");
    List<String> features = Files.readAllLines(SAMPLE);
    String array = "[\n" + String.join(",\n", features) + "]";
    String collection =
        "{\"type\": \"FeatureCollection\", \"metadata\": {\"count\": 100}, \"features\": %s, \"bbox\": [1]}"
            .formatted(array);
    for (byte[] saved :
        List.of(
            ("\uFEFF" + String.join("\r\n\r\n", features)).getBytes(UTF_8),
            ("\uFEFF" + array).getBytes(UTF_16LE),
            ("// edited\n" + array.replace("\"net\"", "\"rms\":NaN,\"net\"").replace("}]", "},]"))
                .getBytes(UTF_8),
            collection.replace(",\"", ",\n  \"").getBytes(UTF_8))) {
      assertThat(run(saved).out()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "3600000",
        "3.6e6",
        "\"3600000\"",
        "\"1970-01-01T01:00:00Z\"",
        "\"1970-01-01 03:30:00.5+02:00\""
      })
  void aTimeMayBeSpelledInAnyUnambiguousWay(String time) throws Exception {
    assertThat(run(feature("\"us\"", time)).out()).startsWith("1970-01-01T01:00:00Z\tus\t1\n");
  }

  @Test
  void aTimeInTheFutureIsReportedAndNotCounted() throws Exception {
    assertThat(run(feature("\"us\"", "\"2999-01-01T00:00:00Z\"")).out())
        .isEqualTo(
            "0 counted in 0 windows, 0 late, 1 with a time in the future or out of range.\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"properties": {"time": 1}}                             | properties.net is missing
          {"properties": {"net": "us", "time": null}}             | properties.time is null
          {"properties": {"net": "us", "time": NaN}}              | must be whole milliseconds
          {"properties": {"net": "us", "time": 1517365101.235}}   | must be whole milliseconds
          {"properties": {"net": "us", "time": "2018-01-31 02:18"}} | properties.time is "2018
          {"features": [{"properties": {"net": "us", "time": 1}}  | not GeoJSON
          time,latitude,longitude                                 | not GeoJSON
          17                                                      | not GeoJSON
          """)
  void whatCannotBeReadIsNamedWithItsLine(String line, String message) throws Exception {
    Command command = run(feature("\"us\"", "0") + line);

    assertThat(command.exitCode()).isEqualTo(1);
    assertThat(command.err()).contains("quakes.json, line 2: ", message).hasLineCount(1);
    assertThat(command.out()).isEmpty();
  }

  private static void expectTotals(Path file, String delay, int late, int counted, int windows)
      throws InterruptedException {
    List<String> lines =
        Command.run("earthquakes", file.toString(), "--delay-hours", delay).out().lines().toList();
    assertThat(lines)
        .hasSize(windows + 1)
        .last()
        .asString()
        .startsWith("%d counted in %d windows, %d late.".formatted(counted, windows, late));
  }

  private static String feature(String net, String time) {
    return "{\"properties\": {\"net\": %s, \"time\": %s}}\n".formatted(net, time);
  }

  private Command run(String content) throws Exception {
    return run(content.getBytes(UTF_8));
  }

  private Command run(byte[] content) throws Exception {
    return Command.run(
        "earthquakes", Files.write(folder.resolve("quakes.json"), content).toString());
  }
}
