package io.millrace.testkit.time;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.Status;
import io.millrace.testkit.time.Applications.Application;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches of 100 ms sum up values by key, and each call for a key takes time. */
class SlowBatchesTest {
  private static final int KEYS = 4;

  private long added;

  private Topology summing(Applications cluster, long callMillis) {
    cluster.topic("in", 2);
    cluster.topic("out", 1);
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .batches("tenths", ofMillis(100))
        .updateStateByKey(
            "sums",
            Codec.longs(),
            (values, sum) -> {
              cluster.clock.advance(callMillis);
              added += values.size();
              return Optional.of(values.stream().reduce(sum.orElse(0L), Long::sum));
            })
        .reduce("total", Long::sum)
        .toStream()
        .to(Sink.kafka("out"));
    return topology.build();
  }

  private static void sendToEachKey(Applications cluster) {
    for (int key = 0; key < KEYS; key++) {
      cluster.send("in", key % 2, cluster.clock.millis(), "k" + key, 1);
    }
  }

  private static List<Long> totals(Applications cluster) {
    return cluster.records("out").stream().map(each -> Codec.longs().decode(each.value())).toList();
  }

  private static void work(Applications cluster, Application application, int steps) {
    for (int step = 0; step < steps; step++) {
      application.fleet.work(1);
      cluster.clock.advance(5);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void inputIsReadAlthoughEachBatchOutlastsItsInterval(int instances) {
    try (var cluster = new Applications(instances)) {
      Application application = cluster.add("a", summing(cluster, 60)).start(instances);
      for (int round = 0; round < 3; round++) {
        sendToEachKey(cluster);
        work(cluster, application, 60);
      }
      work(cluster, application, 1500);

      assertThat(added).isEqualTo(3 * KEYS);
      assertThat(totals(cluster)).isSorted().endsWith(3L * KEYS);
    }
  }

  @Test
  void aRunEndsAlthoughEachBatchOutlastsItsInterval() {
    try (var cluster = new Applications(0)) {
      Application application =
          cluster.add("a", summing(cluster, 60), c -> c.withTrigger(Trigger.availableNow()));
      sendToEachKey(cluster);
      application.start(1).fleet.finishRun();
      application.stop();
      cluster.clock.advance(1000);
      int before = totals(cluster).size();

      application.start(1).fleet.finishRun();

      assertThat(totals(cluster)).hasSizeGreaterThanOrEqualTo(before + 10).endsWith((long) KEYS);
    }
  }

  @Test
  void statusSaysHowFarMissedBatchesAreBehind() {
    try (var cluster = new Applications(0)) {
      Application application = cluster.add("a", summing(cluster, 1)).start(1);
      sendToEachKey(cluster);
      cluster.rest(300);
      application.stop();
      cluster.clock.advance(60_000);

      application.start(1);
      for (int before = totals(cluster).size(); totals(cluster).size() == before; ) {
        work(cluster, application, 1);
      }
      assertThat(application.fleet.status().watermarks())
          .extracting(Status.Watermark::heldBy)
          .allMatch(holder -> holder.matches("batches that are catching up, \\d{5} ms .*"))
          .isNotEmpty();

      cluster.rest(0);
      assertThat(application.fleet.status().watermarks())
          .noneMatch(watermark -> watermark.heldBy().contains("catching up"));
    }
  }
}
