package io.millrace.ops.cli;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.ops.OnBroker;
import io.millrace.state.Codec;
import io.millrace.status.Health;
import io.millrace.status.Health.Symptom;
import io.millrace.status.Lag;
import io.millrace.status.Measure;
import io.millrace.status.Metric;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both applications run at once, since most of the time goes in waiting. */
class TrueLagTest {
  private static final int RECORDS = 30_000;
  private static final long AGE_SECONDS = 600;

  @Test
  void slowAndBlockedCodeShowTheBrokersLagAndWhereTheyAre(@TempDir Path folder) throws Exception {
    Semaphore gate = new Semaphore(0);
    try (OnBroker slow = new OnBroker(folder);
        OnBroker blocked = new OnBroker(folder)) {
      Millrace slowApp =
          start(slow, value -> after(() -> LockSupport.parkNanos(20_000_000), value));
      Millrace blockedApp =
          start(blocked, value -> after(() -> gate.acquireUninterruptibly(), value));
      try {
        await(() -> slowApp.health().well() && blockedApp.health().well());
        long written = System.currentTimeMillis() - 1000 * AGE_SECONDS;
        blocked.send(records(blocked, written));
        // The second lot comes while the worker is busy with the first, and fetches nothing.
        slow.send(records(slow, written));
        await(() -> slowApp.status().recordsIn() > 0);
        slow.send(records(slow, written));

        await(() -> symptoms(blockedApp).contains(Symptom.BLOCKED));
        assertThat(blockedApp.health().ready()).isTrue();
        assertThat(blockedApp.health().reason())
            .containsPattern("blocked for \\d+ s in mapValues.*TrueLagTest.java:\\d+");
        allAgree(blocked, blockedApp, RECORDS, written);

        await(() -> symptoms(slowApp).contains(Symptom.SLOW));
        assertThat(slowApp.health().findings())
            .anyMatch(finding -> finding.detail().startsWith("It is slow in mapValues"));
        allAgree(slow, slowApp, 2 * RECORDS, written);
      } finally {
        gate.release(RECORDS);
      }
      await(() -> blockedApp.status().lag() == 0 && blockedApp.health().well());
      assertThat(sum(blockedApp, Measure.SOURCE_BEHIND)).isZero();

      blockedApp.close();
      blocked.admin.deleteConsumerGroups(List.of(blocked.id)).all().get();
      assertThat(Run.on(blocked, "lag").succeeded()).contains("its lag is unknown");
    }
  }

  private static void allAgree(OnBroker broker, Millrace app, long sent, long writtenMillis)
      throws Exception {
    long committed =
        broker
            .admin
            .listConsumerGroupOffsets(broker.id)
            .partitionsToOffsetAndMetadata()
            .get()
            .entrySet()
            .stream()
            .filter(entry -> entry.getKey().topic().equals(broker.in))
            .mapToLong(entry -> entry.getValue().offset())
            .sum();
    var printed = Run.on(broker, "lag", "--json").json().get("inputs").get(0);
    List<Lag> lags = app.status().lags();
    assertThat(
            Map.of(
                "millrace.lag", sum(app, Measure.LAG),
                "millrace.source.lag", sum(app, Measure.SOURCE_LAG),
                "status", app.status().lag(),
                "partitions", lags.stream().mapToLong(Lag::records).sum(),
                "command", printed.get("lag").asLong()))
        .allSatisfy(
            (where, lag) ->
                assertThat(lag).as(where).isCloseTo(sent - committed, withinPercentage(10)));
    long age = Duration.ofMillis(System.currentTimeMillis() - writtenMillis).toSeconds();
    assertThat(
            List.of(
                sum(app, Measure.SOURCE_BEHIND),
                lags.get(0).behind().toSeconds(),
                printed.get("seconds").asLong()))
        .allSatisfy(seconds -> assertThat(seconds).isCloseTo(age, within(age / 20)));
  }

  private static Millrace start(OnBroker broker, UnaryOperator<String> code) {
    var topology = Topology.builder();
    topology.stream(Source.kafka(broker.in, Codec.string(), Codec.string()))
        .mapValues(code)
        .to(Sink.kafka(broker.out, Codec.string(), Codec.string()));
    return broker.start(topology.build(), broker.config("a"));
  }

  private static String after(Runnable wait, String value) {
    wait.run();
    return value;
  }

  private static List<ProducerRecord<byte[], byte[]>> records(OnBroker broker, long timestamp) {
    byte[] bytes = "x".getBytes(UTF_8);
    return IntStream.range(0, RECORDS)
        .mapToObj(i -> new ProducerRecord<>(broker.in, i % 2, timestamp, bytes, bytes))
        .toList();
  }

  private static List<Symptom> symptoms(Millrace app) {
    return app.health().findings().stream().map(Health.Finding::symptom).toList();
  }

  private static long sum(Millrace app, Measure measure) {
    return (long)
        app.metrics().stream()
            .filter(metric -> metric.measure() == measure)
            .mapToDouble(Metric::value)
            .sum();
  }
}
