package io.millrace.benchmarks.workload;

import io.millrace.benchmarks.job.FileJob;
import java.util.LinkedHashMap;
import java.util.Map;

/** A job that each engine implements in its own module, under this workload's name. */
public sealed interface Workload permits Backlog, Disruption, Latency, Query, Testkit {
  /** Every workload by name. Those that share an input stand together, so it is loaded once. */
  static Map<String, Workload> all(Shape shape) {
    var all = new LinkedHashMap<String, Workload>();
    all.put("map", new MapEven(shape.standard(), 2.5));
    all.put("sum", new Sum(shape.standard(), 7));
    all.put("update-state", new RunningHash(shape.standard(), 4));
    all.put("process", new Bursts(shape.standard(), 4));
    all.put("rekey", new Rekey(shape.standard(), 7));
    all.put("tumble", new WindowedSum(shape.standard(), 10_000, 10_000, 7));
    all.put("hop", new WindowedSum(shape.standard(), 60_000, 10_000, 15));
    all.put("dedupe", new Dedupe(shape.standard(), 4));
    // Few keys, since each is in 3,600 windows. The two show what overlap costs a record.
    Series fewKeys = shape.series("input", 10_000_000, 100, Keys.SKEWED);
    all.put("tumble-hour", new WindowedSum(fewKeys, 3_600_000, 3_600_000, 0));
    all.put("hop-hour", new WindowedSum(fewKeys, 3_600_000, 1_000, 0));
    all.put(
        "sum-wide",
        new Sum(shape.series("input", 6_000_000, shape.scaled(2_000_000), Keys.UNIFORM), 5));
    all.put(
        "sum-disk",
        new Sum(shape.series("input", 3_000_000, shape.scaled(1_200_000), Keys.UNIFORM), 2));
    all.put(
        "memory",
        new Footprint(
            new Sum(shape.series("input", 1_500_000, shape.scaled(800_000), Keys.UNIFORM), 0)));
    all.put("failover", Disruption.of(Disruption.Kind.FAILOVER, shape, 100_000));
    all.put("restart", Disruption.of(Disruption.Kind.RESTART, shape, 5_000_000));
    all.put("restore", Disruption.of(Disruption.Kind.RESTORE, shape, 5_000_000));
    all.put("scale", Disruption.of(Disruption.Kind.SCALE, shape, 1_000_000));
    all.put("join", IntervalJoin.of(shape, 6));
    all.put("table-join", TableJoin.of(shape, 4));
    all.put("foreign-key-join", ForeignKeyJoin.of(shape, 4));
    all.put("orders", new Orders(shape.seed(), shape.scaled(1_000_000), 10));
    all.put(FileJob.FROM_CSV, new Sales(shape.seed(), shape.scaled(10_000_000), true));
    all.put(FileJob.TO_PARQUET, new Sales(shape.seed(), shape.scaled(10_000_000), false));
    all.put("async", new AsyncMap(shape.series("input", 300_000, 100_000, Keys.UNIFORM)));
    all.putAll(Nexmark.all(shape));
    all.put("latency", Latency.of(shape, 1_000, true));
    all.put("latency-continuous", Latency.of(shape, 1_000, false));
    all.put("latency-50k", Latency.of(shape, 50_000, false));
    all.put("query", new Query(shape.seed(), shape.scaled(100_000), 20_000));
    all.put("testkit", new Testkit(shape.seed(), shape.scaled(100_000)));
    return all;
  }
}
