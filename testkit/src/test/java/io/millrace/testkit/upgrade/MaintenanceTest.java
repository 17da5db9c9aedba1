package io.millrace.testkit.upgrade;

import static io.millrace.testkit.upgrade.Shop.sums;
import static io.millrace.testkit.upgrade.Shop.version;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.connect.internal.Specs;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Resize;
import io.millrace.internal.maintenance.Seed;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Store;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.MemoryLog;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulator resizes every kind of operator under faults. These are the other cases. */
class MaintenanceTest {
  private static final Source<String, Long> OLD =
      Source.kafka("old-changelog", Codec.string(), Codec.longs());

  private final Shop shop = new Shop();

  @Test
  void aResizeThatDiesAtAnyWriteResumesWithoutWritingItsStepsAgain() {
    Map<String, Long> expected = new TreeMap<>();
    IntStream.range(0, 50)
        .forEach(
            i -> {
              shop.send("k" + i, i);
              expected.put("k" + i, i + 1L);
            });
    shop.run(sums());
    int tries = 0;
    for (boolean done = false; !done; tries++) {
      MemoryLog log = shop.cluster.connect();
      int[] commits = {0};
      shop.cluster.setWriterHook(
          (connection, writer, step, phase) -> {
            if (writer.endsWith("maintenance")
                && step == MemoryCluster.Step.COMMIT
                && phase == MemoryCluster.Phase.BEFORE
                && ++commits[0] == 2) {
              connection.crash();
            }
          });
      try {
        shop.offline(log, offline -> new Resize(offline, TopologyPlan.of(sums())).to(7));
        done = true;
      } catch (LogException e) {
        assertThatThrownBy(() -> shop.start(sums())).hasMessageContaining("resize is under way");
      }
      assertThat(tries).isLessThan(5);
    }
    assertThat(tries).isGreaterThan(2);
    assertThat(shop.log.topics())
        .containsExactlyInAnyOrder(
            "in",
            "out",
            "shop-meta",
            "shop-dead-letters",
            "shop-progress-1",
            "shop-sums-changelog-1",
            "shop-sums-exchange-1");
    expected.keySet().forEach(key -> shop.send(key, 1));
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(expected);
    shop.config = shop.config.withWidth(3);
    assertThatThrownBy(() -> shop.start(sums()))
        .hasMessageContainingAll("divided 7 ways", "Maintenance.resize");
  }

  @Test
  void windowsOfManyPagesSurviveAResize() {
    Topology windows =
        version(
            (t, in) ->
                in.window(Windows.tumbling(Duration.ofMinutes(1)))
                    .reduce("sums", Long::sum)
                    .toStream(OutputMode.APPEND)
                    .mapValues(sum -> sum.value())
                    .to(Sink.kafka("out", Codec.string(), Codec.longs())));
    Map<String, Long> expected = new TreeMap<>();
    IntStream.range(0, 9_000).forEach(i -> expected.put("a long key, number " + i, (long) i));
    expected.forEach(shop::send);
    shop.run(windows);
    shop.offline(offline -> new Resize(offline, TopologyPlan.of(windows)).to(2));
    shop.log.topics().forEach(shop.cluster::compact);
    assertThat(shop.out()).isEmpty();
    shop.clock.advance(120_000);
    IntStream.range(0, 3)
        .forEach(partition -> shop.send("in", partition, "later", Codec.longs().encode(0L)));
    shop.run(windows);
    assertThat(shop.out()).isEqualTo(expected);
  }

  /** Few panes are merged afresh for each window, and many are kept as running totals. */
  @ParameterizedTest
  @ValueSource(ints = {4, 40})
  void hoppingWindowsThatHaveClosedStayClosed(int panes) {
    Topology windows =
        version(
            (t, in) ->
                in.window(Windows.hopping(Duration.ofMinutes(panes), Duration.ofMinutes(1)))
                    .reduce("sums", Long::sum)
                    .toStream(OutputMode.APPEND)
                    .map((key, sum) -> KeyValue.of(key + " " + sum.start(), sum.value()))
                    .to(Sink.kafka("out", Codec.string(), Codec.longs())));
    Instant start = shop.clock.instant();
    Map<String, Long> expected = new TreeMap<>();
    for (int minute = 0; minute < 4; minute++) {
      for (int key = 0; key < 12; key++) {
        shop.send("in", key % 3, "k" + key, Codec.longs().encode(1L << minute));
        for (int back = 0; back < panes; back++) {
          expected.merge(
              "k" + key + " " + start.plusSeconds(60L * (minute - back)), 1L << minute, Long::sum);
        }
      }
      shop.run(windows);
      int width = List.of(5, 2, 1, 4).get(minute);
      shop.offline(offline -> new Resize(offline, TopologyPlan.of(windows)).to(width));
      shop.clock.advance(60_000);
    }
    shop.clock.advance(60_000L * panes);
    IntStream.range(0, 3)
        .forEach(partition -> shop.send("in", partition, "later", Codec.longs().encode(0L)));
    shop.run(windows);
    assertThat(shop.out()).isEqualTo(expected);
    assertThat(shop.cluster.read(new Partition("out", 0), 0).records()).hasSize(expected.size());
  }

