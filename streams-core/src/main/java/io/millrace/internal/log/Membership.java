package io.millrace.internal.log;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A place in a group that shares out tasks by the cooperative protocol. One thread owns it, and the
 * listener is called on that thread, from {@link #poll} alone.
 */
public interface Membership extends AutoCloseable {
  /** A request that was sent twice can fence its own member once. Only a twin keeps doing so. */
  int MAX_FENCINGS_IN_A_ROW = 3;

  /** What a poll throws once another member of the same name has taken its place that often. */
  static LogException twinFound(@Nullable Throwable cause) {
    return LogException.fatal(
        "Another instance runs on a copy of this state folder, and the two keep fencing each other. Delete the file named id from one of the copies",
        cause);
  }

  /** Moves the group protocol on without waiting. What the listener throws comes out unchanged. */
  void poll();

  /** Proof of the current generation, to commit with. Before a share or once lost, it is -1. */
  Ticket ticket();

  /** Starts a rebalance at the next poll, if the note has changed. */
  void rejoin();

  /** Leaves the group at once, without calling the listener. */
  @Override
  void close();

  /** An immutable proof of membership in one generation. */
  interface Ticket {
    int generation();
  }

  /** What a member tells the leader: the tasks that it has held since a generation, and a note. */
  record Claim(String memberId, int generation, Set<Integer> tasks, byte[] note) {}

  /** What the leader tells a member: all the tasks that it is to hold, and a note. */
  record Share(Set<Integer> tasks, byte[] note) {}

  /** The member's side of a rebalance. */
  interface Listener {
    /** Called before each request to join, which waits for it. Returns the claim's note. */
    byte[] joining();

    /**
     * On the leader only: a share for each member id. A claimed task must sit out a round to move.
     */
    Map<String, Share> assign(List<Claim> claims);

    /**
     * Ends a rebalance; the ticket is already the new generation's. Tasks left out of the share
     * must be given up before this returns, after which the member joins again by itself.
     */
    void assigned(Share share);

    /** The member was out of the group for a time, so others may have run its tasks. */
    void lost();
  }
}
