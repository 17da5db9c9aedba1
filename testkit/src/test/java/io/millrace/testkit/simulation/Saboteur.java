package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.MemoryLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes the faults of one run happen, and mends them later. The run's thread owns it. */
final class Saboteur {
  private static final int MAX_MACHINES = 5;

  /** The engine gives up on a task whose state is damaged more often than this in a row. */
  private static final int MAX_DAMAGES = 3;

  private record Repair(long tick, Runnable action) {}

  private final World world;
  private final Machines machines;
  private final Producer producer;
  private final Set<Fault> allowed;
  private final Runnable beforeCompaction;
  private final Runnable othersWork;
  private final HandoverAudit handovers;
  private final List<Repair> repairs = new ArrayList<>();
  private long tick;
  private int damages;

  /** A fault that waits for the moment that it needs, and how many such moments it lets pass. */
  private Fault lurking;

  private int momentsToPass;

  /** Whether the lurking fault counts every send of a commit as a moment. */
  private boolean aimed;

  Saboteur(
      World world,
      Machines machines,
      Producer producer,
      Set<Fault> allowed,
      Runnable beforeCompaction,
      Runnable othersWork) {
    this.world = world;
    this.machines = machines;
    this.producer = producer;
    this.allowed = allowed;
    this.beforeCompaction = beforeCompaction;
    this.othersWork = othersWork;
    this.handovers = new HandoverAudit(world);
    world.cluster.setRequestHook(handovers::request);
    world.cluster.setWriterHook(this::inCommit);
    machines.aroundDiskWrite = this::inDiskWrite;
    machines.startsFail = allowed.contains(Fault.CRASH_IN_START);
  }

  /** Makes the repairs that are due. */
  void tick() {
    tick++;
    repairUpTo(tick);
    // The one in a hundred is a close() that has run out of patience.
    anyLeaver().filter(machine -> !machine.isAwaited() || world.oneIn(100)).ifPresent(this::stop);
  }

  /** Ends every fault. */
  void mend() {
    lurking = null;
    while (!repairs.isEmpty()) {
      repairUpTo(Long.MAX_VALUE);
    }
    for (Machine machine : machines.all) {
      machine.connection.failCall(0);
      machine.connection.setSlowToSync(false);
      machine.lagMillis = 0;
      machine.slow = false;
    }
  }

  /** Call at rest. Stops an instance that is leaving, and says whether there was one. */
  boolean finishLeaving() {
    Optional<Machine> leaver = anyLeaver();
    leaver.ifPresent(
        machine -> {
          assertThat(machine.isAwaited()).as("%s still waits to leave", machine.name).isFalse();
          stop(machine);
        });
    return leaver.isPresent();
  }

  private Optional<Machine> anyLeaver() {
    return machines.all.stream().filter(each -> each.leaving && !each.isBusy()).findFirst();
  }

  /** Call between steps, when no machine is busy. */
  void strike(Fault fault) {
    Machine machine = world.anyOf(machines.all);
    switch (fault) {
      case CRASH, CRASH_IN_START -> crash(Fault.CRASH, machine, "between steps");
      case CRASH_IN_COMMIT, UNKNOWN_OUTCOME, FREEZE_IN_COMMIT -> lurk(fault, 30);
      case CRASH_IN_DISK_WRITE, DAMAGED_DISK -> lurk(fault, 4);
      case TIMEOUT -> {
        world.note(fault, "a request of " + machine.name + " will time out");
        machine.connection.failCall(1 + world.random.nextInt(20));
      }
      case UNREADABLE_DISK -> spoil(machine);
      case ZOMBIE -> silence(machine);
      case MISSED_SHARE -> {
        world.note(fault, machine.name + " is slow to learn its share");
        machine.connection.setSlowToSync(true);
        scale(world.anyOf(machines.all));
      }
      case LEAVING -> {
        if (machine.isUp() && !machine.leaving) {
          world.note(fault, machine.name + " starts to leave");
          machine.startLeaving();
        }
      }
      case SCALING -> scale(machine);
      case STALE_DISK -> machine.backup = machine.disk.copy();
      case LOST_DISK -> crash(Fault.CRASH, machine, "and may lose its disk");
      case COMPACTION -> compact();
      case LONG_OUTAGE -> outage();
      case SLOW_PARTITION -> holdBack();
      case CLOCK_JUMP -> jump(machine);
      case ABORTED_INPUT -> later(100, producer.openTransaction()::close);
      case SLOW_CODE -> {
        machine.slow = !machine.slow;
        world.note(fault, machine.name + (machine.slow ? " is slow" : " is fast again"));
      }
      case IDLENESS -> world.clock.advance(world.random.nextInt(3000));
      case TINY_CACHE,
          ADDED_PARTITIONS,
          RESIZE,
          FAILING_CODEC,
          EXPIRING_OFFSETS,
          PRODUCER_OUTAGE -> {}
    }
  }

