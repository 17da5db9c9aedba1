package io.millrace.testkit.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.group.Environment;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Resize;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.query.Queries;
import io.millrace.process.KeyedState;
import io.millrace.process.Processor;
import io.millrace.process.ValueState;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.TableView;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.RocksStorage;
import io.millrace.state.internal.backend.Storage;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.Overview;
import io.millrace.testkit.internal.SteppedInstance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whoever meets damaged local state, it is rebuilt from the changelog and no result is wrong. */
class DamagedDiskTest extends ByHand {
  /** It sorts after the keys that a task reads as it starts. */
  private static final String DAMAGED = "many9999";

  private final AtomicInteger failedReads = new AtomicInteger();

  @Test
  void countsAreRightAfterABitFlipsInATableFile(@TempDir Path folder) throws IOException {
    count();
    countManyKeysOn(folder);
    try (Stream<Path> files = Files.list(folder.resolve("task-0"))) {
      Path table =
          files
              .filter(file -> file.toString().endsWith(".sst"))
              .max(Comparator.comparingLong(file -> file.toFile().length()))
              .orElseThrow();
      byte[] bytes = Files.readAllBytes(table);
      bytes[bytes.length / 2] ^= 1;
      Files.write(table, bytes);
    }

    assertThat(countManyKeysOn(folder)).as("retries").isEqualTo(1);
    expectManyKeysCountedTwice();
  }

  private void expectManyKeysCountedTwice() {
    new Outcome(world, Map.of())
        .expectLatest(
            "out",
            IntStream.range(0, 12_000)
                .mapToObj(key -> "many" + key)
                .collect(Collectors.toMap(Function.identity(), key -> 2L)));
  }

  /** Returns how often it went back to the last commit. */
  private long countManyKeysOn(Path folder) {
    try (Storage disk = new RocksStorage(folder, 0)) {
      Machine machine = new Machine("only", world);
      machine.instance =
          new SteppedInstance(
              world.plan, config, Tuning.DEFAULT, world.cluster.connect(), disk, machine);
      machines.all.add(machine);
      sendManyKeys();
      machines.settle();
      long retries = machine.instance.workers().get(0).snapshot().counts().retries;
      machine.stop();
      machines.all.remove(machine);
      return retries;
    }
  }

  @Test
  void userCodeThatCatchesTheFailureCommitsNothingWrong() {
    KeyedState<ValueState<Long>> seen = KeyedState.value("seen", Codec.longs());
    Processor<String, String, Long> counting =
        (key, value, context) -> {
          try {
            long count = context.state(seen).get().orElse(0L) + 1;
            context.state(seen).set(count);
            context.emit(count);
          } catch (RuntimeException e) {
            context.emit(-1L);
          }
        };
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .process("counts", Codec.longs(), counting, seen)
        .results()
        .to(Sink.kafka("out"));
    create(topology.build(), CONFIG);
    restart(stoppedWithADamagedKey());

    sendManyKeys();
    machines.settle();

    assertThat(failedReads).hasPositiveValue();
    expectManyKeysCountedTwice();
  }

  @Test
  void aQueryThatMeetsTheDamageIsToldToWaitUntilTheStateIsRebuilt() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .count("counts")
        .to(Sink.kafka("out"));
    create(topology.allowQueries("counts").build(), CONFIG);
    Machine only = stoppedWithADamagedKey();
    restart(only);
    machines.settle();
    TableView<String, Long> counts =
        new Queries(world.plan, new Overview(() -> List.of(only.instance), only, () -> {}))
            .table("counts", "");

    assertThatThrownBy(() -> counts.get(DAMAGED)).isInstanceOf(StateUnavailableException.class);
    machines.settle();

    assertThat(counts.get(DAMAGED)).contains(1L);
  }

  @Test
  void aResizeRebuildsWhatItCannotRead() {
    count();
    Machine only = stoppedWithADamagedKey();
    world.clock.advance(MemoryCluster.SESSION_TIMEOUT.toMillis());

    Environment environment =
        new Environment(world.cluster.connect(), only.disk, only, Runnable::run);
    new Resize(new Offline(config, environment, Duration.ZERO), world.plan).to(3);
    config = config.withWidth(3);
    restart(only);
    sendManyKeys();
    machines.settle();

    assertThat(failedReads).hasPositiveValue();
    expectManyKeysCountedTwice();
  }

  /** Each key has been counted once. */
  private Machine stoppedWithADamagedKey() {
    Machine only = start("only");
    sendManyKeys();
    machines.settle();
    only.stop();
    for (int task : only.disk.tasks()) {
      only.disk.damage(
          task,
          key ->
              new String(key, ISO_8859_1).contains(DAMAGED) && failedReads.incrementAndGet() > 0);
    }
    return only;
  }
}
