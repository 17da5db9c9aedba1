package io.millrace.internal.context;

import io.millrace.internal.graph.Node;
import io.millrace.status.BadRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one commit holds, or all of a worker's commits. That worker owns it. */
public final class Counts {
  public long recordsIn;
  public long recordsOut;
  public long skippedNulls;
  public long late;
  public long commits;
  public long commitNanos;
  public long retries;
  public long cacheHits;
  public long cacheMisses;
  private final Map<Node<?, ?>, Tally> tallies = new HashMap<>();
  public final Map<BadRecord, Long> deadLetters = new java.util.EnumMap<>(BadRecord.class);

  /** What waits for this commit. It is not added up. */
  public final List<Runnable> afterCommit = new ArrayList<>();

  public Counts add(Counts other) {
    recordsIn += other.recordsIn;
    recordsOut += other.recordsOut;
    skippedNulls += other.skippedNulls;
    late += other.late;
    commits += other.commits;
    commitNanos += other.commitNanos;
    retries += other.retries;
    cacheHits += other.cacheHits;
    cacheMisses += other.cacheMisses;
    other.tallies.forEach((node, tally) -> of(node).add(tally));
    other.deadLetters.forEach((reason, count) -> deadLetters.merge(reason, count, Long::sum));
    return this;
  }

  public Tally of(Node<?, ?> node) {
    return tallies.computeIfAbsent(node, unused -> new Tally());
  }
}
