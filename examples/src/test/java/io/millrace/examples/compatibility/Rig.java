package io.millrace.examples.compatibility;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.examples.compatibility.Input.Event;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.RocksStorage;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.MemoryLog;
import io.millrace.testkit.internal.SteppedInstance;
import io.millrace.testkit.internal.VirtualClock;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The fixture's application: two workers on a cluster in memory, with RocksDB in a folder. It and
 * all that it uses must also compile against the released commit.
 */
final class Rig implements AutoCloseable {
  static final String ID = "app";

  /** When the first round is read: after every event's time, and on a whole minute. */
  private static final Instant FIRST_START = Input.START.plusSeconds(1200);

  private static final Config CONFIG =
      Config.of(ID, "memory.invalid:9092")
          .withWorkers(2)
          .with("memory.budget", "64m")
          .with("idle.timeout", "1h");

  final VirtualClock clock = new VirtualClock(FIRST_START);
  final MemoryCluster cluster = new MemoryCluster(clock);
  final Log log = cluster.connect();
  final Results results = new Results();
  final Oracle database;
  final Connectors connectors;
  private final Path folder;

  Rig(Path folder) throws IOException, SQLException {
    this.folder = folder;
    database = new Oracle(folder.resolve("duck.db"));
    connectors = new Connectors(folder.resolve("files"), database);
  }

  Topology topology(boolean converted) {
    results.all.clear();
    Topology.Builder topology = Topology.builder();
    Operators.addTo(topology, results, converted);
    Queries.addTo(topology, results);
    connectors.addTo(topology, results);
    return topology.build();
  }

  void send(int round) throws IOException, SQLException {
    connectors.send(round);
    for (Input.Line line : Input.round(round)) {
      Long n = line.n();
      cluster.produce(
          line.topic(),
          line.partition(),
          line.topic().equals("r") ? line.time().toEpochMilli() : RecordBuffer.NOW,
          Codec.string().encode(line.k()),
          n == null ? null : Input.EVENTS.encode(new Event(line.k(), n, line.time())),
          List.of());
    }
  }

  /** Moves the wall clock to so long after the first start. */
  void moveClockTo(int seconds) {
    clock.advance(FIRST_START.plusSeconds(seconds).toEpochMilli() - clock.millis());
  }

  List<Partition> partitions() {
    return log.describe(log.topics()).values().stream()
        .flatMap(topic -> LogScan.partitions(topic).stream())
        .toList();
  }

  Running start(Topology topology) {
    return new Running(topology);
  }

  @Override
  public void close() throws IOException, SQLException {
    try (database) {
      connectors.close();
    }
  }

  /** An instance. Closing it is a crash. */
  final class Running implements AutoCloseable {
    private static final int STEP_MILLIS = 100;

    private final MemoryLog connection = cluster.connect();
    private final RocksStorage storage = new RocksStorage(folder.resolve("state"), 0);
    private final SteppedInstance instance;

    private Running(Topology topology) {
      instance =
          new SteppedInstance(
              TopologyPlan.of(topology), CONFIG, Tuning.DEFAULT, connection, storage, clock);
    }

    void workFor(int seconds) throws IOException {
      workUntil(() -> false, seconds);
    }

    /** Says whether the condition came to hold, which it is asked after each job. */
    boolean workUntil(BooleanSupplier condition, int seconds) throws IOException {
      for (int step = 0; step < 4 * seconds * 1000 / STEP_MILLIS; step++) {
        connectors.serve();
        instance.workers().forEach(worker -> worker.step(Duration.ZERO));
        while (instance.runJob(true)) {
          if (condition.getAsBoolean()) {
            return true;
          }
        }
        clock.advance(step % 4 == 3 ? STEP_MILLIS : 0);
      }
      return false;
    }

    void stop() {
      instance.workers().forEach(Worker::stop);
    }

    @Override
    public void close() {
      connection.crashAndExpire();
      instance.workers().forEach(Worker::abort);
      while (instance.hasJobs()) {
        instance.runJob(true);
      }
      storage.close();
    }
  }
}
