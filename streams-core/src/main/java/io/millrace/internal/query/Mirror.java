package io.millrace.internal.query;

import io.millrace.state.internal.Layer;
import io.millrace.state.internal.Overlay;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an {@link Overlay} in step with one operator's state in one task: from its seals while the
 * task runs, and from its changelog while it follows. The task's worker owns it. Queries use only
 * its last four methods, from any thread.
 */
public final class Mirror {
  /** A seal's changes, on their way through the committer's thread. */
  public record Sealed(Overlay overlay, StateBatch changes) {
    /** Returns what shows them, to be run once they are committed. */
    public Runnable prepare() {
      Layer layer = overlay.layerOf(changes, 0);
      return () -> overlay.add(layer);
    }
  }

  private final Overlay overlay;
  private final Replica replica;
  private StateBatch unsealed = new StateBatch();
  private volatile boolean running;
  private volatile boolean abandoned;

  /** How much of the batch that is being replayed is shown. */
  private int shown;

  /** Where the changelog ended at a time: showing that much is showing all older commits. */
  private long goal;

  private long goalMillis;
  private boolean goalReached;
  private volatile long freshMillis;

  /** Takes the changelog's end, as it was asked for at the given time. */
  public Mirror(String operator, Backend backend, long end, long nowMillis) {
    this.overlay = new Overlay(operator, backend);
    this.replica = new Replica(operator);
    this.goal = end;
    this.goalMillis = nowMillis;
    this.freshMillis = nowMillis;
  }

  /** The task starts to run, and the backend holds all its state. */
  public void run() {
    overlay.open(List.of());
    running = true;
  }

  /** Takes a changelog record of the seal that is being made. */
  public void log(byte[] key, byte @Nullable [] value) {
    replica.replay(key, value, unsealed);
  }

  /** Ends that seal. Null if it changed nothing. */
  public @Nullable Sealed seal() {
    if (unsealed.size() == 0) {
      return null;
    }
    Sealed sealed = new Sealed(overlay, unsealed);
    unsealed = new StateBatch();
    return sealed;
  }

  /**
   * Shows what a follower has read. Call it only at the end of a commit.
   *
   * @param replayed all that has been read and not yet been given to the backend
   * @param mayStart whether to start showing, for which nothing may be writing to the backend
   */
  public void follow(StateBatch replayed, long position, boolean mayStart) {
    if (overlay.image() == null) {
      if (!mayStart || position < goal) {
        return;
      }
      overlay.open(List.of(overlay.layerOf(replayed, 0)));
    } else if (replayed.size() > shown) {
      overlay.add(overlay.layerOf(replayed, shown));
    }
    shown = replayed.size();
    if (position >= goal) {
      goalReached = true;
      freshMillis = goalMillis;
    }
  }

  /** A busy changelog is always a little ahead, so a goal stands until it is reached. */
  public void aimAt(long end, long askedMillis) {
    if (goalReached) {
      goal = end;
      goalMillis = askedMillis;
      goalReached = false;
    }
  }

  /** A follower's batch goes to the backend. If it ends in mid-commit, no image is right. */
  public void taken(StateBatch replayed) {
    if (replayed.size() > shown) {
      overlay.withdraw();
    }
    shown = 0;
  }

  /**
   * Follows each commit of its worker, on any thread. The group accepted it, so nobody else had run
   * the task by the time of its seal.
   */
  public void confirm(long sealedMillis) {
    freshMillis = sealedMillis;
  }

  /** Its worker has let go of the task, and adds nothing more. */
  void abandon() {
    abandoned = true;
    running = false;
  }

  boolean isAbandoned() {
    return abandoned;
  }

  public Overlay overlay() {
    return overlay;
  }

  public boolean isRunning() {
    return running;
  }

  /** Read it before the image. */
  long freshMillis() {
    return freshMillis;
  }
}
