package io.millrace.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.Measure;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MillraceMetricsTest {
  @TempDir Path folder;

  @Test
  void everyMetricIsAMeterThatFollowsTheInstanceUntilItIsUnbound() {
    try (var kafka = new OnBroker(folder)) {
      var topology = Topology.builder();
      topology.stream(Source.kafka(kafka.in, Codec.string(), Codec.string()))
          .count("n")
          .to(Sink.kafka(kafka.out));
      Millrace app = kafka.start(topology.build(), kafka.config("a"));
      var registry = new SimpleMeterRegistry();
      var binder = new MillraceMetrics(app, Tags.of("pod", "a"));
      binder.bindTo(registry);

      assertThat(registry.getMeters()).hasSameSizeAs(app.metrics());
      var taken =
          registry
              .get("millrace.operator.records.in")
              .tags("application.id", kafka.id, "pod", "a", "operator", "n", "node", "2")
              .functionCounter();
      assertThat(taken.count()).isZero();

      kafka.send(
          List.of(
              kafka.record(0, "a", "x"), kafka.record(1, "b", "x"), kafka.record(1, null, "x")));
      OnBroker.await(() -> taken.count() == 3);
      OnBroker.await(() -> registry.get("millrace.tasks.running").gauge().value() == 2);
      assertThat(
              registry
                  .get("millrace.dead.letters")
                  .tag("reason", "NULL_KEY")
                  .functionCounter()
                  .count())
          .isEqualTo(1);
      var commitTime = registry.get(Measure.COMMIT_TIME.id()).functionCounter();
      assertThat(commitTime.count()).isPositive();
      assertThat(commitTime.getId().getBaseUnit()).isEqualTo("seconds");

      binder.close();
      assertThat(registry.getMeters()).isEmpty();
    }
  }
}
