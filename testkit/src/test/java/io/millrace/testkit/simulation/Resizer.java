package io.millrace.testkit.simulation;

import io.millrace.internal.group.Environment;
import io.millrace.internal.log.LogException;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Resize;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.status.MillraceException;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.MemoryLog;
import java.time.Duration;
import java.time.InstantSource;

/** Takes a run's instances down, changes the width, and starts them again. */
record Resizer(World world, Machines machines) {
  /** Returns the width afterwards. */
  int to(int width) {
    for (Machine machine : machines.up()) {
      if (world.oneIn(2)) {
        machine.stop();
      } else {
        machine.crash();
      }
    }
    while (!tryResize(world.oneIn(6) ? 1 + world.random.nextInt(7) : width) || width() != width) {
      world.note("the resize is not done");
    }

    machines.setWidth(width());
    machines.all.forEach(machines::start);
    return width();
  }

  /** Each try may die at any request, and may run on another disk. */
  private boolean tryResize(int width) {
    world.clock.advance(MemoryCluster.SESSION_TIMEOUT.toMillis());
    world.note(Fault.RESIZE, "resize to " + width);
    MemoryLog log = world.cluster.connect();
    MemoryStorage disk =
        world.oneIn(2) ? new MemoryStorage("spare") : world.anyOf(machines.all).disk.copy();
    // Time must pass, for a pause after a failure to end.
    InstantSource clock =
        () -> {
          world.clock.advance(1);
          return world.clock.instant();
        };
    try {
      Offline offline =
          new Offline(
              machines.config(), new Environment(log, disk, clock, Runnable::run), Duration.ZERO);
      log.failCall(world.oneIn(3) ? 0 : 1 + world.random.nextInt(world.anyOf(100, 400, 1000)));
      new Resize(offline, world.plan).to(width);
      return true;
    } catch (LogException | MillraceException e) {
      if (!((e instanceof LogException ? e : e.getCause()) instanceof LogException failure
          && failure.isRetriable())) {
        throw e;
      }
      return false;
    } finally {
      log.crash();
    }
  }

  private int width() {
    MetaTopic meta = new MetaTopic(world.observer, world.topics.applicationId());
    meta.read();
    world.topics = meta.latest().topics(world.topics.applicationId());
    return meta.latest().width();
  }
}
