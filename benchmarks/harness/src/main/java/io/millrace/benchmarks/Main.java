package io.millrace.benchmarks;

import io.millrace.benchmarks.job.Job;
import io.millrace.benchmarks.workload.Backlog;
import io.millrace.benchmarks.workload.Disruption;
import io.millrace.benchmarks.workload.Latency;
import io.millrace.benchmarks.workload.Testkit;
import io.millrace.benchmarks.workload.Workload;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The command {@code benchmarks/run}. Progress goes to standard error, the table to output. */
public final class Main {
  private static final int WARM_UP_RUNS = 3;

  private final Options options;
  private final Scratch scratch;
  private final Report report = new Report();
  private int started;
  private boolean brokerIsWarm;

  private Main(Options options, Scratch scratch) {
    this.options = options;
    this.scratch = scratch;
  }

  /** Runs the command. */
  public static void main(String[] args) throws IOException, InterruptedException {
    if (List.of(args).contains("--help")) {
      System.out.print(Options.USAGE);
      return;
    }
    int exitCode;
    try (var scratch = new Scratch()) {
      exitCode = new Main(Options.parse(List.of(args)), scratch).run() ? 0 : 1;
    } catch (UsageException e) {
      System.err.print(e.getMessage() + "\n\n" + Options.USAGE);
      exitCode = 2;
    }
    System.exit(exitCode);
  }

  private boolean run() throws IOException, InterruptedException {
    Map<String, List<Engine>> plan = plan();
    try (var broker =
            EmbeddedKafka.builder().heap("1g").jvmFlags("-Xms1g", "-XX:+UseParallelGC").start();
        var cluster = new Cluster(broker.bootstrapServers())) {
      for (var workload : options.workloads().entrySet()) {
        List<Engine> engines = plan.get(workload.getKey());
        if (engines != null) {
          if (workload.getValue() instanceof Disruption disruption) {
            for (Engine engine : engines) {
              disrupt(cluster, workload.getKey(), disruption, engine);
            }
          } else {
            compare(cluster, workload.getKey(), workload.getValue(), engines);
          }
          options.json().ifPresent(report::writeJson);
        }
      }
    }
    System.out.print(report.table());
    return report.allCorrect();
  }

  /** The engines that have a job for each workload. */
  private Map<String, List<Engine>> plan() throws IOException {
    var plan = new HashMap<String, List<Engine>>();
    for (String name :
        Stream.concat(Stream.of("millrace"), options.peers().stream()).distinct().toList()) {
      Map<String, List<Engine>> jobs = Engine.byWorkload(name, scratch);
      for (String workload : options.workloads().keySet()) {
        if (jobs.containsKey(workload)) {
          plan.computeIfAbsent(workload, same -> new ArrayList<>()).addAll(jobs.get(workload));
        } else {
          System.out.printf(
              "%-17s %-22s not run: it has no job for this workload%n", workload, name);
        }
      }
    }
    return plan;
  }

  private void compare(Cluster cluster, String name, Workload workload, List<Engine> engines)
      throws IOException, InterruptedException {
    Trial trial =
        workload instanceof Backlog backlog
            ? new BacklogTrial(cluster, backlog)
            : workload instanceof Testkit testkit
                ? new DriverTrial(testkit)
                : new LatencyTrial(cluster, (Latency) workload);
    if (workload instanceof Latency && !brokerIsWarm) {
      // Until its code for small commits is compiled, the broker's delay swamps any engine's.
      System.err.println("  Warming the broker up with runs that do not count:");
      for (int run = 0; run < WARM_UP_RUNS; run++) {
        var unused = runOnce(cluster, name, trial, engines.get(run % engines.size()));
      }
      brokerIsWarm = true;
    }
    var runs = new LinkedHashMap<String, List<Optional<Figures>>>();
    for (int run = 0; run < options.runs(); run++) {
      for (Engine engine : engines) {
        runs.computeIfAbsent(engine.name(), same -> new ArrayList<>())
            .add(runOnce(cluster, name, trial, engine));
      }
    }
    runs.forEach((engine, figures) -> report.add(name, workload, engine, figures));
  }

  /** The engines do not take turns here, since each keeps its state from run to run. */
  private void disrupt(Cluster cluster, String name, Disruption workload, Engine engine)
      throws IOException {
    var runs = new ArrayList<Optional<Figures>>();
    while (runs.size() < options.runs()) {
      String id = "run" + ++started;
      DisruptionTrial.Launcher launcher =
          folder ->
              new EngineJvm(
                  scratch,
                  engine,
                  new Job(
                      name,
                      engine.name(),
                      cluster.bootstrap(),
                      id,
                      scratch.resolve(id + "-" + folder)),
                  List.of("input"),
                  options.jvmOptions());
      try (var trial = new DisruptionTrial(cluster, workload, launcher)) {
        do {
          runs.add(right(name, engine, trial.measure()));
        } while (trial.isReusable() && runs.size() < options.runs());
      } catch (WrongRun e) {
        runs.add(wrong(name, engine, e));
      }
    }
    report.add(name, workload, engine.name(), runs);
  }

  private static Optional<Figures> right(String workload, Engine engine, Figures figures) {
    System.err.printf("  %s, %s: %s%n", workload, engine.name(), figures.describe());
    return Optional.of(figures);
  }

  private static Optional<Figures> wrong(String workload, Engine engine, WrongRun reason) {
    System.err.printf("  %s, %s: WRONG: %s%n", workload, engine.name(), reason.getMessage());
    return Optional.empty();
  }

  private Optional<Figures> runOnce(Cluster cluster, String workload, Trial trial, Engine engine)
      throws IOException, InterruptedException {
    List<String> inputs = trial.prepare();
    String id = "run" + ++started;
    var job = new Job(workload, engine.name(), cluster.bootstrap(), id, scratch.resolve(id));
    List<String> jvmOptions = new ArrayList<>(options.jvmOptions());
    jvmOptions.addAll(trial.jvmOptions());
    try (var jvm = new EngineJvm(scratch, engine, job, inputs, jvmOptions)) {

      return right(workload, engine, trial.measure(jvm));
    } catch (WrongRun e) {
      return wrong(workload, engine, e);
    }
  }
}
