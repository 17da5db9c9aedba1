package io.millrace.internal.engine;

import io.millrace.internal.context.Activity;
import io.millrace.internal.context.Counts;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.status.BadRecord;
import io.millrace.status.Health.Finding;
import io.millrace.status.Health.Symptom;
import io.millrace.status.Lag;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds what is amiss in an instance that runs, from one look at it each second. It has no clock
 * and asks nobody. One thread owns it.
 */
final class Symptoms {
  static final Duration BLOCKED_AFTER = Duration.ofSeconds(5);

  private static final int RECENT_SECONDS = 10;

  /** Commits make the lag a sawtooth, so its trend is judged against a long mean. */
  private static final int TREND_SECONDS = 30;

  /** Several of a backlog's commits. */
  private static final int WAIT_SECONDS = 3;

  private static final int LEAST_REJECTED = 3;
  private static final double SLOW_RECORD_MILLIS = 1;
  private static final long SLOW_COMMIT_MILLIS = 1500;

  /** A worker that has been in one step for so long. */
  record Stall(Duration age, int stage, String frame) {}

  /** The sums over the partitions that its tasks read. */
  private record Offsets(long position, long end) {
    long lag() {
      return Math.max(0, end - position);
    }
  }

  private final Plan plan;
  private final int waitSeconds;

  // The newest is first in both.
  private final List<Vitals> recent = new ArrayList<>();
  private final List<Offsets> offsets = new ArrayList<>();
  private Set<Partition> own = Set.of();

  Symptoms(Plan plan, Duration triggerInterval) {
    this.plan = plan;
    this.waitSeconds = WAIT_SECONDS + 2 * (int) Math.min(86_400, triggerInterval.toSeconds());
  }

  /** Takes this second's look, and gives the findings in the order of their symptoms. */
  List<Finding> look(Vitals now, Optional<Stall> stall) {
    Status status = now.status();
    keep(recent, now, RECENT_SECONDS);
    noteOffsets(status);
    Vitals before = recent.get(recent.size() - 1);
    boolean waits =
        offsets.size() > waitSeconds && offsets.get(0).position() < offsets.get(waitSeconds).end();
    return Stream.of(
            stall.map(this::blocked),
            hangingCall(now),
            rejected(before.counts(), now.counts()),
            waits ? Optional.of(behind(status)) : batchesBehind(now),
            waits && stall.isEmpty() ? slowStage(before, now) : Optional.<Finding>empty(),
            slowCommits(before, now),
            recent.size() > RECENT_SECONDS ? silent(before, now) : Optional.<Finding>empty())
        .flatMap(Optional::stream)
        .sorted(Comparator.comparing(Finding::symptom))
        .toList();
  }

  private static <T> void keep(List<T> newestFirst, T newest, int seconds) {
    newestFirst.add(0, newest);
    if (newestFirst.size() > seconds + 1) {
      newestFirst.remove(seconds + 1);
    }
  }

  private void noteOffsets(Status status) {
    List<Lag> lags = status.ownLags().stream().filter(lag -> lag.kind() != Lag.Kind.SINK).toList();
    Set<Partition> partitions =
        lags.stream().map(Symptoms::partitionOf).collect(Collectors.toSet());
    boolean runs =
        !status.tasks().isEmpty() && status.tasks().stream().noneMatch(Status.Task::restoring);
    if (!runs || !partitions.equals(own)) {
      own = partitions;
      offsets.clear();
    }
    keep(
        offsets,
        new Offsets(
            lags.stream().mapToLong(Lag::position).sum(), lags.stream().mapToLong(Lag::end).sum()),
        Math.max(TREND_SECONDS, waitSeconds));
  }

  private Finding blocked(Stall stall) {
    return finding(
        Symptom.BLOCKED,
        "A worker has been blocked for %d s in %s, at %s",
        stall.age().toSeconds(),
        stall.stage() == Activity.NO_STAGE ? "work of its own" : label(stall.stage()),
        stall.frame());
  }

  private static Optional<Finding> hangingCall(Vitals now) {
    return now.snapshots().stream()
        .flatMap(snapshot -> snapshot.callWaits().entrySet().stream())
        .max(Map.Entry.comparingByValue())
        .filter(wait -> wait.getValue().compareTo(BLOCKED_AFTER) > 0)
        .map(
            wait ->
                finding(
                    Symptom.BLOCKED,
                    "A call of %s has had no answer for %d s, and its key's records wait behind it",
                    wait.getKey(),
                    wait.getValue().toSeconds()));
  }

  private static Optional<Finding> rejected(Counts before, Counts now) {
    long read = now.recordsIn - before.recordsIn;
    Map<BadRecord, Long> letters = new TreeMap<>(now.deadLetters);
    letters.replaceAll((reason, count) -> count - before.deadLetters.getOrDefault(reason, 0L));
    long rejected = letters.values().stream().mapToLong(Long::longValue).sum();
    return letters.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .filter(most -> rejected >= LEAST_REJECTED && 2 * rejected >= read)
        .map(
            most ->
                finding(
                    Symptom.MOSTLY_REJECTED,
                    "It has lately read %,d records and made %,d dead letters, most as %s. 'millrace dead-letters' lists them",
                    read,
                    rejected,
                    most.getKey()));
  }

