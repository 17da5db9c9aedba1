package io.millrace.testkit.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** Follows the committed watermarks, none of which may go back. The run's thread owns it. */
final class WatermarkAudit {
  /** An entry of map 0, in which a store keeps its named numbers. */
  private static final String OPERATOR_WATERMARK = "\1\0watermark-";

  private final World world;
  private final Map<Partition, Long> positions = new HashMap<>();
  private final Map<String, Long> highest = new HashMap<>();

  WatermarkAudit(World world) {
    this.world = world;
  }

  /** Call it before compaction hides anything. */
  void run() {
    for (Plan.PlannedOperator operator : world.plan.operators()) {
      if (operator.tracked()) {
        world.partitions(world.topics.changelog(operator.name())).forEach(this::readChangelog);
      }
    }
    if (world.observer.openTransactions("").isEmpty()) {
      for (Plan.PlannedSource source : world.plan.sources()) {
        for (String topic : source.node().spec().topics()) {
          world
              .observer
              .committed(world.topics.applicationId(), world.partitions(topic))
              .forEach((input, at) -> see(input.toString(), OffsetNote.watermark(at.metadata())));
        }
      }
    }
  }

  /**
   * At rest, time has got as far as the input lets it, with no help: each operator that a source
   * feeds is at that source's lowest partition, and idle partitions are at its highest.
   */
  void expectCaughtUp(int width, boolean idle) {
    for (Plan.PlannedOperator operator : world.plan.operators()) {
      for (Plan.PlannedInput input : operator.inputs()) {
        if (operator.tracked()
            && world.plan.readsKafka()
            && input.exchanged()
            && input.operators().isEmpty()
            && input.sources().size() == 1
            && input.edge().from().hasEventTime()) {
          LongSummaryStatistics source =
              world
                  .plan
                  .sources()
                  .get(input.sources().iterator().next())
                  .node()
                  .spec()
                  .topics()
                  .stream()
                  .flatMap(topic -> world.partitions(topic).stream())
                  .mapToLong(partition -> watermark(partition.toString()))
                  .summaryStatistics();
          expectAtLeast(operator, input, width, idle ? source.getMax() : source.getMin());
        }
      }
    }
  }

  /** Each operator that uses time has seen, in each task, that it has been closed. */
  void expectClosed(int width) {
    for (Plan.PlannedOperator operator : world.plan.operators()) {
      for (Plan.PlannedInput input : operator.inputs()) {
        if (operator.node().spec().usesTime()
            && input.edge().from().hasEventTime()
            && !followsClock(input.edge().from())) {
          expectAtLeast(operator, input, width, Watermarks.TIME_LIMIT / 2);
        }
      }
    }
  }

  private static boolean followsClock(Node<?, ?> node) {
    return (node instanceof OperatorNode<?, ?> operator
            && operator.inputs().get(0).input().startsTime())
        || node.parents().stream().anyMatch(WatermarkAudit::followsClock);
  }

  private void expectAtLeast(
      Plan.PlannedOperator operator, Plan.PlannedInput input, int width, long least) {
    for (int task = 0; task < width; task++) {
      String name =
          new Partition(world.topics.changelog(operator.name()), task) + "/" + input.number();
      if (watermark(name) < least) {
        throw new AssertionError(
            "The watermark of %s is stuck at %d, short of %d"
                .formatted(name, watermark(name), least));
      }
    }
  }

  private long watermark(String name) {
    return highest.getOrDefault(name, Watermarks.UNKNOWN);
  }

  private void readChangelog(Partition changelog) {
    Fetched batch = world.cluster.read(changelog, positions.getOrDefault(changelog, 0L));
    positions.put(changelog, batch.nextOffset());
    for (LogRecord record : batch.records()) {
      String key = new String(record.key(), UTF_8);
      if (key.startsWith(OPERATOR_WATERMARK)) {
        see(
            changelog + "/" + key.substring(OPERATOR_WATERMARK.length()),
            Codec.longs().decode(record.value()));
      }
    }
  }

  private void see(String name, long watermark) {
    Long before = highest.put(name, watermark);
    if (before != null && watermark < before) {
      throw new AssertionError(
          "The watermark of " + name + " went back from " + before + " to " + watermark);
    }
  }
}
