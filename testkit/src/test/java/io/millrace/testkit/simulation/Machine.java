package io.millrace.testkit.simulation;

import io.millrace.config.Config;
import io.millrace.internal.log.LogException;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Worker;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.MillraceException;
import io.millrace.testkit.internal.MemoryLog;
import io.millrace.testkit.internal.SteppedInstance;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** A host with a disk and a clock, and perhaps a running instance. The run's thread owns it. */
final class Machine implements InstantSource {
  final String name;
  MemoryStorage disk;
  MemoryStorage backup;
  MemoryLog connection;

  /** Null while it is down. */
  SteppedInstance instance;

  /** How far its clock is behind, or if negative, ahead. */
  long lagMillis;

  /** Whether time passes as its clock is read. */
  boolean slow;

  /** Whether its instance waits for others to warm its tasks up. */
  boolean leaving;

  /** Whether its code is on the stack, so that it cannot be entered again. */
  private boolean busy;

  private final World world;

  Machine(String name, World world) {
    this.name = name;
    this.world = world;
    this.disk = new MemoryStorage(name);
  }

  void start(Config config, Tuning tuning, BiConsumer<Machine, Integer> aroundDiskWrite) {
    MemoryLog own = world.cluster.connect();
    Disk watched =
        new Disk(
            disk,
            task -> {
              if (!own.hasCrashed()) {
                aroundDiskWrite.accept(this, task);
              }
            });
    connection = own;
    instance = new SteppedInstance(world.plan, config, tuning, own, watched, this);
    instance.answerLater();
    world.note(name + " starts, with " + config.workers() + " workers");
  }

  /** Leaves behind whatever a start that is cut short has created. */
  void crashInStart(Config config, Tuning tuning) {
    connection = world.cluster.connect();
    connection.failCall(1 + world.random.nextInt(16));
    try {
      instance = new SteppedInstance(world.plan, config, tuning, connection, disk, this);
    } catch (MillraceException e) {
      if (!(e.getCause() instanceof LogException cause && cause.isRetriable())) {
        throw e;
      }
      world.note(Fault.CRASH_IN_START, name + " crashes as it starts");
    }
    crash();
    connection.crashAndExpire();
  }

  boolean isUp() {
    return instance != null;
  }

  boolean isBusy() {
    return busy;
  }

  /** Code that is on the stack runs on, but can reach neither the cluster nor this disk. */
  void crash() {
    connection.crash();
    disk = disk.copy();
    instance = null;
    leaving = false;
  }

  void startLeaving() {
    leaving = true;
    instance.workers().forEach(Worker::startLeaving);
  }

  boolean isAwaited() {
    return instance.workers().stream().anyMatch(Worker::isAwaited);
  }

  void stop() {
    leaving = false;
    run(
        running -> {
          running.workers().forEach(this::stop);
          return true;
        });
    disk.close();
    instance = null;
  }

  private void stop(Worker worker) {
    try {
      worker.stop();
    } catch (StorageException e) {
      world.note(name + " reports a damaged disk as it stops");
    }
  }

  /** Runs some of the instance's code, and says whether that did anything. */
  boolean run(Predicate<SteppedInstance> code) {
    if (!isUp() || busy) {
      return false;
    }
    busy = true;
    try {
      return code.test(instance);
    } finally {
      busy = false;
    }
  }

  @Override
  public long millis() {
    if (slow && world.oneIn(8)) {
      world.clock.advance(world.random.nextInt(60));
    }
    return world.clock.millis() - lagMillis;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis());
  }
}
