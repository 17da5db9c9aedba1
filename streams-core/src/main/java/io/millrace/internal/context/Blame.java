package io.millrace.internal.context;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.OperatorFailure.Work;
import io.millrace.state.internal.Audit;
import io.millrace.state.internal.Key;
import io.millrace.status.Skip;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a worker is to dead-letter or watch: what failures have taught it for the replays that
 * follow, and what it has been told to skip. It owns this.
 *
 * <p>It grows only between attempts. So an attempt that begins with nothing here wires no check
 * into its operators.
 */
public final class Blame {
  /** All failures are forgotten past this, which costs only another replay. */
  private static final int LIMIT = 1000;

  /** For how long a store is audited, and a full key's records are turned away unseen. */
  private static final long WATCH_MILLIS = 60_000;

  /** Each record that a full key gets costs a replay, which all other keys wait for. */
  private static final int OVERFLOWS_UNTIL_FULL = 3;

  private record Place(Partition partition, long offset) {}

  private record KeyOf(String operator, Key key) {}

  private record Auditing(Audit.Limit limit, boolean everyChange, long untilMillis) {}

  /** A key whose state has been too large. */
  private static final class Overflow {
    int count;
    long untilMillis;
    @Nullable OperatorFailure latest;

    /** Whether the replay has come to the latest. What comes before that did fit. */
    boolean reached;
  }

  private final Map<Place, OperatorFailure> failedRecords = new HashMap<>();
  private final Map<Work, OperatorFailure> failedWork = new HashMap<>();
  private final Map<KeyOf, Overflow> overflows = new HashMap<>();
  private final Map<String, Auditing> audited = new HashMap<>();

  private final Set<Key> suspectKeys = new HashSet<>();

  /** The operators that have failed outside their ports, for a key that is yet to be found. */
  private final Set<String> watched = new HashSet<>();

  private List<Skip> skips = List.of();

  // No skipped or failed record lies outside these, so that old ones cost two comparisons.
  private long lowestOffset = Long.MAX_VALUE;
  private long highestOffset = Long.MIN_VALUE;

  public Blame(List<Skip> skips) {
    setSkips(skips);
  }

  /** Says whether they are new to it. */
  public boolean setSkips(List<Skip> all) {
    boolean changed = !all.equals(skips);
    skips = all;
    all.stream()
        .filter(skip -> !skip.isWholeSplit())
        .forEach(skip -> include(skip.first(), skip.last()));
    return changed;
  }

  /** Notes a failure, and says whether a replay can now do better than last time. */
  public boolean learnFrom(OperatorFailure failure, boolean mayDeadLetter, long nowMillis) {
    if (failedRecords.size() + failedWork.size() + suspectKeys.size() > LIMIT) {
      List.of(failedRecords, failedWork, overflows).forEach(Map::clear);
      suspectKeys.clear();
    }
    if (mayDeadLetter) {
      countOverflow(failure, nowMillis);
    }
    return switch (failure.scope()) {
      case RECORD -> mayDeadLetter && blameRecord(failure);
      case WORK ->
          mayDeadLetter && failedWork.putIfAbsent(requireNonNull(failure.work()), failure) == null;
      case SEVERAL -> suspectKeys.add(requireNonNull(failure.work()).key());
      case RESULT -> false;
      case STATE -> audit(failure, nowMillis);
      case UNKNOWN -> watched.add(failure.operator());
    };
  }

  private boolean blameRecord(OperatorFailure failure) {
    LogRecord origin = requireNonNull(failure.origin());
    include(origin.offset(), origin.offset());
    return failedRecords.putIfAbsent(new Place(origin.partition(), origin.offset()), failure)
        == null;
  }

  private boolean audit(OperatorFailure failure, long nowMillis) {
    Auditing before = audited.get(failure.operator());
    boolean missed = before != null && nowMillis < before.untilMillis();
    Audit.Limit limit =
        failure.getCause() instanceof Audit.TooLarge large ? large.limit : Audit.Limit.NONE;
    audited.put(failure.operator(), new Auditing(limit, missed, nowMillis + WATCH_MILLIS));
    return !(missed && requireNonNull(before).everyChange());
  }

