package io.millrace.internal.upgrade;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.wire.MemberNote;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a worker process only once its manifest is the active one. That worker owns it.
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

  private static final Logger LOG = LoggerFactory.getLogger(Gate.class);
  private static final long CHECK_MILLIS = 200;

  private final Deployment deployment;
  private final Log log;
  private final MetaTopic meta;
  private MemberNote.Drain drain = MemberNote.Drain.NONE;
  private long checkedMillis;
  private int turnAtJoining = -1;

  public Gate(Deployment deployment, Log log) {
    this.deployment = deployment;
    this.log = log;
    this.meta = new MetaTopic(log, deployment.config().applicationId());
  }

  /**
   * Call before each join. Returns the revision to tell the group: that of the latest start with
   * this manifest, or 0 if it can no longer run.
   */
  public int joining() {
    readIfPossible();
    turnAtJoining = meta.turn();
    return !conflicts(change()).isEmpty()
        ? 0
        : meta.registered().stream()
            .filter(deployment.manifest()::matches)
            .mapToInt(Manifest::revision)
            .max()
            .orElse(deployment.manifest().revision());
  }

  public MemberNote.Drain drain() {
    return drain;
  }

  /** What a worker that has been given tasks is to do. */
  public enum Verdict {
    RUN,
    /** Join again, and ask again. */
    REJOIN,
    /** Wait until {@link #drain} changes. */
    WAIT
  }

  /**
   * Call when given tasks, after departed writers are fenced.
   *
   * @throws MillraceException if they can never run
   */
  public Verdict admit() {
    Manifest own = deployment.manifest();
    meta.read();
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

  /** Looks, now and then, whether an awaited drain has ended. */
  public void poll(long nowMillis) {
    if (drain == MemberNote.Drain.AWAITED && Math.abs(nowMillis - checkedMillis) >= CHECK_MILLIS) {
      checkedMillis = nowMillis;
      meta.read();
      drain = undrained().isEmpty() ? MemberNote.Drain.DONE : drain;
    }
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

  private void readIfPossible() {
    try {
      meta.read();
    } catch (LogException e) {
      LOG.debug("Going by the meta topic as it was last read", e);
    }
  }

  private List<String> undrained() {
    return LogScan.undrained(log, deployment.topics(), change().toDrain());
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
