package io.millrace.testkit.simulation;

import io.millrace.config.Config;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.wire.Watermarks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * One run of a scenario on several instances, under faults. The seed decides all of it: width,
 * partitions, tuning, input, the order of every thread's steps, and each fault.
 *
 * <p>Input is sent while faults strike. Then they are mended, and the run must come to rest. Event
 * time is closed, again under faults, and the scenario checks what was committed.
 */
final class Simulation {
  /** What a test fixes, in place of the seed. A width of 0 leaves that to the seed. */
  record Limits(int width, Set<Fault> faults) {
    static final Limits NONE = new Limits(0, Set.of(Fault.values()));
  }

  private static final int IDLE_MILLIS = 30_000;

  final World world;
  final Machines machines;
  final Saboteur saboteur;
  private final Scenario scenario;
  private int width;
  private final List<Fault> faults;
  private final Script script;
  private final Producer producer;
  private final WatermarkAudit audit;
  private final int ticksPerFault;
  private final int burst;
  boolean auditsWatermarks = true;

  Simulation(Scenarios.Kind kind, long seed, Limits limits) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    scenario = kind.make().apply(random);
    world = new World(random, TopologyPlan.of(scenario.topology()));
    width = limits.width() > 0 ? limits.width() : anyWidth();
    faults =
        Stream.of(Fault.values())
            .filter(limits.faults()::contains)
            .filter(fault -> random.nextBoolean() && !isExempt(fault))
            .toList();
    ticksPerFault = world.anyOf(15, 40, 100);
    int size = faults.contains(Fault.TINY_CACHE) && world.oneIn(2) ? 600 : world.anyOf(20, 80, 200);
    burst = 1 + size / (width > 32 ? 4 : world.anyOf(4, 12, 30));
    script = new Script(random, size);
    scenario.generate(random, script);
    producer = new Producer(world, width);
    world.cluster.setPollSize(
        width > 32 ? 500 : Math.max(size / 100, world.anyOf(1, 3, 10, 50, 500)));
    world.cluster.setPollOrder(world.oneIn(2) ? random : null);
    Tuning tuning = anyTuning();
    machines = new Machines(world, scenario.configure(anyConfig()), tuning);
    audit = new WatermarkAudit(world);
    saboteur = new Saboteur(world, machines, producer, Set.copyOf(faults), audit::run, this::tick);
    world.note("width " + width + ", " + size + " records, " + faults + ", " + tuning);
  }

  private boolean isExempt(Fault fault) {
    return scenario.exempt().contains(fault)
        || (fault == Fault.PRODUCER_OUTAGE && scenario.exempt().contains(Fault.IDLENESS));
  }

  /** Whether all its input can be written before any of it is read. */
  boolean canBeBacklog() {
    return script.lines.stream()
        .allMatch(line -> line instanceof Script.Send || line instanceof Script.Pause);
  }

  /**
   * Starts only once the input of another run of this seed has been written. Throws if a check
   * fails.
   */
  void runAsBacklogOf(Simulation live) {
    script.lines.clear();
    world.clock.advance(live.world.clock.millis() - world.clock.millis());
    producer.repeat(live.producer);
    start();
    storm(world.random.nextInt(300));
    finish();
    check();
  }

  /** What is known not to depend on the commits, by output topic. */
  Map<String, Object> results() {
    return scenario.results(new Outcome(world, producer.sent));
  }

  /** Throws if a check fails. */
  void run() {
    start();
    sendAllBut(0);
    finish();
    check();
  }

  void start() {
    send(world.oneIn(3) ? world.random.nextInt(script.size()) : 0);
    for (int count = world.anyOf(1, 2, 2, 3); count > 0; count--) {
      machines.add();
    }
  }

  /** Sends the script, under faults, until at most this share of it is left. */
  void sendAllBut(double share) {
    while (script.lines.size() > share * script.size()) {
      if (script.lines.peek() instanceof Script.Barrier) {
        script.lines.remove();
        calm();
      }
      send(1 + world.random.nextInt(2 * burst));
      storm(world.random.nextInt(40));
    }
  }

  /** Brings the run to rest, and then closes event time. */
  void finish() {
    storm(world.random.nextInt(100));
    calm();
    if (world.plan.tracksTime()) {
      audit(
          () ->
              audit.expectCaughtUp(
                  width,
                  faults.contains(Fault.IDLENESS) && !faults.contains(Fault.PRODUCER_OUTAGE)));
      closeTime();
    }
    if (!scenario.aftermath().isZero()) {
      world.clock.advance(scenario.aftermath().toMillis());
      storm(world.random.nextInt(100));
      calm();
    }
  }

  void check() {
    Outcome outcome = new Outcome(world, producer.sent);
    scenario.check(outcome);
    outcome.checkDeadLetters();
  }

  void send(int most) {
    for (int i = 0; i < most; i++) {
      if (script.lines.peek() instanceof Script.Send line) {
        producer.send(line);
      } else if (script.lines.peek() instanceof Script.Act act) {
        act.action().run();
      } else if (script.lines.peek() instanceof Script.Pause pause) {
        world.clock.advance(pause.millis());
      } else {
        return;
      }
      script.lines.remove();
    }
  }

  private void closeTime() {
    world.note("time closes");
    machines.beforeStep =
        worker ->
            world.plan.sources().stream()
                .filter(source -> source.node().hasEventTime())
                .forEach(source -> worker.raiseWatermark(source.index(), Watermarks.TIME_LIMIT));
    storm(world.random.nextInt(100));
    calm();
    audit(() -> audit.expectClosed(width));
  }

  private void storm(int ticks) {
    for (int i = 0; i < ticks; i++) {
      if (!faults.isEmpty() && world.oneIn(ticksPerFault)) {
        Fault fault = world.anyOf(faults);
        if (fault == Fault.ADDED_PARTITIONS) {
          addPartitions();
        } else if (fault == Fault.FAILING_CODEC) {
          if (scenario.failCodecs(1 + world.random.nextInt(3))) {
            world.note(fault, "codecs will fail");
          }
        } else if (fault == Fault.EXPIRING_OFFSETS) {
          if (world.oneIn(4)) {
            runRarely();
          }
        } else if (fault == Fault.PRODUCER_OUTAGE) {
          if (world.oneIn(2)) {
            interruptProducer();
          }
        } else if (fault == Fault.RESIZE) {
          if (world.oneIn(3)) {
            resize();
          }
        } else {
          saboteur.strike(fault);
        }
      }
      tick();
    }
  }

  private void runRarely() {
    world.note(Fault.EXPIRING_OFFSETS, "eight days pass, with a short run in the middle");
    for (int half = 0; half < 2; half++) {
      calm();
      machines.all.forEach(Machine::stop);
      // Kafka removes a key's values a day before it removes their tombstone.
      saboteur.strike(Fault.COMPACTION);
      world.clock.advance(Duration.ofDays(4).toMillis());
      world.cluster.expireOffsets(world.topics.applicationId(), Duration.ofDays(7));
      machines.all.forEach(machines::start);
    }
  }

  private void interruptProducer() {
    List<Script.Send> heldUp = new ArrayList<>();
    while (heldUp.size() < 4 * burst
        && script.lines.peek() instanceof Script.Send line
        && line.time() != Script.NOW) {
      heldUp.add(line);
      script.lines.remove();
    }
    if (!heldUp.isEmpty()) {
      calm();
      world.note(
          Fault.PRODUCER_OUTAGE,
          "the producer is down, and holds up " + heldUp.size() + " records");
      world.clock.advance(IDLE_MILLIS + 5_000);
      calm();
      producer.catchUp(
          heldUp,
          () -> {
            for (int millis = 0; millis < IDLE_MILLIS / 6; millis += 50) {
              machines.all.forEach(machine -> machine.run(machines::stepAll));
              world.clock.advance(50);
            }
          });
    }
  }

  /** Time may move on without a partition until the application has noticed it. */
  private void addPartitions() {
    producer.addPartitions();
    if (world.plan.tracksTime() || world.plan.usesClock()) {
      calm();
    }
  }

  void resize() {
    if (width <= 32
        && world.plan.sources().stream()
            .noneMatch(source -> source.node().spec().alreadyPartitioned())) {
      saboteur.mend();
      audit.run();
      width = new Resizer(world, machines).to(1 + world.random.nextInt(7));
    }
  }

  private void tick() {
    saboteur.tick();
    machines.work();
    world.clock.advance(world.random.nextInt(20));
  }

  void calm() {
    world.note("faults stop");
    do {
      saboteur.mend();
      machines.settle();
    } while (saboteur.finishLeaving());
    machines.expectStandbys(width);
    audit(audit::run);
  }

  private void audit(Runnable check) {
    if (auditsWatermarks) {
      check.run();
    }
  }

  /** Wide runs are slow, so they are few. */
  private int anyWidth() {
    if (world.oneIn(100)) {
      return world.oneIn(3) ? 256 : 33 + world.random.nextInt(223);
    }
    return 1 + world.random.nextInt(world.oneIn(12) ? 32 : 6);
  }

  private Tuning anyTuning() {
    return new Tuning(
        world.anyOf(0, 100, 1_000),
        world.anyOf(200, 5_000),
        world.anyOf(0, 300, 30_000),
        world.anyOf(1, 50, 2_000_000),
        world.anyOf(1, 10, 50_000),
        world.anyOf(1, 200, 32 << 10),
        world.anyOf(1, 50));
  }

  private Config anyConfig() {
    return Config.from(
        Map.of(
            "application.id",
            world.topics.applicationId(),
            "bootstrap.servers",
            "memory.invalid:9092",
            "width",
            width,
            "standbys",
            world.anyOf(0, 0, 1, 2),
            "memory.budget",
            faults.contains(Fault.TINY_CACHE) ? "64k" : "16m",
            "idle.timeout",
            faults.contains(Fault.PRODUCER_OUTAGE)
                ? IDLE_MILLIS + "ms"
                : faults.contains(Fault.IDLENESS) ? world.anyOf(List.of("200ms", "2s")) : "10000h",
            "max.commit.interval",
            world.anyOf(List.of("1ms", "50ms", "1s"))));
  }
}
