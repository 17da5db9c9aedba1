package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Config;
import io.millrace.internal.engine.Vitals;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Worker;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import io.millrace.testkit.internal.SteppedInstance;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The machines of one run, and the order in which their threads work. Its thread owns them. */
final class Machines {
  /** Longer than a session, and than any interval or pause of the engine. */
  static final int LULL_MILLIS = 6_100;

  private static final int MAX_ROUNDS = 50_000;
  private static final int MAX_LULLS = 100;

  final List<Machine> all = new ArrayList<>();
  BiConsumer<Machine, Integer> aroundDiskWrite = (machine, task) -> {};
  Runnable beforeStart = () -> {};
  boolean startsFail;
  Consumer<Worker> beforeStep = worker -> {};
  private final World world;
  private final Config[] configs;
  private final Tuning tuning;
  private int added;

  Machines(World world, Config config, Tuning tuning) {
    this.world = world;
    this.configs = new Config[] {config, world.oneIn(2) ? config : config.withWorkers(2)};
    this.tuning = tuning;
  }

  Machine add() {
    Machine machine = new Machine("m" + added++, world);
    all.add(machine);
    start(machine);
    return machine;
  }

  Config config() {
    return configs[0];
  }

  void setWidth(int width) {
    Arrays.setAll(configs, i -> configs[i].withWidth(width));
  }

  void start(Machine machine) {
    beforeStart.run();
    Config config = configs[world.random.nextInt(2)];
    if (world.oneIn(2)) {
      config = config.withZone("zone-" + world.random.nextInt(2));
    }
    if (startsFail && world.oneIn(2)) {
      machine.crashInStart(config, tuning);
    }
    machine.start(config, tuning, (at, task) -> aroundDiskWrite.accept(at, task));
  }

  List<Machine> up() {
    return all.stream().filter(Machine::isUp).toList();
  }

  /** One step of any worker, or one waiting commit or checkpoint. */
  void work() {
    world
        .anyOf(all)
        .run(
            instance ->
                (world.oneIn(2) && instance.runJob(!world.oneIn(4)))
                    || (world.oneIn(2) && instance.answer(!world.oneIn(4)))
                    || step(world.anyOf(instance.workers())));
  }

  /** Runs every thread in turn until none has more to do, however long it waits. */
  void settle() {
    int lulls = 0;
    int quietRounds = 0;
    boolean workedSinceLull = true;
    for (int round = 0; round < MAX_ROUNDS && lulls < MAX_LULLS; round++) {
      boolean worked = false;
      for (Machine machine : all) {
        worked |= machine.run(this::stepAll);
      }
      workedSinceLull |= worked;
      quietRounds = worked ? 0 : quietRounds + 1;
      if (quietRounds >= (!world.plan.readsKafka() ? 8 : world.cluster.isRebalancing() ? 4 : 2)) {
        if (!workedSinceLull && haveSettled()) {
          return;
        }
        world.clock.advance(LULL_MILLIS);
        lulls++;
        quietRounds = 0;
        workedSinceLull = false;
      }
    }
    throw new AssertionError(
        "It does not finish, although the faults have stopped: "
            + new Vitals(RunState.RUNNING, SteppedInstance.snapshots(instances())).status());
  }

  /** At rest, each task has as many standbys as there is room for, and none is behind. */
  void expectStandbys(int width) {
    Map<Integer, Integer> counts = new TreeMap<>();
    for (Worker.Snapshot worker : SteppedInstance.snapshots(instances())) {
      for (Status.Task standby : worker.standbys()) {
        assertThat(standby.lag()).as("the lag of %s", standby).isZero();
        counts.merge(standby.id(), 1, Integer::sum);
      }
    }
    int wanted = Math.min(configs[0].standbys(), up().size() - 1);
    for (int task = 0; task < width; task++) {
      assertThat(counts.getOrDefault(task, 0)).as("standbys of task %d", task).isEqualTo(wanted);
    }
  }

  private boolean haveSettled() {
    return !world.cluster.isRebalancing() && SteppedInstance.haveSettled(instances());
  }

  private List<SteppedInstance> instances() {
    return up().stream().map(machine -> machine.instance).toList();
  }

  boolean stepWithoutAnswers(SteppedInstance instance) {
    boolean worked = false;
    for (Worker worker : instance.workers()) {
      worked |= step(worker);
    }
    // A job is not counted: the step that takes its result is.
    while (instance.hasJobs()) {
      instance.runJob(true);
    }
    return worked;
  }

  private boolean step(Worker worker) {
    beforeStep.accept(worker);
    return worker.step(Duration.ZERO);
  }

  /** Admin calls go on at rest, so only what comes of an answer counts as work. */
  boolean stepAll(SteppedInstance instance) {
    boolean worked = stepWithoutAnswers(instance);
    for (int left = 3; left > 0 && instance.answer(true); left--) {
      while (instance.answer(true)) {}
      worked |= stepWithoutAnswers(instance);
    }
    return worked;
  }
}