  private void countOverflow(OperatorFailure failure, long nowMillis) {
    Work work = failure.work();
    if (work != null && failure.getCause() instanceof Audit.TooLarge) {
      overflows.values().removeIf(old -> nowMillis >= old.untilMillis + WATCH_MILLIS);
      Overflow overflow =
          overflows.computeIfAbsent(new KeyOf(work.operator(), work.key()), key -> new Overflow());
      overflow.count++;
      overflow.untilMillis = nowMillis + WATCH_MILLIS;
      overflow.latest = failure;
      overflow.reached = false;
    }
  }

  private void include(long first, long last) {
    lowestOffset = Math.min(lowestOffset, first);
    highestOffset = Math.max(highestOffset, last);
  }

  /** Whether there are any records to look out for. */
  public boolean namesRecords() {
    return lowestOffset <= highestOffset;
  }

  /** Whether the record is skipped, or has failed. */
  public boolean names(Partition partition, long offset) {
    return offset >= lowestOffset
        && offset <= highestOffset
        && (isSkipped(partition, offset) || failureOf(partition, offset) != null);
  }

  public boolean isSkipped(Partition partition, long offset) {
    for (Skip skip : skips) {
      if (skip.covers(offset) && Partition.of(skip).equals(partition)) {
        return true;
      }
    }
    return false;
  }

  public boolean isSkippedWhole(Partition split) {
    return !skips.isEmpty() && skips.contains(split.skip(0, Long.MAX_VALUE));
  }

  @Nullable OperatorFailure failureOf(Partition partition, long offset) {
    return failedRecords.isEmpty() ? null : failedRecords.get(new Place(partition, offset));
  }

  /** Whether an operator must ask about each piece of its work. */
  public boolean watches(String operator) {
    return watched.contains(operator)
        || audited.containsKey(operator)
        || overflows.keySet().stream().anyMatch(key -> key.operator().equals(operator))
        || failedWork.keySet().stream().anyMatch(work -> work.operator().equals(operator));
  }

  @Nullable OperatorFailure failureOf(Work work) {
    return failedWork.get(work);
  }

  /** Notes that a replay has left out what this failed on. */
  void passed(OperatorFailure failure) {
    overflows.values().forEach(each -> each.reached |= failure.equals(each.latest));
  }

  void forget(Work work) {
    failedWork.remove(work);
  }

  /** Why a key takes no records for now, if so. */
  @Nullable OperatorFailure whyFull(Work work, @Nullable LogRecord origin, long nowMillis) {
    Overflow overflow = overflows.get(new KeyOf(work.operator(), work.key()));
    if (overflow == null
        || overflow.count < OVERFLOWS_UNTIL_FULL
        || !overflow.reached
        || nowMillis >= overflow.untilMillis) {
      return null;
    }
    LogRecord first = requireNonNull(overflow.latest).origin();
    boolean earlier =
        first != null
            && origin != null
            && origin.partition().equals(first.partition())
            && origin.offset() < first.offset();
    return earlier ? null : overflow.latest;
  }

  /** A fresh audit for an attempt, if the operator is to have one. */
  @Nullable Audit newAudit(String operator, long nowMillis) {
    audited.values().removeIf(auditing -> nowMillis >= auditing.untilMillis());
    Auditing auditing = audited.get(operator);
    return auditing == null ? null : new Audit(auditing.limit(), auditing.everyChange());
  }

  public boolean isAudited(String operator, long nowMillis) {
    Auditing auditing = audited.get(operator);
    return auditing != null && nowMillis < auditing.untilMillis();
  }

  public boolean isSuspect(Key key) {
    return !suspectKeys.isEmpty() && suspectKeys.contains(key);
  }
}
