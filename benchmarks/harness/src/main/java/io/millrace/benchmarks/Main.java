package io.millrace.benchmarks;

import io.millrace.benchmarks.job.Job;
import io.millrace.benchmarks.workload.Backlog;
import io.millrace.benchmarks.workload.Disruption;
import io.millrace.benchmarks.workload.Latency;
import io.millrace.benchmarks.workload.Query;
import io.millrace.benchmarks.workload.Sales;
import io.millrace.benchmarks.workload.Testkit;
import io.millrace.benchmarks.workload.Workload;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The command {@code benchmarks/run}. Progress goes to standard error, the table to output. */
public final class Main {
  private static final int WARM_UP_RUNS = 3;

  private final Options options;
  private final Scratch scratch;
  private final List<Runs> all = new ArrayList<>();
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
        var engines = new ArrayList<Runs>();
        for (Engine engine : plan.getOrDefault(workload.getKey(), List.of())) {
          engines.add(new Runs(workload.getKey(), engine));
        }
        all.addAll(engines);
        if (workload.getValue() instanceof Disruption disruption) {
          for (Runs runs : engines) {
            disrupt(cluster, disruption, runs);
          }
        } else if (!engines.isEmpty()) {
          compare(cluster, workload.getValue(), engines);
        }
      }
    } finally {
      System.out.print(new Report(options.workloads(), results()).table());
    }
    return results().stream().allMatch(result -> result.figures().isPresent());
  }

  private List<Result> results() {
    return all.stream().filter(Runs::hasStarted).map(Runs::result).toList();
  }

  private void save() throws IOException {
    if (options.json().isPresent()) {
      Result.write(results(), options.json().get());
    }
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

  private void compare(Cluster cluster, Workload workload, List<Runs> engines)
      throws IOException, InterruptedException {
    Trial trial =
        workload instanceof Sales sales
            ? new FileTrial(cluster, sales, scratch.resolve("files"))
            : workload instanceof Backlog backlog
                ? new BacklogTrial(cluster, backlog)
                : workload instanceof Testkit testkit
                    ? new DriverTrial(testkit)
                    : workload instanceof Query query
                        ? new QueryTrial(cluster, query)
                        : new LatencyTrial(cluster, (Latency) workload);
    if (workload instanceof Latency && !brokerIsWarm) {
      // Until its code for small commits is compiled, the broker's delay swamps any engine's.
      System.err.println("  Warming the broker up with runs that do not count:");
      for (int run = 0; run < WARM_UP_RUNS; run++) {
        Runs real = engines.get(run % engines.size());
        runOnce(cluster, trial, new Runs(real.workload, real.engine));
      }
      brokerIsWarm = true;
    }
    for (int run = 0; run < options.runs(); run++) {
      for (Runs runs : engines) {
        if (runs.needsMore(options.runs())) {
          runOnce(cluster, trial, runs);
          save();
        }
      }
    }
  }

  /** The engines do not take turns here, since each keeps its state from run to run. */
  private void disrupt(Cluster cluster, Disruption workload, Runs runs) throws IOException {
    while (runs.needsMore(options.runs())) {
      String id = "run" + ++started;
      DisruptionTrial.Launcher launcher =
          folder -> start(cluster, runs, id, id + "-" + folder, List.of("input"), List.of());
      try (var trial = new DisruptionTrial(cluster, workload, launcher)) {
        do {
          runs.add(trial.measure());
        } while (trial.isReusable() && runs.needsMore(options.runs()));
      } catch (IOException | RuntimeException e) {
        runs.fail(e);
      }
      save();
    }
  }

  private void runOnce(Cluster cluster, Trial trial, Runs runs)
      throws IOException, InterruptedException {
    String id = "run" + ++started;
    try (var jvm = start(cluster, runs, id, id, trial.prepare(), trial.jvmOptions())) {
      runs.add(trial.measure(jvm));
    } catch (IOException | RuntimeException e) {
      runs.fail(e);
    }
  }

  private EngineJvm start(
      Cluster cluster,
      Runs runs,
      String id,
      String folder,
      List<String> inputs,
      List<String> ownOptions)
      throws IOException {
    var job =
        new Job(
            runs.workload, runs.engine.name(), cluster.bootstrap(), id, scratch.resolve(folder));
    var jvmOptions = new ArrayList<>(options.jvmOptions());
    jvmOptions.addAll(ownOptions);
    return new EngineJvm(scratch, runs.engine, job, inputs, jvmOptions);
  }
}