  private Finding behind(Status status) {
    long lag = offsets.get(0).lag();
    boolean falls = lag < offsets.stream().mapToLong(Offsets::lag).average().orElseThrow();
    Lag worst =
        status.ownLags().stream()
            .filter(each -> each.kind() != Lag.Kind.SINK)
            .max(Comparator.comparing(Lag::behind))
            .orElseThrow();
    return finding(
        falls ? Symptom.CATCHING_UP : Symptom.FALLING_BEHIND,
        "Input is waiting, and it is %s: its lag has gone from %,d to %,d in %d s, and %s is %,d s behind",
        falls ? "catching up" : "falling behind",
        offsets.get(offsets.size() - 1).lag(),
        lag,
        offsets.size() - 1,
        partitionOf(worst),
        worst.behind().toSeconds());
  }

  private Optional<Finding> batchesBehind(Vitals now) {
    Duration behind = now.batchesBehind();
    // A backlog of batches appears all at once, at a start, and is not growing then.
    boolean grows =
        recent.size() > 1
            && recent.stream()
                .allMatch(
                    then ->
                        !then.batchesBehind().isZero()
                            && then.batchesBehind().compareTo(behind) <= 0);
    return behind.toSeconds() < WAIT_SECONDS
        ? Optional.empty()
        : Optional.of(
            finding(
                grows ? Symptom.FALLING_BEHIND : Symptom.CATCHING_UP,
                "Its batches are %s, and are %,d s behind the clock",
                grows ? "falling behind" : "catching up",
                behind.toSeconds()));
  }

  private Optional<Finding> slowStage(Vitals before, Vitals now) {
    IntToLongFunction spent = stage -> now.millisIn(stage) - before.millisIn(stage);
    int busiest =
        IntStream.rangeClosed(1, plan.nodes().size())
            .boxed()
            .max(Comparator.comparingLong(spent::applyAsLong))
            .orElseThrow();
    double millis = (double) spent.applyAsLong(busiest);
    double share = millis / 1000 / Math.max(1, recent.size() - 1);
    double perRecord = millis / Math.max(1, now.counts().recordsIn - before.counts().recordsIn);
    return share >= 0.5 && perRecord >= SLOW_RECORD_MILLIS
        ? Optional.of(
            finding(
                Symptom.SLOW,
                "It is slow in %s, which takes %,.0f ms for each record that it reads",
                label(busiest),
                perRecord))
        : Optional.empty();
  }

  private static Optional<Finding> slowCommits(Vitals before, Vitals now) {
    Counts counts = now.counts();
    long commits = Math.max(1, counts.commits - before.counts().commits);
    long mean =
        Duration.ofNanos(counts.commitNanos - before.counts().commitNanos).toMillis() / commits;
    long open = now.jobAge().compareTo(BLOCKED_AFTER) > 0 ? now.jobAge().toMillis() : 0;
    long millis = Math.max(mean, open);
    return millis >= SLOW_COMMIT_MILLIS
        ? Optional.of(
            finding(
                Symptom.SLOW,
                "Commits or writes to disk take %,d ms. Look at the brokers, their quotas and the disk",
                millis))
        : Optional.empty();
  }

  private Optional<Finding> silent(Vitals before, Vitals now) {
    List<Status.Watermark> earlier = before.status().watermarks();
    for (Status.Watermark watermark : now.status().watermarks()) {
      Plan.PlannedOperator operator = plan.operator(watermark.operator());
      boolean stands =
          earlier.stream()
              .anyMatch(
                  then ->
                      then.operator().equals(watermark.operator())
                          && then.time().equals(watermark.time()));
      if (!stands || (watermark.time().isEmpty() && now.counts().of(operator.node()).in == 0)) {
        continue;
      }
      Optional<String> holder =
          now.lags().stream()
              .filter(lag -> partitionOf(lag).toString().equals(watermark.heldBy()))
              .map(Lag::name)
              .findAny();
      for (int index : operator.sources()) {
        Plan.PlannedSource source = plan.sources().get(index);
        if (source.node().hasEventTime()
            && holder.map(source.name()::equals).orElse(source.node().spec().connected() != null)
            && isSilent(source, before, now)) {
          return Optional.of(
              finding(
                  Symptom.SOURCE_SILENT,
                  "Event time in %s stands still, so its results wait: %s has been silent for over %d s",
                  operator.node().label(),
                  source.node().label(),
                  RECENT_SECONDS));
        }
      }
    }
    return Optional.empty();
  }

  /** Whether all of it had been read then, and nothing has come since. */
  private static boolean isSilent(Plan.PlannedSource source, Vitals before, Vitals now) {
    return before.counts().of(source.node()).in == now.counts().of(source.node()).in
        && Vitals.ofSource(source.name(), before.lags()).mapToLong(Lag::position).sum()
            >= Vitals.ofSource(source.name(), now.lags()).mapToLong(Lag::end).sum();
  }

  private String label(int stage) {
    return plan.nodes().get(stage - 1).label();
  }

  private static Partition partitionOf(Lag lag) {
    return new Partition(lag.topic(), lag.partition());
  }

  private static Finding finding(Symptom symptom, String format, Object... values) {
    return new Finding(symptom, String.format(Locale.ROOT, format, values));
  }
}
