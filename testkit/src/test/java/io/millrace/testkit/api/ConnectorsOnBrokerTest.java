package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.Patience;
import io.millrace.testkit.connect.Destination;
import io.millrace.testkit.connect.Folder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Connectors on real threads, Kafka and RocksDB. */
class ConnectorsOnBrokerTest {
  @TempDir Path state;

  private final Destination<String, Long> files = Destination.publishing(Duration.ofHours(1));

  @Test
  void aBoundedApplicationStopsByItselfAndRedoesNothing() throws Exception {
    Folder folder = new Folder(Folder.Kind.BOUNDED);
    folder.linesPerRead = 1_000;
    for (int file = 0; file < 6; file++) {
      folder.put(
          "f" + file,
          LongStream.range(5_000L * file, 5_000L * (file + 1))
              .mapToObj(n -> "k" + n % 3 + "," + n)
              .toList());
    }
    Destination<String, Long> counts = Destination.storingOffsets();
    var builder = Topology.builder();
    var known =
        builder.globalTable(
            Source.from(
                "known", new Folder(Folder.Kind.BOUNDED).put("all", "k0,0", "k1,0", "k2,0")));
    var stream =
        builder.stream(Source.from("lines", folder))
            .join(known, (key, n) -> key, Long::sum)
            .withValueCodec(Codec.longs());
    stream.to(Sink.into("rows", files));
    stream.count("n").to(Sink.into("counts", counts));
    Topology topology = builder.build();
    try (var broker = new OnBroker(state)) {
      Config config =
          broker.config("a").withWorkers(2).with("kafka.consumer.heartbeat.interval.ms", "50");
      assertThat(
              broker.start(topology, config, (from, to) -> {}).awaitTermination(Patience.PATIENCE))
          .isTrue();
      assertThat(files.values().stream().sorted().toList())
          .isEqualTo(LongStream.range(0, 30_000).boxed().toList());
      assertThat(counts.latest()).isEqualTo(Map.of("k0", 10_000L, "k1", 10_000L, "k2", 10_000L));

      folder.put("new", "k0,30000");
      assertThat(
              broker.start(topology, config, (from, to) -> {}).awaitTermination(Patience.PATIENCE))
          .isTrue();
      assertThat(files.values()).hasSize(30_001);
      assertThat(counts.latest()).containsEntry("k0", 10_001L);
      assertThat(List.of(folder.openReaders.get(), files.openWriters.get())).containsOnly(0);
    }
  }

  @Test
  void aBlockedReaderHoldsNothingUpAndACloseFlushesAndPurges() throws Exception {
    Folder blocked = new Folder(Folder.Kind.ENDLESS).put("a");
    blocked.hazard =
        () -> {
          while (blocked.openReaders.get() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.park();
          }
        };
    try (var broker = new OnBroker(state)) {
      broker.create(broker.in);
      broker.sendToBoth(broker.in, "1", "2");
      var topology = Topology.builder();
      topology.stream(Source.from("blocked", blocked))
          .merge(topology.stream(broker.source()).mapValues(text -> Long.valueOf(text)))
          .withValueCodec(Codec.longs())
          .to(Sink.into("rows", files));
      Millrace app = broker.start(topology.build(), broker.config("a"), (from, to) -> {});
      Patience.await(() -> app.status().recordsOut() == 4 && blocked.openReaders.get() == 1);
      assertThat(files.values()).isEmpty();
      assertThat(app.close(Patience.PATIENCE)).isTrue();
      assertThat(files.values()).containsExactlyInAnyOrder(1L, 1L, 2L, 2L);
      assertThat(blocked.openReaders).hasValue(0);
      Patience.await(
          () -> broker.offsets(broker.id + "-rows-exchange", OffsetSpec.earliest()) >= 2);
    }
  }
}
