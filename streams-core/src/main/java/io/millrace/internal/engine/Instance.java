package io.millrace.internal.engine;

import io.millrace.config.Config;
import io.millrace.internal.group.Environment;
import io.millrace.internal.input.GlobalTables;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.worker.Worker;
import java.util.ArrayList;
import java.util.List;

/** An application instance with no threads of its own: whoever holds it steps its workers. */
public record Instance(Deployment deployment, List<Worker> workers, Mirrors mirrors) {
  /**
   * Sets the application up on the cluster, and makes the workers, which join at their first step.
   */
  public static Instance create(Plan plan, Config config, Tuning tuning, Environment environment) {
    List<Worker> workers = new ArrayList<>();
    try {
      Deployment deployment = ClusterSetup.deploy(plan, config, tuning, environment.log());
      GlobalTables globals =
          new GlobalTables(
              deployment,
              environment.log(),
              environment.connectorThreads(),
              environment.adminCalls(),
              Runtime.getRuntime().maxMemory() / 4);
      Mirrors mirrors = new Mirrors(deployment);
      while (workers.size() < config.workers()) {
        workers.add(new Worker(deployment, environment, globals, mirrors, workers.size()));
      }
      return new Instance(deployment, List.copyOf(workers), mirrors);
    } catch (RuntimeException e) {
      workers.forEach(Worker::abort);
      throw Worker.explain(e);
    }
  }
}
