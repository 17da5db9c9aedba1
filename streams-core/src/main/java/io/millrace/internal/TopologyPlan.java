package io.millrace.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.Topology;
import io.millrace.internal.plan.Plan;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a topology's plan to the testkit, which runs the engine itself. */
public final class TopologyPlan {
  private static volatile @Nullable Function<Topology, Plan> reader;

  private TopologyPlan() {}

  /** Called when {@link Topology} is initialised, and so before it has an instance. */
  public static void readWith(Function<Topology, Plan> planOf) {
    reader = planOf;
  }

  public static Plan of(Topology topology) {
    return requireNonNull(reader).apply(topology);
  }
}
