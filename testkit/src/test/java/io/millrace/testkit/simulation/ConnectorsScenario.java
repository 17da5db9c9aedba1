package io.millrace.testkit.simulation;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.connect.Destination;
import io.millrace.testkit.connect.Folder;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A source connector into both kinds of sink connector, all of which also fail now and then. The
 * files that come together overlap in time, in any order, and none of their rows may be late.
 */
final class ConnectorsScenario implements Scenario {
  private static final int WINDOW_MILLIS = 100;
  private static final int ENDLESS_SPLITS = 3;

  private final Folder.Kind kind;
  private final Folder folder;
  private final Destination<String, Long> rows;
  private final Destination<String, Long> counts = Destination.storingOffsets();
  private final Destination<String, String> windows;
  private final List<KeyValue<String, Long>> sent = new ArrayList<>();
  private int failuresLeft = 30;

  ConnectorsScenario(Folder.Kind kind, Random random) {
    this.kind = kind;
    folder = new Folder(kind);
    folder.linesPerRead = 1 + random.nextInt(20);
    rows = Destination.publishing(Duration.ofMillis(random.nextInt(3_000)));
    windows =
        random.nextBoolean() ? Destination.storingOffsets() : Destination.publishing(Duration.ZERO);
    rows.oneWriter = random.nextInt(3) == 0;
    counts.oneWriter = random.nextInt(3) == 0;
    int odds = random.nextBoolean() ? 10 : 200;
    Runnable hazard =
        () -> {
          if (failuresLeft > 0 && random.nextInt(odds) == 0) {
            failuresLeft--;
            throw ConnectorException.retriable("it is down", null);
          }
        };
    folder.hazard = hazard;
    List.of(rows, counts, windows).forEach(sink -> sink.hazard = hazard);
  }

  static Scenario unbounded(Random random) {
    var scenario =
        new ConnectorsScenario(
            random.nextInt(3) == 0 ? Folder.Kind.ENDLESS : Folder.Kind.WATCHED, random);
    return switch (random.nextInt(4)) {
      case 0 ->
          new TriggeredScenario(
              scenario, Trigger.processingTime(TriggeredScenario.anyInterval(random)));
      case 1 ->
          new TriggeredScenario(
              scenario, Trigger.continuous(TriggeredScenario.anyInterval(random)));
      default -> scenario;
    };
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var stream =
        topology.stream(
            Source.from("folder", folder).eventTime(Instant::ofEpochMilli, Duration.ZERO));
    stream.to(Sink.into("rows", rows));
    stream.count("n").to(Sink.into("counts", counts));
    stream
        .window(Windows.tumbling(Duration.ofMillis(WINDOW_MILLIS)))
        .count("windowed")
        .toStream(OutputMode.APPEND)
        .mapValues(window -> window.start().toEpochMilli() + "=" + window.value())
        .withValueCodec(Codec.string())
        .to(Sink.into("windows", windows));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int split = 0; kind == Folder.Kind.ENDLESS && split < ENDLESS_SPLITS; split++) {
      folder.put("f" + split);
    }
    for (int group = 0; sent.size() < script.size(); group++) {
      Map<String, List<String>> files =
          anyFiles(kind == Folder.Kind.ENDLESS ? "f" : group + "-", random, script);
      Runnable arrive =
          () ->
              files.forEach(
                  (name, lines) -> {
                    if (kind == Folder.Kind.ENDLESS) {
                      folder.append(name, lines.toArray(String[]::new));
                    } else {
                      folder.put(name, lines);
                    }
                  });
      if (kind == Folder.Kind.BOUNDED) {
        arrive.run();
      } else {
        script.act(arrive);
      }
      // The simulator paces its faults by lines.
      files.values().forEach(lines -> lines.forEach(line -> script.act(() -> {})));
    }
    script.act(() -> failuresLeft = 0);
  }

  private Map<String, List<String>> anyFiles(String prefix, Random random, Script script) {
    Map<String, List<String>> files = new TreeMap<>();
    int count = kind == Folder.Kind.ENDLESS ? ENDLESS_SPLITS : 1 + random.nextInt(6);
    for (int left = 1 + random.nextInt(script.size() / 3); left > 0; left--) {
      KeyValue<String, Long> row = KeyValue.of(script.anyKey(), script.nextTime(30));
      sent.add(row);
      files
          .computeIfAbsent(prefix + random.nextInt(count), name -> new ArrayList<>())
          .add(row.key() + "," + row.value());
    }
    return files;
  }

  /** A writer rolls by the wall clock, which may have been set back. */
  @Override
  public Duration aftermath() {
    return Duration.ofMinutes(5);
  }

  @Override
  public void check(Outcome outcome) {
    Outcome.expect("rows", sent, rows.records());
    Outcome.expect(
        "counts",
        sent.stream().collect(Collectors.groupingBy(KeyValue::key, Collectors.counting())),
        counts.latest());
    List<KeyValue<String, String>> expected = new ArrayList<>();
    sent.stream()
        .collect(
            Collectors.groupingBy(
                row -> KeyValue.of(row.key(), row.value() - row.value() % WINDOW_MILLIS),
                Collectors.counting()))
        .forEach(
            (window, count) ->
                expected.add(KeyValue.of(window.key(), window.value() + "=" + count)));
    Outcome.expect("windows", expected, windows.records());
  }
}