  /** Has a fault of a commit or a disk write strike once, after letting so many moments pass. */
  void aim(Fault fault, int moment) {
    lurking = fault;
    momentsToPass = moment;
    aimed = true;
  }

  private void lurk(Fault fault, int maxMoments) {
    lurking = fault;
    momentsToPass = world.random.nextInt(maxMoments);
  }

  private Fault springs(Fault... kinds) {
    Fault fault = lurking;
    if (fault == null || !List.of(kinds).contains(fault) || momentsToPass-- > 0) {
      return null;
    }
    lurking = null;
    return fault;
  }

  private void inCommit(
      MemoryLog connection, String writer, MemoryCluster.Step step, MemoryCluster.Phase phase) {
    if (step == MemoryCluster.Step.COMMIT
        && phase == MemoryCluster.Phase.BEFORE
        && connection != world.observer) {
      AnchorAudit.check(world, writer);
      handovers.commit(connection, writer);
    }
    // A commit has many sends and one of each other step, which would otherwise be hit too seldom.
    if (lurking == null
        || connection == world.observer
        || (step == MemoryCluster.Step.SEND && !aimed && !world.oneIn(4))) {
      return;
    }
    Fault fault = springs(Fault.CRASH_IN_COMMIT, Fault.UNKNOWN_OUTCOME, Fault.FREEZE_IN_COMMIT);
    if (fault == null) {
      return;
    }
    Machine machine =
        machines.all.stream().filter(each -> each.connection == connection).findAny().orElseThrow();
    String where = phase + " " + step + " of " + writer;
    if (fault == Fault.CRASH_IN_COMMIT) {
      crash(fault, machine, where);
    } else if (fault == Fault.UNKNOWN_OUTCOME) {
      world.note(fault, "no answer " + where);
      throw LogException.retriable("The request timed out", null);
    } else {
      freeze(machine, where);
    }
  }

  private void inDiskWrite(Machine machine, int task) {
    Fault fault = springs(Fault.CRASH_IN_DISK_WRITE, Fault.DAMAGED_DISK);
    if (fault == Fault.CRASH_IN_DISK_WRITE) {
      crash(fault, machine, "at a write to task " + task);
    } else if (fault == Fault.DAMAGED_DISK && damages++ < MAX_DAMAGES) {
      world.note(fault, machine.name + " finds task " + task + " damaged");
      throw new StorageException("Local state is damaged", null, task);
    }
  }

  private void spoil(Machine machine) {
    List<Integer> tasks = List.copyOf(machine.disk.tasks());
    if (!tasks.isEmpty() && damages++ < MAX_DAMAGES) {
      int task = world.anyOf(tasks);
      int share = world.anyOf(1, 3, 10);
      world.note(
          Fault.UNREADABLE_DISK,
          machine.name + " cannot read one in " + share + " keys of task " + task);
      machine.disk.damage(task, key -> Arrays.hashCode(key) % share == 0);
    }
  }