  @Test
  void nothingIsDoneWhileAnInstanceRunsOrToAnUnknownApplication() {
    assertThatThrownBy(
            () -> shop.offline(offline -> new Resize(offline, TopologyPlan.of(sums())).to(2)))
        .hasMessageContaining("never started");
    shop.start(sums()).settle();
    assertThatThrownBy(() -> shop.offline(Offline::reset)).hasMessageContaining("Stop them all");
  }

  @Test
  void aResetTouchesOnlyItsOwnApplication() {
    shop.send("a", 1);
    Config own = shop.config;
    shop.config = own.with("application.id", "shop-eu");
    shop.run(version((t, in) -> in.count("sums")));
    shop.cluster.createTopic("shop-other-changelog", 1);
    var others = shop.ends().keySet();
    var offsets = shop.log.committed("shop-eu", others);
    shop.config = own;
    shop.run(sums());
    shop.offline(offline -> new Resize(offline, TopologyPlan.of(sums())).to(2));

    // Cut short at each request in turn.
    for (int request = 1; shop.log.topics().contains("shop-meta"); request++) {
      MemoryLog log = shop.cluster.connect();
      log.failCall(request);
      try {
        shop.offline(log, Offline::reset);
      } catch (LogException e) {
        assertThat(e.isRetriable()).isTrue();
      }
    }
    assertThat(shop.ends().keySet()).isEqualTo(others);
    assertThat(shop.log.committed("shop-eu", others)).isNotEmpty().isEqualTo(offsets);
    shop.send("a", 2);
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(Map.of("a", 3L));
  }

  @Test
  void aResetLeavesAnotherKindOfApplicationOfThatNameAlone() {
    shop.cluster.createTopic("shop-sums-changelog", 3);
    shop.cluster.setOffsets("shop", Map.of(new Partition("in", 0), new Committed(0, "")));
    shop.offline(Offline::reset);
    assertThat(shop.log.topics()).contains("shop-sums-changelog");
    assertThat(shop.log.groupExists("shop")).isTrue();
  }

  @Test
  void aSeededOperatorGoesOnWhereAnotherGroupStopped() {
    shop.send("in", 0, "a", Codec.longs().encode(10L));
    shop.cluster.setOffsets("old", Map.of(new Partition("in", 0), new Committed(1, "AgAAAX")));
    shop.cluster.createTopic("old-changelog", 2);
    shop.send("old-changelog", 1, "a", Codec.longs().encode(4L));
    shop.send("old-changelog", 1, "a", Codec.longs().encode(10L));
    shop.send("old-changelog", 0, "gone", Codec.longs().encode(5L));
    shop.send("old-changelog", 0, "gone", null);
    shop.send("old-changelog", 0, "cold", Codec.longs().encode(6L));
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()).startAt(StartAt.group("old")))
        .reduce("sums", Long::sum)
        .to(Sink.kafka("out"));
    Topology built = topology.build();

    seed(built, "sums", OLD);
    shop.send("in", 0, "a", Codec.longs().encode(1L));
    shop.send("in", 1, "gone", Codec.longs().encode(1L));
    shop.run(built);
    assertThat(shop.out()).isEqualTo(Map.of("a", 11L, "gone", 1L));
    assertThatThrownBy(() -> seed(built, "sums", OLD)).hasMessageContaining("has state already");
  }

  @Test
  void aSeedingThatFailsKeepsInstancesOutUntilOneSucceeds() {
    shop.cluster.createTopic("old-changelog", 1);
    shop.cluster.createTopic("wrong", 1);
    shop.send("old-changelog", 0, "a", Codec.longs().encode(4L));
    shop.send("wrong", 0, "stray", Codec.string().encode("text"));
    assertThatThrownBy(() -> seed(sums(), "other", OLD)).hasMessageContaining("has no count");
    assertThatThrownBy(
            () -> seed(sums(), "sums", Source.kafka("none", Codec.string(), Codec.longs())))
        .hasMessageContaining("topics that exist");
    assertThatThrownBy(
            () -> seed(sums(), "sums", Source.kafka("wrong", Codec.string(), Codec.string())))
        .hasMessageContaining("offset 0 of wrong-0");
    assertThatThrownBy(() -> shop.start(sums())).hasMessageContaining("seeding of 'sums'");
    // As if a longer try had committed some rows.
    shop.cluster.produce(
        "shop-sums-changelog",
        Key.of(Codec.string().encode("stray")).partition(3),
        RecordBuffer.NOW,
        Store.changelogKey(1, Key.of(Codec.string().encode("stray"))),
        Codec.longs().encode(50L),
        List.of());

    seed(sums(), "sums", OLD);
    shop.send("a", 1);
    shop.send("stray", 1);
    shop.run(sums());
    assertThat(shop.out()).isEqualTo(Map.of("a", 5L, "stray", 1L));
  }

  private void seed(Topology topology, String operator, Source<?, ?> rows) {
    shop.offline(
        offline -> new Seed(offline, TopologyPlan.of(topology), operator).from(Specs.of(rows)));
  }
}
