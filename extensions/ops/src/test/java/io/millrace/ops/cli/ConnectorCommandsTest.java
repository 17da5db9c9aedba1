package io.millrace.ops.cli;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.connect.Guarantee;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.ops.OnBroker;
import io.millrace.status.Measure;
import io.millrace.status.Metric;
import io.millrace.status.RunState;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that reads a file, and writes to a destination that hangs. */
class ConnectorCommandsTest {
  private static final String TOPOLOGY = ConnectorCommandsTest.class.getName();
  private static final CountDownLatch REPAIRED = new CountDownLatch(1);
  private static final AtomicInteger WRITTEN = new AtomicInteger();

  @TempDir static Path folder;

  static Topology topology() {
    var topology = Topology.builder();
    var files = FileSource.of(folder.resolve("words.txt"), Format.text());
    topology.stream(Source.from("words", files.watch(Duration.ofMillis(10), Duration.ofMillis(50))))
        .to(Sink.into("db", new Hanging()));
    return topology.build();
  }

  @Test
  void showsItsLettersAndItsSlowSinkAndDrainsThat() throws IOException {
    Files.writeString(folder.resolve("words.txt"), "one\nbad\u00ff\u001b\ntwo\n", ISO_8859_1);
    try (OnBroker broker = new OnBroker(folder)) {
      Millrace app = broker.start(topology(), broker.config("a").withWidth(1));
      await(() -> app.status().recordsIn() == 3 && sum(app, Measure.SINK_DELAY) > 0.1);

      assertThat(
              app.metrics().stream()
                  .flatMap(
                      metric ->
                          Stream.ofNullable(
                              metric.tags().getOrDefault("source", metric.tags().get("sink")))))
          .containsOnly("words", "db");
      assertThat(sum(app, Measure.LAG)).isPositive();
      assertThat(sum(app, Measure.OPERATOR_RECORDS_IN)).isEqualTo(2);
      assertThat(Run.on(broker, "lag").succeeded())
          .containsPattern("the sink 'db' has yet to publish [1-9]");
      assertThat(Run.on(broker, "dead-letters").succeeded())
          .contains(
              "UNDECODABLE",
              "(cannot be redriven)",
              "source words",
              "words.txt",
              "bad\\xff\\u{1b}");
      assertThat(Run.on(broker, "redrive", "--yes").succeeded())
          .contains("Leaving out 1 letter", "nothing to redrive");
      assertThat(Run.on(broker, "drain", "-t", TOPOLOGY).failed()).contains("is running");

      app.close(Duration.ZERO);
      await(() -> app.status().state() == RunState.STOPPED);
      REPAIRED.countDown();
      assertThat(WRITTEN).hasValue(0);
      assertThat(Run.on(broker, "drain", "-t", TOPOLOGY).succeeded()).contains("are empty");
      assertThat(WRITTEN).hasValue(2);
    }
  }

  private static double sum(Millrace app, Measure measure) {
    return app.metrics().stream()
        .filter(metric -> metric.measure() == measure)
        .mapToDouble(Metric::value)
        .sum();
  }

  private static final class Hanging implements SinkConnector<String, String> {
    @Override
    public String description() {
      return "a destination that hangs";
    }

    @Override
    public Guarantee guarantee() {
      return Guarantee.AT_LEAST_ONCE;
    }

    @Override
    public boolean needsKeys() {
      return false;
    }

    @Override
    public SinkWriter<String, String> open(Context context) {
      return batch -> {
        try {
          REPAIRED.await();
        } catch (InterruptedException e) {
          throw new InterruptedIOException();
        }
        WRITTEN.addAndGet(batch.entries().size());
      };
    }
  }
}
