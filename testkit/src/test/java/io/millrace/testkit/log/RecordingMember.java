package io.millrace.testkit.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Membership.Claim;
import io.millrace.internal.log.Membership.Share;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A member that deals two tasks out by members' names, and notes what it is told. */
final class RecordingMember implements Membership.Listener, AutoCloseable {
  final Membership membership;

  /** Its calls, as J for joining, A for assigned and L for lost. */
  final StringBuilder calls = new StringBuilder();

  final List<Integer> generations = new ArrayList<>();
  final List<Set<Integer>> shares = new ArrayList<>();
  final List<List<Claim>> claimsSeen = new ArrayList<>();
  Set<Integer> tasks = Set.of();
  boolean withholdsMovingTasks = true;
  Consumer<String> onCall = call -> {};

  private final String name;
  private final Thread owner = Thread.currentThread();

  RecordingMember(Log log, String groupAndTopic, String name) {
    this.name = name;
    this.membership = log.join(groupAndTopic, groupAndTopic, name, this);
  }

  @Override
  public byte[] joining() {
    called("joining");
    calls.append('J');
    return name.getBytes(UTF_8);
  }

  @Override
  public Map<String, Share> assign(List<Claim> claims) {
    called("assign");
    List<Claim> sorted = new ArrayList<>(claims);
    sorted.sort((a, b) -> Arrays.compare(a.note(), b.note()));
    claimsSeen.add(sorted);
    Map<String, Share> dealt = new HashMap<>();
    sorted.forEach(claim -> dealt.put(claim.memberId(), new Share(new HashSet<>(), claim.note())));
    for (int task : List.of(0, 1)) {
      Claim target = sorted.get(task % sorted.size());
      if (!withholdsMovingTasks
          || target.tasks().contains(task)
          || sorted.stream().noneMatch(claim -> claim.tasks().contains(task))) {
        dealt.get(target.memberId()).tasks().add(task);
      }
    }
    return dealt;
  }

  @Override
  public void assigned(Share share) {
    called("assigned");
    assertThat(share.note()).asString(UTF_8).isEqualTo(name);
    calls.append('A');
    generations.add(membership.ticket().generation());
    shares.add(share.tasks());
    tasks = share.tasks();
  }

  @Override
  public void lost() {
    called("lost");
    calls.append('L');
    tasks = Set.of();
  }

  private void called(String method) {
    assertThat(Thread.currentThread()).isSameAs(owner);
    onCall.accept(method);
  }

  /** Polls once, and says whether it then holds exactly these tasks. */
  boolean pollsTo(Integer... expected) {
    membership.poll();
    return tasks.equals(Set.of(expected));
  }

  @Override
  public void close() {
    membership.close();
  }
}
