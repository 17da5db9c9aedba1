package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.process.KeyValue;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.StateUnavailableException.Reason;
import io.millrace.query.TableView;
import io.millrace.state.Codec;
import io.millrace.status.Health;
import io.millrace.status.Measure;
import io.millrace.status.Metric;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import io.millrace.testkit.Patience;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries, health and metrics of instances on a real broker and on RocksDB. */
class ServiceTest {
  private static final String[] KEYS =
      IntStream.range(0, 50).mapToObj(n -> "k" + n).toArray(String[]::new);
  private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

  @TempDir Path folder;
  private OnBroker kafka;

  @BeforeEach
  void connect() throws Exception {
    kafka = new OnBroker(folder);
    kafka.create(kafka.in, kafka.out);
  }

  @AfterEach
  void disconnect() {
    kafka.close();
  }

  private Millrace start(String name) {
    var topology = Topology.builder();
    topology.stream(kafka.source())
        .keyBy(value -> value, Codec.string())
        .count("n")
        .to(Sink.kafka(kafka.out));
    return kafka.start(
        topology.allowQueries("n").build(),
        kafka
            .config(name)
            .withStandbys(1)
            .withAdvertisedAddress(name + ".invalid:80")
            // So small that most reads go to RocksDB.
            .with("memory.budget", "64k"),
        (from, to) -> {});
  }

  @Test
  void twoInstancesAnswerForTheirOwnKeysPointToEachOtherAndHandOver() throws Exception {
    Millrace a = start("a");
    Millrace b = start("b");
    TableView<String, Long> onA = a.table("n");
    TableView<String, Long> onB = b.table("n");
    OnBroker.awaitTasks(a, 1);
    OnBroker.awaitTasks(b, 1);
    Patience.await(
        () ->
            a.status().instances().stream().filter(each -> each.tasks().size() == 1).count() == 2);
    for (int round = 0; round < 5; round++) {
      kafka.sendToBoth(kafka.in, KEYS);
    }
    String ofB =
        Stream.of(KEYS)
            .filter(key -> !onA.locate(key).owner().orElseThrow().local())
            .findFirst()
            .orElseThrow();
    Patience.await(
        () -> Stream.of(KEYS).allMatch(key -> count(onA, key) == 10 && count(onB, key) == 10));

    assertThat(onB.getOrStandby(ofB).staleness()).isZero();
    assertThat(onA.getOrStandby(ofB).staleness()).isPositive().isLessThan(Patience.PATIENCE);
    assertThatThrownBy(() -> onA.get(ofB))
        .hasMessageContaining("at b.invalid:80")
        .isInstanceOfSatisfying(
            StateUnavailableException.class,
            e -> {
              assertThat(e.reason()).isEqualTo(Reason.ELSEWHERE);
              assertThat(e.location().owner().orElseThrow().address()).contains("b.invalid:80");
              assertThat(e.location().standbys()).singleElement().matches(Status.Instance::local);
            });
    assertThatThrownBy(() -> onA.range(null, null, 1))
        .isInstanceOf(StateUnavailableException.class);
    assertThat(beans("")).hasSize(2);

    // These go on reading while a's tasks leave and its databases close.
    List<CompletableFuture<Void>> readers =
        Stream.generate(
                () ->
                    CompletableFuture.runAsync(
                        () -> readUntilStopped(onA), job -> new Thread(job).start()))
            .limit(2)
            .toList();
    kafka.sendToBoth(kafka.in, KEYS);
    assertThat(a.close(Patience.PATIENCE)).isTrue();
    readers.forEach(CompletableFuture::join);

    OnBroker.awaitTasks(b, 2);
    Patience.await(() -> Stream.of(KEYS).allMatch(key -> count(onB, key) == 12));
    assertThat(onB.range(null, null, 100).rows())
        .extracting(KeyValue::key)
        .isEqualTo(Stream.of(KEYS).sorted().toList());
    assertThat(a.health().condition()).isEqualTo(Health.Condition.STOPPED);

    Patience.await(() -> value(a, Measure.RECORDS_IN) + value(b, Measure.RECORDS_IN) == 600);
    for (Measure measure : List.of(Measure.SOURCE_RECORDS, Measure.OPERATOR_RECORDS_IN)) {
      assertThat(value(a, measure) + value(b, measure)).as(measure.id()).isEqualTo(600);
    }
    List<Metric> ofOneMoment = b.metrics();
    assertThat(value(ofOneMoment, Measure.SINK_RECORDS))
        .isEqualTo(value(ofOneMoment, Measure.OPERATOR_RECORDS_OUT))
        .isEqualTo(value(ofOneMoment, Measure.RECORDS_OUT))
        .isGreaterThanOrEqualTo(10);
    assertThat(value(b, Measure.CACHE_HITS)).isPositive();
    assertThat(value(a, Measure.DISK_SIZE) + value(b, Measure.CACHE_SIZE)).isPositive();
    assertThat(beans(",operator=n,node=3"))
        .singleElement()
        .satisfies(
            bean ->
                assertThat(JMX.getAttribute(bean, "operator.records.in"))
                    .isEqualTo(value(b, Measure.OPERATOR_RECORDS_IN)));
    assertThat(b.close(Patience.PATIENCE)).isTrue();
    assertThat(beans(",*")).isEmpty();
  }

