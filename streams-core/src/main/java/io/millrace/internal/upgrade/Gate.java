package io.millrace.internal.upgrade;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.log.Log;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.wire.MemberNote;
import io.millrace.status.SafeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Lets a worker process only once its manifest is the active one. It calls the cluster, so the
 * worker hands it to one background job at a time.
 *
 * <p>The group gives tasks to one manifest at a time, so when a worker has been given some, the
 * data that another manifest left stands still and can be checked. If an exchange that this one
 * would not read still holds records, the worker hands its tasks back, and the older instances
 * pause their sources until it is empty.
 *
 * <p>A worker may have been dropped from the group without knowing it. So it first claims a turn,
 * and activates its manifest only if it is given tasks in a join that began after that. Whoever is
 * given tasks later sees the claim, and voids it with one of its own.
 */
public final class Gate {
  /** The ways out when only the version that has stopped can read an exchange. */
  public static final String HOW_TO_DRAIN =
      "start it again and then this one beside it, or run Maintenance.drain with its topology. To give the records up instead, move the group's offsets in those exchanges to the end";

  private static final SafeLog LOG = SafeLog.of(Gate.class);

  private final Deployment deployment;
  private final Log log;
  private final MetaTopic meta;
  private MemberNote.Drain drain = MemberNote.Drain.NONE;

  public Gate(Deployment deployment, Log log) {
    this.deployment = deployment;
    this.log = log;
    this.meta = new MetaTopic(log, deployment.config().applicationId());
  }

  /**
   * What the meta topic said at one look.
   *
   * @param revision to tell the group: that of the latest start with this manifest, or 0 if it can
   *     no longer run
   * @param unread the operators whose input the version that started last would not read
   */
  public record View(
      int revision, int turn, MemberNote.Drain drain, Verdict verdict, Set<String> unread) {}

  /**
   * Call after each rebalance, once departed writers are fenced, and again while the verdict is to
   * wait.
   *
   * @param turnAtJoining of the last view before the worker asked to join
   * @throws MillraceException if it has tasks that can never run
   */
  public View look(boolean hasTasks, int turnAtJoining) {
    meta.read();
    if (drain == MemberNote.Drain.AWAITED && undrained().isEmpty()) {
      drain = MemberNote.Drain.DONE;
    }
    Verdict verdict = hasTasks ? admit(turnAtJoining) : Verdict.WAIT;
    Manifest latest = meta.latest();
    Set<String> unread =
        latest == null ? Set.of() : UpgradeCheck.unread(deployment.manifest(), latest);
    return new View(revision(), meta.turn(), drain, verdict, unread);
  }

  private int revision() {
    return !conflicts(change()).isEmpty()
        ? 0
        : meta.registered().stream()
            .filter(deployment.manifest()::matches)
            .mapToInt(Manifest::revision)
            .max()
            .orElse(deployment.manifest().revision());
  }

  /** What a worker that has been given tasks is to do. */
  public enum Verdict {
    RUN,
    /** Join again, and ask again. */
    REJOIN,
    /** Look again later. */
    WAIT
  }

  private Verdict admit(int turnAtJoining) {
    Manifest own = deployment.manifest();
    while (drain != MemberNote.Drain.AWAITED) {
      Mistakes.report("This version can no longer run", conflicts(change(this::hasRead)));
      if (meta.claimant() != null && !own.matches(meta.claimant())) {
        meta.claim(own);
      } else if (own.matches(meta.active())) {
        drain = MemberNote.Drain.NONE;
        return Verdict.RUN;
      } else if (meta.active() != null && meta.turn() != turnAtJoining) {
        return Verdict.REJOIN;
      } else {
        activateOrAwaitDrain();
      }
    }
    return Verdict.WAIT;
  }

  private void activateOrAwaitDrain() {
    List<String> undrained = undrained();
    if (undrained.isEmpty()) {
      change().notes().forEach(note -> LOG.info("Taking over from another version: {}", note));
      meta.activate(deployment.manifest());
    } else {
      LOG.warn(
          "Waiting for the version that ran last to drain the exchanges of {}. If it has no instance left: {}",
          undrained,
          HOW_TO_DRAIN);
      drain = MemberNote.Drain.AWAITED;
    }
  }

  private List<String> undrained() {
    List<String> operators = change().toDrain();
    // In this order, since a record goes from the exchange into the state.
    return Stream.concat(
            LogScan.undrained(log, deployment.topics(), operators).stream(),
            LogScan.waiting(log, deployment.topics(), operators).stream())
        .distinct()
        .toList();
  }

  /** As far as the meta topic tells, which takes no call that could fail. */
  private UpgradeCheck change() {
    return change(source -> false);
  }

  private UpgradeCheck change(Predicate<SourceSpec<?, ?>> hasRead) {
    // Start-up has held the shapes of each version that shares the tasks to the one before it.
    Manifest own = deployment.manifest();
    List<Manifest> earlier = own.matches(meta.active()) ? List.of() : meta.activated();
    return UpgradeCheck.of(earlier, own, deployment.plan(), hasRead);
  }

  /** The version before may have read a topic's first rows since this one's start was checked. */
  private boolean hasRead(SourceSpec<?, ?> source) {
    return LogScan.hasRead(log, deployment.config().applicationId(), source);
  }

  private List<String> conflicts(UpgradeCheck change) {
    List<String> conflicts = new ArrayList<>(meta.otherWork(""));
    if (meta.latest() != null && !meta.registered().contains(deployment.manifest())) {
      conflicts.add(
          "The application has been resized or cleaned up since this instance started. Start it again");
    }
    conflicts.addAll(change.conflicts());
    return conflicts;
  }
}
