package io.millrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.group.Environment;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Resize;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Worker;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.SteppedInstance;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Queries that are resized in mid-input end with the rows of those that never were. */
class ResizedQueriesTest {
  private static final List<String> QUERIES =
      List.of(
          "SELECT COUNT(*), SUM(n) FROM t",
          "SELECT k, COUNT(DISTINCT n), MEDIAN(n), MIN(n) FROM u GROUP BY k",
          "SELECT t.n, u.n FROM t FULL JOIN u ON t.k = u.k AND t.n > u.n + 5",
          "SELECT k, n FROM u QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY n) <= 2",
          "SELECT k, SUM(n) AS s FROM t GROUP BY k ORDER BY s DESC, k LIMIT 3",
          "SELECT x, COUNT(n) FROM (VALUES (1), (99)) AS v(x) LEFT JOIN t ON n = x GROUP BY x");

  private static final Config CONFIG =
      Config.of("shop", "memory.invalid:9092").with("memory.budget", "16m");

  @Test
  void aggregatesJoinsAndRankingsKeepTheirState() {
    Map<String, String> expected = rowsAfter();
    assertThat(expected.size()).isGreaterThan(40);
    assertThat(rowsAfter(5, 2)).isEqualTo(expected);
  }

  private static Map<String, String> rowsAfter(int... widths) {
    VirtualClock clock = new VirtualClock(Instant.parse("2025-01-01T00:00:00Z"));
    MemoryCluster cluster = new MemoryCluster(clock);
    List.of("t", "u").forEach(topic -> cluster.createTopic(topic, 3));
    Fixture f = new Fixture().json("t", "k VARCHAR, n INT");
    f.sql.table("u", SqlTable.json("u", Schema.parse("k VARCHAR, n INT")).upsert());
    for (int i = 0; i < QUERIES.size(); i++) {
      cluster.createTopic("out" + i, 1);
      f.sql.query(QUERIES.get(i)).writeTo("q" + i, OutputMode.UPDATE, Sink.kafka("out" + i));
    }
    Topology topology = f.topology.build();
    Random random = new Random(1);
    for (int round = 0; round < 3; round++) {
      for (int i = 0; i < 40; i++) {
        String key = random.nextInt(6) == 0 ? "null" : "\"k" + random.nextInt(5) + "\"";
        String row = "{\"k\":%s,\"n\":%d}".formatted(key, random.nextInt(10));
        cluster.produce(
            i % 2 == 0 ? "t" : "u",
            RecordBuffer.BY_KEY,
            RecordBuffer.NOW,
            ("id" + random.nextInt(20)).getBytes(UTF_8),
            row.getBytes(UTF_8),
            List.of());
      }
      if (round < widths.length) {
        run(topology, cluster, clock);
        Environment tool =
            new Environment(cluster.connect(), new MemoryStorage("tool"), clock, Runnable::run);
        try (Offline offline = new Offline(CONFIG, tool, Duration.ZERO)) {
          new Resize(offline, TopologyPlan.of(topology)).to(widths[round]);
        }
      }
    }
    run(topology, cluster, clock);
    Map<String, String> latest = new TreeMap<>();
    for (int i = 0; i < QUERIES.size(); i++) {
      for (var row : cluster.read(new Partition("out" + i, 0), 0).records()) {
        byte[] value = row.value();
        latest.compute(
            i + Arrays.toString(row.key()),
            (key, old) -> value == null ? null : new String(value, UTF_8));
      }
    }
    return latest;
  }

  /** Until nothing has happened for longer than any interval of the engine. */
  private static void run(Topology topology, MemoryCluster cluster, VirtualClock clock) {
    SteppedInstance instance =
        new SteppedInstance(
            TopologyPlan.of(topology),
            CONFIG,
            Tuning.DEFAULT,
            cluster.connect(),
            new MemoryStorage("disk"),
            clock);
    for (int quiet = 0, step = 0; quiet < 8; step++) {
      assertThat(step).isLessThan(10_000);
      boolean stepped = instance.workers().get(0).step(Duration.ZERO);
      boolean worked = instance.runJob(true) || stepped;
      quiet = worked ? 0 : quiet + 1;
      clock.advance(worked ? 0 : 100);
    }
    instance.workers().forEach(Worker::stop);
  }
}
