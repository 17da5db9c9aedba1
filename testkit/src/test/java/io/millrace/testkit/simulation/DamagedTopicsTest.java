package io.millrace.testkit.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.status.MillraceException;
import io.millrace.testkit.formats.Damage;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Halfway through a run, a damaged copy of a record is added to an internal topic, and all state is
 * restored. That reaches every format of every operator. The formats have no checksums, since Kafka
 * and RocksDB have theirs, so damage may decode: the results are then not checked.
 */
class DamagedTopicsTest {
  private static final int SEEDS = Integer.getInteger("millrace.fuzz.seeds", 40);

  /** For half of a whole run. */
  private static final long MAX_ALLOCATED_BYTES = 512 << 20;

  static List<Scenarios.Kind> kinds() {
    return Scenarios.ALL;
  }

  @ParameterizedTest
  @MethodSource("kinds")
  @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void damageStopsTheApplicationWithItsPlaceOrIsHarmless(Scenarios.Kind kind) {
    List<String> unclear = new ArrayList<>();
    int stopped = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation simulation = new Simulation(kind, seed, new Simulation.Limits(2, Set.of()));
      simulation.auditsWatermarks = false;
      simulation.start();
      simulation.sendAllBut(0.5);
      // Taken now, because exchanges are purged as the run comes to rest.
      List<List<LogRecord>> topics = internalRecords(simulation.world);
      simulation.calm();
      simulation.machines.all.forEach(Machine::stop);
      LogRecord record = simulation.world.anyOf(simulation.world.anyOf(topics));
      String damage = "seed " + seed + ", " + addDamaged(record, simulation.world);
      long before = Damage.allocatedBytes();
      try {
        simulation.machines.add();
        simulation.sendAllBut(0);
        simulation.finish();
      } catch (MillraceException e) {
        stopped++;
        if (!namesThePlace(e, simulation.world)) {
          unclear.add(damage + ": " + e.getMessage() + " at " + origin(e));
        }
      } catch (RuntimeException | Error e) {
        unclear.add(damage + ": " + e + " at " + origin(e));
      }
      assertThat(Damage.allocatedBytes() - before).as(damage).isLessThan(MAX_ALLOCATED_BYTES);
    }
    assertThat(unclear).isEmpty();
    assertThat(stopped).isPositive();
  }

  @Test
  @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aDamagedManifestIsRefusedAtTheStartOrIsHarmless() {
    List<String> unclear = new ArrayList<>();
    int refused = 0;
    for (int seed = 0; seed < 25 * SEEDS; seed++) {
      Simulation simulation =
          new Simulation(Scenarios.named("window-chain"), seed, new Simulation.Limits(2, Set.of()));
      World world = simulation.world;
      simulation.machines.add().stop();
      LogRecord manifest = world.records(world.topics.meta()).get(0);
      world.observer.purge(world.observer.endOffsets(List.of(manifest.partition())));
      byte[] damaged = Damage.to(manifest.value(), world.random);
      world.observer.append(manifest.partition(), manifest.key(), damaged);
      String damage = new String(damaged, UTF_8);
      long before = Damage.allocatedBytes();
      try {
        simulation.machines.add();
      } catch (MillraceException e) {
        refused++;
        if (e.getMessage().startsWith("A worker failed with")) {
          unclear.add(damage + ": " + origin(e));
        }
      }
      assertThat(Damage.allocatedBytes() - before).as(damage).isLessThan(MAX_ALLOCATED_BYTES);
    }
    assertThat(unclear).isEmpty();
    assertThat(refused).isPositive();
  }

  private static String origin(Throwable e) {
    return e.getCause() == null ? e + " " + e.getStackTrace()[0] : origin(e.getCause());
  }

  private static boolean namesThePlace(MillraceException e, World world) {
    return e.getMessage().contains(world.topics.applicationId() + "-")
        || world.plan.operators().stream()
            .anyMatch(operator -> e.getMessage().contains("'" + operator.name() + "'"));
  }

  private static List<List<LogRecord>> internalRecords(World world) {
    return world.observer.topics().stream()
        .filter(topic -> world.topics.isInternal(topic))
        .filter(topic -> !topic.equals(world.topics.deadLetters()))
        .map(world::records)
        .filter(records -> !records.isEmpty())
        .toList();
  }

  private static String addDamaged(LogRecord record, World world) {
    boolean inKey = record.value() == null || (record.key() != null && world.oneIn(6));
    byte[] key = inKey ? Damage.to(record.key(), world.random) : record.key();
    byte[] value = inKey ? record.value() : Damage.to(record.value(), world.random);
    Partition partition = record.partition();
    world.cluster.produce(
        partition.topic(), partition.number(), RecordBuffer.NOW, key, value, List.of());
    return partition + " " + hex(key) + "=" + hex(value);
  }

  private static String hex(byte[] bytes) {
    return bytes == null ? "null" : HexFormat.of().formatHex(bytes);
  }
}
