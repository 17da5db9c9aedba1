package io.millrace.testkit.internal;

import io.millrace.internal.log.Membership;
import io.millrace.status.Listener;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * A member's side of the group protocol. A share comes at a later poll than the request to join, as
 * it does over a network. The cluster's thread owns it.
 */
final class MemoryMembership implements Membership {
  private static final Ticket NO_TICKET = () -> -1;

  private final MemoryLog connection;
  private final MemoryGroup group;
  private final String name;
  private final Listener listener;
  private String id;
  private Set<Integer> tasks = Set.of();
  private Ticket ticket = NO_TICKET;
  private boolean admitted;
  private int fencings;
  private boolean mustJoin = true;

  MemoryMembership(MemoryLog connection, MemoryGroup group, String name, Listener listener) {
    this.connection = connection;
    this.group = group;
    this.name = name;
    this.listener = listener;
    this.id = group.newMemberId(name);
  }

  @Override
  public void poll() {
    connection.check();
    if (connection.isSilent()) {
      return;
    }
    if (wasDropped()) {
      startAfresh();
    }
    group.lead(id, listener);
    MemoryGroup.Delivery delivery = group.collect(id);
    if (delivery != null) {
      mustJoin |= !delivery.share().tasks().containsAll(tasks);
      tasks = Collections.unmodifiableSet(new TreeSet<>(delivery.share().tasks()));
      ticket = delivery.ticket();
      listener.assigned(new Share(tasks, delivery.share().note().clone()));
    }
    if (mustJoin || group.awaitsClaimOf(id)) {
      join();
    }
  }

  @Override
  public void rejoin() {
    mustJoin = true;
  }

  private void join() {
    if (!admitted) {
      tasks = group.takePlace(name, id);
    }
    byte[] note = listener.joining().clone();
    // The listener may have committed, and a writer hook may have done anything meanwhile.
    connection.check();
    if (!wasDropped()) {
      group.join(connection, new Claim(id, ticket.generation(), tasks, note));
      admitted = true;
      mustJoin = false;
    }
  }

  private boolean wasDropped() {
    return admitted && !group.has(id);
  }

  private void startAfresh() {
    if (group.gavePlaceToAnother(name, id) && ++fencings >= MAX_FENCINGS_IN_A_ROW) {
      throw Membership.twinFound(null);
    }
    id = group.newMemberId(name);
    admitted = false;
    mustJoin = true;
    tasks = Set.of();
    if (ticket.generation() >= 0) {
      ticket = NO_TICKET;
      listener.lost();
    }
  }

  @Override
  public Ticket ticket() {
    return ticket;
  }

  @Override
  public void close() {
    if (!connection.isSilent()) {
      group.leave(id);
    }
  }
}
