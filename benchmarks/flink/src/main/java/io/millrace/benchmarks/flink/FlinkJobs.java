package io.millrace.benchmarks.flink;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs a workload on Flink in this JVM, exactly once, with a parallelism of one. */
public final class FlinkJobs {
  private static final String NAME = "flink";
  private static final String SQL = NAME + "-sql";
  private static final String LOOPBACK = "127.0.0.1";

  /** The workloads in which the kind of state makes no difference. */
  private static final Set<String> ONE_VARIANT =
      Set.of("map", "latency", "latency-50k", "nexmark-q0", "nexmark-q1", "nexmark-q2");

  private FlinkJobs() {}

  /** See {@link Job#serve}. */
  public static void main(String[] args) throws Exception {
    var variants = new HashMap<String, List<String>>();
    for (String workload :
        Stream.concat(
                Pipelines.BY_WORKLOAD.keySet().stream(), Statements.BY_WORKLOAD.keySet().stream())
            .toList()) {
      variants.put(
          workload,
          ONE_VARIANT.contains(workload) ? List.of(NAME) : List.of(NAME, NAME + "-rocksdb"));
    }
    Job.serve(args, variants, FlinkJobs::start);
  }

  private static void start(Job job) throws Exception {
    var flink =
        StreamExecutionEnvironment.createLocalEnvironment(1, Configuration.fromMap(settings(job)));
    var topics = new Topics(flink, job);
    JobClient running;
    if (job.engine().startsWith(SQL) || !Pipelines.BY_WORKLOAD.containsKey(job.workload())) {
      running = Statements.start(topics);
    } else {
      requireNonNull(Pipelines.BY_WORKLOAD.get(job.workload())).accept(topics);
      running = flink.executeAsync();
    }
    var unused =
        running
            .getJobExecutionResult()
            .whenComplete(
                (result, failure) -> {
                  if (failure != null) {
                    Job.fail(failure);
                  }
                  topics.commitEnds();
                });
  }

  private static Map<String, String> settings(Job job) {
    var settings = new HashMap<String, String>();
    for (String address :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")) {
      settings.put(address, LOOPBACK);
    }
    settings.put("rest.bind-port", "0");
    settings.put("restart-strategy.type", "none");
    settings.put("pipeline.object-reuse", "true");
    // A type that would need Kryo is then an error.
    settings.put("pipeline.generic-types", "false");
    settings.put("taskmanager.memory.managed.size", "1g");
    settings.put(
        "execution.checkpointing.dir", job.stateDir().resolve("checkpoints").toUri().toString());
    // Output is committed at a checkpoint, so the interval bounds latency.
    settings.put("execution.checkpointing.interval", job.isLatency() ? "10ms" : "1s");
    if (job.isOnRocksDb(job.engine().startsWith(SQL) ? SQL : NAME)) {
      settings.put("state.backend.type", "rocksdb");
      settings.put("state.backend.rocksdb.localdir", job.stateDir().resolve("local").toString());
      settings.put("execution.checkpointing.incremental", "true");
      settings.put("state.backend.rocksdb.use-bloom-filter", "true");
      settings.put("state.backend.rocksdb.timer-service.factory", "HEAP");
    }
    return settings;
  }
}
