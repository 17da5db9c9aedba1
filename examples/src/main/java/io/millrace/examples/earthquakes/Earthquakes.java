package io.millrace.examples.earthquakes;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Example;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestInput;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Counts earthquakes that are reported out of order, to show what the declared delay decides. */
public final class Earthquakes {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "earthquakes",
          "FILE [--delay-hours N]",
          """
          Replays a GeoJSON file of the US Geological Survey in its order, on an in-memory log, and
          prints hour<TAB>network<TAB>count lines and how many earthquakes came too late. They may be
          N hours out of order; the default is 168, a week. Try examples/data/earthquakes.jsonl.""",
          Earthquakes::run);

  private static final int DEFAULT_DELAY_HOURS = 7 * 24;
  private static final int MAX_DELAY_HOURS = 8_000_000;

  private Earthquakes() {}

  /** From {@code earthquakes}: final counts to {@code per-hour}, and the rest to {@code late}. */
  public static Topology topology(Duration delay) {
    var topology = Topology.builder();
    topology.stream(
            Source.kafka("earthquakes", Codec.string(), Codec.json(Quake.class))
                .eventTime(Quake::time, delay))
        .keyBy(Quake::network, Codec.string())
        .window(Windows.tumbling(Duration.ofHours(1)))
        .onLate(late -> late.to(Sink.kafka("late")))
        .count("per-hour")
        .toStream(OutputMode.APPEND)
        .to(Sink.kafka("per-hour"));
    return topology.build();
  }

  private static void run(List<String> words, PrintWriter out) throws IOException {
    var arguments = new Arguments(words, List.of("FILE"), Set.of("--delay-hours"));
    int delayHours =
        arguments
            .optional("--delay-hours", Earthquakes::hours, "a whole number from 0 to 8000000")
            .orElse(DEFAULT_DELAY_HOURS);
    List<Quake> quakes = QuakeFile.read(Arguments.readableFile(arguments.operand(0)));

    // One partition keeps the file's order, which decides what is late.
    TestOptions options = TestOptions.defaults().partitions(1).clockAt(Instant.now());
    try (var driver = TestDriver.of(topology(Duration.ofHours(delayHours)), options)) {
      TestInput<String, Quake> input = driver.input("earthquakes");
      quakes.forEach(quake -> input.send(null, quake));
      driver.closeTime();
      print(driver.<String, WindowResult<Long>>output("per-hour").keyValues(), out);
      printLosses(driver, out);
    }
  }

  private static void print(List<KeyValue<String, WindowResult<Long>>> rows, PrintWriter out) {
    rows.stream()
        .sorted(
            Comparator.comparing((KeyValue<String, WindowResult<Long>> row) -> row.value().start())
                .thenComparing(KeyValue::key))
        .forEach(
            row ->
                out.print(
                    row.value().start() + "\t" + row.key() + "\t" + row.value().value() + "\n"));
    long counted = rows.stream().mapToLong(row -> row.value().value()).sum();
    out.print(counted + " counted in " + rows.size() + " windows");
  }

  private static void printLosses(TestDriver driver, PrintWriter out) {
    long late = driver.status().late();
    int unusable = driver.deadLetters().size();
    out.print(", " + late + " late");
    out.print(
        unusable == 0 ? "." : ", " + unusable + " with a time in the future or out of range.");
    out.print(late == 0 ? "\n" : " A greater --delay-hours waits for more.\n");
  }

  private static int hours(String text) {
    int hours = Integer.parseInt(text);
    if (hours < 0 || hours > MAX_DELAY_HOURS) {
      throw new IllegalArgumentException(text);
    }
    return hours;
  }
}
