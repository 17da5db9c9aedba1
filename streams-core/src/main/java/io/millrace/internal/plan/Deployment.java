package io.millrace.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.wire.Topics;
import io.millrace.status.Skip;
import java.util.List;
import java.util.Map;

/**
 * A plan and what start-up has learnt about running it on one cluster.
 *
 * @param changelogs by operator name
 * @param recordLimits by the names of the internal topics
 * @param startOffsets by topic id and partition, where a source does not start at the oldest record
 * @param skips those that had been given at the start
 */
public record Deployment(
    Plan plan,
    Manifest manifest,
    Config config,
    Tuning tuning,
    Map<String, Changelog> changelogs,
    Map<String, RecordLimit> recordLimits,
    boolean progressIsCompactedLate,
    Map<String, Map<Integer, Long>> startOffsets,
    List<Skip> skips) {
  /** What tells whether local state still matches a changelog topic. */
  public record Changelog(String topicId, long tombstoneRetentionMillis) {}

  public RecordLimit recordLimit(String internalTopic) {
    return requireNonNull(recordLimits.get(internalTopic));
  }

  public int width() {
    return manifest.width();
  }

  /** Whether it reads what is there, and then stops. */
  public boolean isRun() {
    return plan.isBounded() || config.trigger().kind() == Trigger.Kind.AVAILABLE_NOW;
  }

  public Topics topics() {
    return manifest.topics(config.applicationId());
  }

  public MemoryShares memory() {
    return new MemoryShares(config.memoryBudgetBytes(), config.workers());
  }
}
