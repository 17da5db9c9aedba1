package io.millrace.ops.cli;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.Stamp;
import io.millrace.ops.OnBroker;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.windowing.Aggregator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One application's life, as the command line sees and changes it. */
class MaintenanceCommandsTest {
  private static final String LEAN = MaintenanceCommandsTest.class.getName() + "#lean";
  private static OnBroker broker;
  private static volatile boolean vaultIsLocked;

  static Topology lean() {
    return counting(false);
  }

  private static Topology counting(boolean withOld) {
    var topology = Topology.builder();
    var in = topology.stream(Source.kafka(broker.in, Codec.string(), Codec.string()));
    in.count("n").to(Sink.kafka(broker.out));
    if (withOld) {
      in.count("old").to(Sink.foreach((key, count) -> {}));
    } else {
      topology.dropState("old");
    }
    return topology.build();
  }

  @Test
  void describesCleansUpResizesAndResets(@TempDir Path folder) {
    try (OnBroker opened = new OnBroker(folder)) {
      broker = opened;
      assertThat(Run.on(broker, "reset", "--yes").failed()).contains("never started");
      broker.send(
          List.of(broker.record(0, "a", ""), broker.record(0, "a", ""), broker.record(0, "b", "")));
      Millrace app = broker.start(counting(true), broker.config("a"));
      await(() -> app.status().recordsIn() == 3);
      whileRunning();
      app.close();

      broker.send(
          List.of(broker.record(0, "a", ""), broker.record(1, "a", ""), broker.record(1, "b", "")));
      assertThat(Run.on(broker, "lag").succeeded())
          .contains("3 offsets left", broker.in + " 0 3 4 1", broker.in + " 1 0 2 2")
          .doesNotContain("progress");
      assertThat(Run.on(broker, "lag", "--json").json().get("lag").asLong()).isEqualTo(3);
      nothingChangesWithoutConsent();
      cleansUp();
      resizes();
      resets();
    }
  }

  static Topology encrypted() {
    var topology = Topology.builder();
    Codec<String> sealed =
        Codec.of(
            "sealed",
            text -> text.getBytes(UTF_8),
            bytes -> {
              if (vaultIsLocked) {
                throw new IllegalStateException("the key vault is locked");
              }
              return new String(bytes, UTF_8);
            });
    topology.stream(Source.kafka(broker.in, Codec.string(), Codec.string()))
        .aggregate("all", Aggregator.<String, String>of(sealed, () -> "", String::concat))
        .to(Sink.kafka(broker.out));
    return topology.build();
  }

  @Test
  void aResizeWithACodecThatThrowsGivesTheCauseAndKeepsTheState(@TempDir Path folder) {
    try (OnBroker opened = new OnBroker(folder)) {
      broker = opened;
      broker.send(List.of(broker.record(0, "a", "x")));
      try (Millrace app = broker.start(encrypted(), broker.config("a"))) {
        await(() -> app.status().recordsIn() == 1);
      }
      leaveInTheExchange("a", "y");
      String[] resize = {
        "resize", "--width", "3", "--yes", "-t", getClass().getName() + "#encrypted"
      };
      vaultIsLocked = true;
      assertThat(Run.on(broker, resize).failed())
          .contains("'all'", "Caused by java.lang.IllegalStateException: the key vault is locked")
          .doesNotContain("empty", "new name", "reset", "dropState");
      vaultIsLocked = false;
      assertThat(Run.on(broker, resize).succeeded()).contains("The width is 3");
      assertThat(broker.read(broker.out))
          .map(row -> new String(row.value(), UTF_8))
          .containsExactly("x", "xy");
    }
  }

  /** As an instance does that stops just after it has sent a record to another's task. */
  private static void leaveInTheExchange(String key, String value) {
    byte[] keyBytes = key.getBytes(UTF_8);
    ByteWriter pack = new ByteWriter();
    new ExchangeEntry(0, false, keyBytes, value.getBytes(UTF_8), new Stamp(0, 0, null))
        .appendTo(pack);
    broker.send(
        List.of(
            new ProducerRecord<>(
                broker.id + "-all-exchange", Key.of(keyBytes).partition(2), null, pack.toArray())));
  }