  @Test
  void aStuckWorkerAndAFailureEndLivenessButNeverHoldAQueryUp() throws Exception {
    Semaphore gate = new Semaphore(0);
    var topology = Topology.builder();
    topology.stream(kafka.source())
        .keyBy(
            value -> {
              if (value.equals("wait")) {
                gate.acquireUninterruptibly();
              }
              return value.substring(0, 1);
            },
            Codec.string())
        .count("n");
    Millrace app =
        kafka.start(
            topology.allowQueries("n").build(),
            kafka.config("a").withStuckTimeout(Duration.ofMillis(300)),
            (from, to) -> {});
    TableView<String, Long> counts = app.table("n");
    try {
      kafka.sendToBoth(kafka.in, "a");
      Patience.await(() -> count(counts, "a") == 2 && app.health().ready());

      kafka.sendToBoth(kafka.in, "wait");
      Patience.await(() -> gate.hasQueuedThreads() && !app.health().live());
      assertThat(app.health().condition()).isEqualTo(Health.Condition.STUCK);
      assertThat(counts.get("a")).contains(2L);
    } finally {
      gate.release(100);
    }
    Patience.await(() -> app.health().ready());

    kafka.sendToBoth(kafka.in, "");
    Patience.await(() -> app.status().state() == RunState.FAILED);
    assertThat(app.health().live()).isFalse();
    assertThat(app.health().reason()).contains("keyBy");
  }

  private Set<ObjectName> beans(String rest) throws Exception {
    return JMX.queryNames(
        new ObjectName("io.millrace:application=" + kafka.id + ",instance=*" + rest), null);
  }

  private static double value(Millrace app, Measure measure) {
    return value(app.metrics(), measure);
  }

  private static double value(List<Metric> metrics, Measure measure) {
    return metrics.stream()
        .filter(metric -> metric.measure() == measure)
        .mapToDouble(Metric::value)
        .sum();
  }

  private static long count(TableView<String, Long> counts, String key) {
    try {
      return counts.getOrStandby(key).value().orElse(0L);
    } catch (StateUnavailableException e) {
      return -1;
    }
  }

  private static void readUntilStopped(TableView<String, Long> counts) {
    for (int turn = 0; ; turn++) {
      try {
        assertThat(counts.rangeOrStandby(Set.of(turn % 2), null, null, 100).value().rows())
            .allMatch(row -> row.value() <= 12);
      } catch (StateUnavailableException e) {
        if (e.reason() == Reason.STOPPED) {
          return;
        }
      }
    }
  }
}
