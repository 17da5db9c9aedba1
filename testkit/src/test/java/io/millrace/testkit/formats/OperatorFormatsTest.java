package io.millrace.testkit.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.SteppedInstance;
import io.millrace.testkit.internal.VirtualClock;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What operators put in their changelogs and exchanges, beyond the formats of the windowing and
 * joins modules. Running applications hold these bytes, so a difference needs a new format version.
 */
class OperatorFormatsTest {
  private static final Codec<String> TEXT = Codec.string();

  private final VirtualClock clock = new VirtualClock(Instant.ofEpochSecond(1));
  private final MemoryCluster cluster = new MemoryCluster(clock);
  private final Set<String> lines = new TreeSet<>();

  @Test
  void storedBytesAreAsRecorded() throws IOException {
    Stream.of("in", "rows", "out").forEach(topic -> cluster.createTopic(topic, 2));
    // The key belongs to task 0, so it goes through each exchange.
    cluster.produce("in", 1, 5, Samples.bytes("k"), Samples.bytes("v"), List.of());
    cluster.produce("rows", 1, 3, Samples.bytes("k"), Samples.bytes("r"), List.of());
    Plan plan = TopologyPlan.of(topology());
    // Exchanges are purged once they have been read.
    cluster.setWriterHook((log, writer, step, phase) -> noteExchanges(plan));
    run(plan);
    noteChangelogs(plan);
    cluster.read(new Partition("app-meta", 0), 0).records().stream()
        .map(record -> new String(record.key(), UTF_8) + " " + new String(record.value(), UTF_8))
        .filter(line -> line.startsWith("start"))
        .forEach(lines::add);

    try (InputStream recorded = getClass().getResourceAsStream("operators.txt")) {
      assertThat(String.join("\n", lines) + "\n")
          .isEqualTo(new String(recorded.readAllBytes(), UTF_8));
    }
  }

  private static Topology topology() {
    var topology = Topology.builder();
    var in = topology.stream(Source.kafka("in", TEXT, TEXT).eventTime(Duration.ZERO));
    var rows =
        topology.table(
            "table",
            Source.kafka("rows", TEXT, TEXT)
                .eventTime(Duration.ZERO)
                .startAt(StartAt.timestamp(Instant.EPOCH)));
    Stream.of(
            in.ordered("ordered"),
            in.batches("batches", Duration.ofSeconds(2))
                .<String, String>mapWithState(
                    "batch-state",
                    TEXT,
                    Duration.ofMinutes(1),
                    (key, value, state) -> {
                      state.update(value.orElseThrow());
                      return value.orElseThrow();
                    })
                .toStream(),
            in.deduplicateWithinWatermark("by-time", value -> value, TEXT, Duration.ofDays(1)),
            in.reduce("expiring", String::concat).withTimeToLive(Duration.ofDays(1)).toStream(),
            in.joinAsOf("as-of", rows, String::concat),
            in.count("count").toStream().mapValues(count -> count.toString()),
            in.updateStateByKey("update", TEXT, (values, old) -> Optional.of(values.get(0)))
                .toStream(),
            in.cogroup(TEXT, () -> "", String::concat)
                .with(in, String::concat)
                .aggregate("cogroup")
                .toStream(),
            rows.groupBy(row -> "a" + row, TEXT)
                .reduce("regroup", String::concat, (all, row) -> all.replace(row, ""))
                .toStream())
        .forEach(stream -> stream.to(Sink.kafka("out", TEXT, TEXT)));
    return topology.build();
  }

  private void run(Plan plan) {
    Config config = Config.of("app", "memory.invalid:9092").withWorkers(2);
    SteppedInstance instance =
        new SteppedInstance(
            plan, config, Tuning.DEFAULT, cluster.connect(), new MemoryStorage("disk"), clock);
    for (int round = 0; round < 100; round++) {
      instance.workers().forEach(worker -> worker.step(Duration.ZERO));
      while (instance.hasJobs()) {
        instance.runJob(true);
      }
      clock.advance(50);
    }
  }

  private void noteExchanges(Plan plan) {
    for (Plan.PlannedOperator operator : plan.operators()) {
      if (operator.hasExchange()) {
        for (LogRecord record : records("app-" + operator.name() + "-exchange")) {
          ExchangeEntry.unpack(
              record.value(),
              operator.inputs().size(),
              entry ->
                  note(
                      record,
                      "input " + entry.input() + (entry.partial() ? " partial " : " "),
                      entry.key(),
                      entry.value()));
        }
      }
    }
  }

  private void noteChangelogs(Plan plan) {
    for (Plan.PlannedOperator operator : plan.operators()) {
      String topic = "app-" + operator.name() + "-changelog";
      cluster.compact(topic);
      records(topic).stream()
          .filter(record -> record.value() != null)
          .forEach(record -> note(record, "", record.key(), record.value()));
    }
  }

  private void note(LogRecord record, String about, byte[] key, byte[] value) {
    HexFormat hex = HexFormat.of();
    if (record.partition().topic().equals("app-expiring-changelog") && key[1] > 1) {
      // That time follows the worker's steps. The same layout is held in event time, by 'by-time'.
      lines.add(
          record.partition() + " " + hex.formatHex(key, 0, 2) + " holds a time of the wall clock");
      return;
    }
    lines.add(record.partition() + " " + about + hex.formatHex(key) + " " + hex.formatHex(value));
  }

  private List<LogRecord> records(String topic) {
    return Stream.of(0, 1)
        .flatMap(task -> cluster.read(new Partition(topic, task), 0).records().stream())
        .toList();
  }
}
