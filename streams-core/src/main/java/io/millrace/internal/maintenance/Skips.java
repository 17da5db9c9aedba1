package io.millrace.internal.maintenance;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.status.MillraceException;
import io.millrace.status.Skip;
import java.util.List;

/** Tells an application what to skip. Its instances may be running. One thread owns it. */
public final class Skips {
  private final Log log;
  private final MetaTopic meta;

  public Skips(Log log, String applicationId) {
    this.log = log;
    this.meta = new MetaTopic(log, applicationId);
    Offline.requireStarted(meta, applicationId);
  }

  public List<Skip> all() {
    return meta.skips();
  }

  /** Returns all that now hold. */
  public List<Skip> add(Skip skip) {
    if (!skip.isOfSplit()) {
      requireWritten(skip);
    }
    meta.note(MetaTopic.SkipEvent.GIVEN, skip);
    return all();
  }

  /** Returns all that still hold. */
  public List<Skip> undo(Skip skip) {
    if (!all().contains(skip)) {
      throw new MillraceException(
          "There is no skip " + skip.options() + ". Name it as it was given");
    }
    meta.note(MetaTopic.SkipEvent.UNDONE, skip);
    return all();
  }

  /** A mistyped offset would lie in wait for a record that has yet to come. */
  private void requireWritten(Skip skip) {
    TopicInfo topic = log.describe(List.of(skip.name())).get(skip.name());
    Partition partition = Partition.of(skip);
    if (topic == null || skip.partition() >= topic.partitions()) {
      throw new MillraceException(
          "There is no partition " + partition + ". Check its name and number");
    }
    long end = requireNonNull(log.endOffsets(List.of(partition)).get(partition));
    if (skip.last() >= end) {
      throw new MillraceException(
          "%s has no offset %d yet: its next is %d. Only records that have been written can be skipped"
              .formatted(partition, skip.last(), end));
    }
  }
}
