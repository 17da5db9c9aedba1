package io.millrace.benchmarks.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.benchmarks.job.DriverJob;
import io.millrace.benchmarks.job.FileJob;
import io.millrace.benchmarks.job.FirstInput;
import io.millrace.benchmarks.job.Job;
import io.millrace.benchmarks.job.PaddedSum;
import io.millrace.benchmarks.job.QueryJob;
import io.millrace.benchmarks.workload.Footprint;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.examples.orders.OrdersApp;
import io.millrace.query.TableView;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;

/** Runs a workload on Millrace, with its default settings. */
public final class MillraceJobs {
  private MillraceJobs() {}

  /** See {@link Job#serve}. */
  public static void main(String[] args) throws Exception {
    var variants = new HashMap<String, List<String>>();
    Topologies.BY_WORKLOAD
        .keySet()
        .forEach(workload -> variants.put(workload, List.of("millrace")));
    NexmarkTopologies.BY_WORKLOAD
        .keySet()
        .forEach(workload -> variants.put(workload, List.of("millrace")));
    variants.put("orders", List.of("millrace"));
    variants.put(DriverJob.WORKLOAD, List.of("millrace"));
    Job.serve(args, variants, MillraceJobs::start);
  }

  private static void start(Job job) throws IOException {
    if (job.workload().equals(DriverJob.WORKLOAD)) {
      DriverJob.run(job, OrdersInDriver::test);
      return;
    }

    Millrace app = Millrace.start(topologyOf(job), configOf(job).with(Job.settings()));
    if (job.workload().equals("scale")) {
      Runtime.getRuntime().addShutdownHook(new Thread(app::close));
    }
    if (job.workload().equals(QueryJob.WORKLOAD)) {
      TableView<String, Long> sums = app.table("sum");
      QueryJob.start(job, () -> key -> sums.get(key).orElse(null));
    }
    new Thread(() -> reportFailure(app), "failure-watch").start();
  }

  private static Config configOf(Job job) {
    Config config =
        Config.of(job.applicationId(), job.bootstrap())
            .withStateDir(job.stateDir())
            .with("kafka.consumer.interceptor.classes", FirstInput.class.getName());
    return switch (job.workload()) {
      case "sum-disk" -> config.withMemoryBudgetBytes(PaddedSum.BUDGET_BYTES);
      case "memory" ->
          config.withMemoryBudgetBytes(PaddedSum.BUDGET_BYTES).withWidth(Footprint.TASKS);
      case "latency-continuous" -> config.withTrigger(Trigger.continuous(Duration.ofSeconds(1)));
      // So that the last files do not wait for their age.
      case FileJob.TO_PARQUET -> config.withTrigger(Trigger.availableNow());
      default -> config;
    };
  }

  private static Topology topologyOf(Job job) {
    String workload = job.workload();
    if (workload.equals("orders")) {
      return OrdersApp.topology();
    }
    Topology.Builder topology = Topology.builder();
    if (job.engine().equals(SqlTopologies.ENGINE)) {
      requireNonNull(
              SqlTopologies.BY_WORKLOAD.get(workload), "Only sum, hop and join are written in SQL")
          .accept(topology);
      return topology.build();
    }
    requireNonNull(
            (workload.startsWith("nexmark")
                    ? NexmarkTopologies.BY_WORKLOAD
                    : Topologies.BY_WORKLOAD)
                .get(workload))
        .accept(topology);
    return topology.build();
  }

  private static void reportFailure(Millrace app) {
    try {
      app.awaitTermination();
      FileJob.ended();
    } catch (Exception e) {
      Job.fail(e);
    }
  }
}
