package io.millrace.internal.connector;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.wire.Watermarks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Lists a source's splits, once for all of a worker's tasks. That worker owns it. */
public final class Lister {
  /**
   * One listing.
   *
   * @param number higher for one that began later
   * @param byTask the very same map as before if nothing has changed
   * @param byIdentity the splits of all tasks that have an identity to themselves
   * @param timeToFollow what other tasks had promised before it began. A task for which it shows
   *     nothing new may adopt that: no split that was there with theirs can come to it later.
   */
  public record Listing(
      long number,
      Map<Integer, List<Split>> byTask,
      Map<String, Split> byIdentity,
      long timeToFollow) {
    public List<Split> of(int task) {
      return byTask.getOrDefault(task, List.of());
    }
  }

  private final SourceConnector<?, ?, ?> connector;
  private final int width;
  private final ConnectorJob job;
  private final long intervalMillis;
  private Listing last = new Listing(0, Map.of(), Map.of(), Watermarks.UNKNOWN);
  private long begun;
  private long wanted;
  private long dueMillis;

  public Lister(
      String label, SourceConnector<?, ?, ?> connector, int width, ConnectorThreads threads) {
    this.connector = connector;
    this.width = width;
    this.job = new ConnectorJob(label, threads);
    this.intervalMillis =
        connector.isBounded()
            ? 0
            : connector.listingInterval().map(each -> Math.max(1, each.toMillis())).orElse(0L);
  }

  /** Whether splits appear over time. */
  public boolean isWatching() {
    return intervalMillis > 0;
  }

  /** Asks for a listing that begins from now on, and returns the least number that it will have. */
  public long request() {
    wanted = begun + 1;
    return wanted;
  }

  public Listing last() {
    return last;
  }

  /** Whether a listing that was asked for is yet to come. */
  public boolean isAwaited() {
    return last.number() < wanted;
  }

  public Optional<String> trouble() {
    return job.trouble();
  }

  /** Takes a finished listing, and begins one if it is asked for or, if regular, is due. */
  public void step(long nowMillis, boolean regular, long timeToFollow) {
    job.settle(nowMillis);
    if (job.mayStart(nowMillis)
        && (isAwaited() || (regular && isWatching() && nowMillis >= dueMillis))) {
      long number = ++begun;
      Listing before = last;
      dueMillis = nowMillis + intervalMillis;
      job.start(() -> list(number, before, timeToFollow), listing -> last = listing, () -> {});
    }
  }

  public void close() {
    job.abandon(() -> {});
  }

  private Listing list(long number, Listing before, long timeToFollow) throws IOException {
    Map<Integer, List<Split>> byTask = new HashMap<>();
    Set<String> ids = new HashSet<>();
    for (Split split : connector.splits()) {
      if (!ids.add(split.id())) {
        throw ConnectorException.fatal(
            "it lists the split '" + split.id() + "' twice. Give each its own id", null);
      }
      byTask
          .computeIfAbsent(
              SplitPositions.keyOf(split.id()).partition(width), task -> new ArrayList<>())
          .add(split);
    }
    return byTask.equals(before.byTask())
        ? new Listing(number, before.byTask(), before.byIdentity(), timeToFollow)
        : new Listing(number, byTask, byIdentity(byTask), timeToFollow);
  }

  private static Map<String, Split> byIdentity(Map<Integer, List<Split>> byTask) {
    Map<String, Split> byIdentity = new HashMap<>();
    Set<String> shared = new HashSet<>(Set.of(""));
    for (List<Split> splits : byTask.values()) {
      for (Split split : splits) {
        if (byIdentity.put(split.identity(), split) != null) {
          shared.add(split.identity());
        }
      }
    }
    shared.forEach(byIdentity::remove);
    return byIdentity;
  }
}
