package io.millrace.internal.engine;

import io.millrace.internal.input.Inputs;
import io.millrace.internal.log.Log;
import io.millrace.internal.plan.Deployment;
import io.millrace.status.Lag;
import io.millrace.status.SafeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Keeps a running application's lag measured. One thread measures, and any may read. */
final class LagWatch {
  static final long PERIOD_MILLIS = 500;

  private static final SafeLog LOG = SafeLog.of(LagWatch.class);

  /** Every instance asks about every partition, so large applications ask less often. */
  private static final int PARTITIONS_PER_SECOND = 5000;

  private static final int MEASUREMENTS_PER_DISCOVERY = 10;

  private final Log log;
  private final Deployment deployment;
  private final LagMeter meter;
  private List<LagMeter.Watched> watched = List.of();
  private int untilDiscovery;
  private long skips;
  private volatile List<Lag> lags = List.of();

  LagWatch(Log log, Deployment deployment) {
    this.log = log;
    this.deployment = deployment;
    this.meter = new LagMeter(log, deployment.config().applicationId(), deployment.width());
  }

  /** The last that was measured, which stays while the brokers do not answer. */
  List<Lag> lags() {
    return lags;
  }

  /** Call once in each period. */
  void measure(int instances) {
    if (skips-- > 0) {
      return;
    }
    try {
      if (untilDiscovery-- <= 0) {
        watched = discover();
        untilDiscovery = MEASUREMENTS_PER_DISCOVERY;
      }
      lags = meter.measure(watched, System.currentTimeMillis());
    } catch (RuntimeException e) {
      // The workers meet the same failures, and report them.
      LOG.debug("The lag could not be measured: {}", e.getMessage());
      untilDiscovery = 0;
    }
    boolean keepsUp = lags.stream().allMatch(lag -> lag.behind().isZero());
    skips = (keepsUp ? 1 : 0) + 2L * instances * watched.size() / PARTITIONS_PER_SECOND;
  }

  private List<LagMeter.Watched> discover() {
    List<LagMeter.Watched> found = new ArrayList<>();
    for (Inputs.InputPartition input : Inputs.find(log, deployment.plan(), deployment.topics())) {
      found.add(
          new LagMeter.Watched(
              Lag.Kind.INPUT,
              input.source().name(),
              input.partition(),
              deployment
                  .startOffsets()
                  .getOrDefault(input.topicId(), Map.of())
                  .getOrDefault(input.partition().number(), 0L)));
    }
    found.addAll(LagMeter.exchangesOf(deployment.manifest(), deployment.config().applicationId()));
    return found;
  }
}