  private void freeze(Machine machine, String where) {
    world.note(Fault.FREEZE_IN_COMMIT, machine.name + " freezes " + where);
    boolean dropped = world.oneIn(2);
    if (machines.all.size() < MAX_MACHINES && (machines.up().size() == 1 || world.oneIn(3))) {
      machines.add();
    }
    machine.connection.setSilent(dropped);
    if (dropped) {
      passSession();
    }
    for (int turns = world.random.nextInt(120); turns > 0; turns--) {
      othersWork.run();
    }
    machine.connection.setSilent(false);
    world.note(machine.name + " thaws" + (dropped ? ", out of the group" : ""));
  }

  private void crash(Fault fault, Machine machine, String when) {
    if (machine.isUp()) {
      world.note(fault, machine.name + " crashes " + when);
      machine.crash();
      later(20, this::passSession);
      later(60, () -> reboot(machine));
    }
  }

  private void reboot(Machine machine) {
    if (machine.isBusy()) {
      later(5, () -> reboot(machine));
    } else if (!machine.isUp() && machines.all.contains(machine)) {
      if (allowed.contains(Fault.LOST_DISK) && world.oneIn(3)) {
        world.note(Fault.LOST_DISK, machine.name + " has lost its disk");
        machine.disk = new MemoryStorage(machine.name + "-" + tick);
      } else if (machine.backup != null && world.oneIn(2)) {
        world.note(Fault.STALE_DISK, machine.name + " is restored from a backup");
        machine.disk = machine.backup.copy();
      }
      machines.start(machine);
    }
  }

  private void silence(Machine machine) {
    MemoryLog connection = machine.connection;
    world.note(Fault.ZOMBIE, machine.name + " loses touch with the group");
    connection.setSilent(true);
    later(10, this::passSession);
    later(150, () -> connection.setSilent(false));
  }

  private void scale(Machine machine) {
    if (machines.all.size() < MAX_MACHINES && world.oneIn(2)) {
      machines.add();
    } else if (machine.isUp()) {
      stop(machine);
    }
  }

  private void stop(Machine machine) {
    world.note(Fault.SCALING, machine.name + " stops");
    machine.stop();
    if (machines.all.size() > 1 && world.oneIn(2)) {
      machines.all.remove(machine);
    } else {
      later(40, () -> reboot(machine));
    }
  }

  private void compact() {
    world.note(Fault.COMPACTION, "compaction");
    beforeCompaction.run();
    world.observer.topics().forEach(world.cluster::compact);
  }

  /** As in Kafka, a tombstone outlives the pass that removed its key's values by a day. */
  private void outage() {
    if (world.oneIn(3)) {
      machines.all.forEach(machine -> crash(Fault.LONG_OUTAGE, machine, "for a day"));
      world.clock.advance(MemoryCluster.TRANSACTION_TIMEOUT.toMillis());
      compact();
      world.clock.advance(Duration.ofHours(25).toMillis());
      compact();
    }
  }

  private void holdBack() {
    Partition partition =
        world.anyOf(world.partitions(world.anyOf(List.copyOf(world.observer.topics()))));
    world.note(Fault.SLOW_PARTITION, partition + " is slow");
    world.cluster.setHeldBack(partition, true);
    later(300, () -> world.cluster.setHeldBack(partition, false));
  }

  private void jump(Machine machine) {
    if (world.oneIn(2)) {
      machine.lagMillis = world.anyOf(0, 50, 2_000, 120_000, -2_000, -120_000);
      world.note("the clock of " + machine.name + " is " + machine.lagMillis + " ms behind");
    } else {
      world.clock.advance(world.anyOf(1_000, 7_000, 31_000, 310_000, 3_700_000));
      world.note(Fault.CLOCK_JUMP, "the clock has jumped");
    }
  }

  private void passSession() {
    world.clock.advance(MemoryCluster.SESSION_TIMEOUT.toMillis());
  }

  private void later(int maxTicks, Runnable action) {
    repairs.add(new Repair(tick + 1 + world.random.nextInt(maxTicks), action));
  }

  private void repairUpTo(long last) {
    if (!repairs.isEmpty()) {
      List<Repair> due = repairs.stream().filter(repair -> repair.tick() <= last).toList();
      repairs.removeIf(repair -> repair.tick() <= last);
      due.forEach(repair -> repair.action().run());
    }
  }
}
