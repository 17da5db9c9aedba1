package io.millrace.internal.assign;

import io.millrace.internal.log.Membership;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.MemberNote.Copy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A worker, and the tasks that it truly holds. */
record Member(String id, MemberNote note, Set<Integer> held) implements Place {
  /** Two members claim one task if one of them has missed a rebalance. The later claim is true. */
  static List<Member> of(List<Membership.Claim> claims, int width) {
    Set<Integer> taken = new HashSet<>();
    List<Member> members = new ArrayList<>();
    for (Membership.Claim claim :
        claims.stream()
            .sorted(
                Comparator.comparingInt(Membership.Claim::generation)
                    .thenComparing(Membership.Claim::memberId)
                    .reversed())
            .toList()) {
      Set<Integer> held = new TreeSet<>(claim.tasks());
      held.removeIf(task -> task >= width || !taken.add(task));
      members.add(new Member(claim.memberId(), MemberNote.decode(claim.note()), held));
    }
    members.sort(Comparator.comparing(member -> member.note().writerId()));
    return members;
  }

  @Override
  public int weight() {
    return 1;
  }

  @Override
  public Copy copyOf(int task) {
    return note.copyOf(task);
  }

  @Override
  public boolean holds(int task) {
    return held.contains(task);
  }

  @Override
  public boolean awaits(int task) {
    return note.warming().contains(task);
  }
}