  private static void whileRunning() {
    assertThat(Run.on(broker, "describe").succeeded())
        .contains(
            "running, with 1 worker",
            "Width 2",
            "n count",
            "old count",
            "127.0.0.1 0, 1",
            broker.id + "-n-changelog 2");
    var json = Run.on(broker, "describe", "--json").json();
    assertThat(json.get("running").asBoolean()).isTrue();
    assertThat(json.at("/workers/0/tasks")).hasToString("[0,1]");
    assertThat(Run.on(broker, "reset", "--yes").failed()).contains("is running");
    assertThat(Run.on(broker, "resize", "--width", "3", "-t", LEAN, "--yes").failed())
        .contains("is running");
    assertThat(Run.on(broker, "clean-up", "-t", LEAN, "--yes").failed()).contains("is running");
  }

  private static void nothingChangesWithoutConsent() {
    List<String> before = broker.topics();
    assertThat(Run.on(broker, "reset").failed()).contains("no terminal", "--yes");
    assertThat(Run.on(broker, "clean-up", "-t", LEAN).failed()).contains("no terminal");
    assertThat(Run.typing("y", broker, "reset").failed()).contains("Nothing was changed");
    assertThat(Run.on(broker, "resize", "--width", "0", "-t", LEAN, "--yes").failed())
        .contains("width");
    assertThat(
            Run.on(broker, "resize", "--width", "3", "-t", LEAN, "--dry-run", "--yes").succeeded())
        .containsSubsequence("from 2 to 3", "-n-changelog", "NOT copied", "-old-changelog");
    Run asked = Run.typing("no", broker, "reset", "--json");
    assertThat(asked.err()).containsSubsequence("-n-changelog", "Type " + broker.id);
    assertThat(asked.json().has("done")).isFalse();
    assertThat(asked.json().get("topics")).hasSize(before.size() - 2);
    assertThat(broker.topics()).isEqualTo(before);
  }

  private static void cleansUp() {
    List<String> deleted = new ArrayList<>(broker.topics());
    String shown = Run.typing(broker.id, broker, "clean-up", "-t", LEAN).succeeded();
    deleted.removeAll(broker.topics());
    assertThat(deleted).contains(broker.id + "-old-changelog").isEqualTo(listed(shown));
  }

  private static void resizes() {
    Run resize = Run.on(broker, "resize", "--width", "3", "-t", LEAN, "--yes");
    assertThat(resize.succeeded()).contains("The width is 3");
    assertThat(resize.err())
        .containsSubsequence("draining", "count 'n': 0 of 2", "count 'n': 2 of 2");
    assertThat(Run.on(broker, "describe").succeeded())
        .contains("stopped", "Width 3", "Generation 1")
        .doesNotContain("old");
    assertThat(Run.on(broker, "requirements", "-t", LEAN).succeeded())
        .contains("-n-changelog-1 --partitions 3");

    try (Millrace app = broker.start(lean(), broker.config("b"))) {
      await(() -> app.status().recordsIn() == 3);
    }
    Map<String, Long> counts = new HashMap<>();
    broker
        .read(broker.out)
        .forEach(
            row -> counts.put(new String(row.key(), UTF_8), Codec.longs().decode(row.value())));
    assertThat(counts).isEqualTo(Map.of("a", 4L, "b", 2L));
  }

  private static void resets() {
    String stranger = broker.id + "-redriven";
    broker.createTopic(stranger);
    broker.send(List.of(new ProducerRecord<>(stranger, new byte[1])));
    List<String> deleted = new ArrayList<>(broker.topics());
    String shown = Run.on(broker, "reset", "--yes").succeeded();
    assertThat(broker.topics()).containsExactly(stranger, broker.in, broker.out);
    deleted.removeAll(broker.topics());
    assertThat(listed(shown)).isEqualTo(deleted);
  }

  private static List<String> listed(String output) {
    return output.lines().filter(line -> line.startsWith(" ")).map(String::strip).toList();
  }
}
