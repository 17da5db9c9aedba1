package io.millrace.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.status.Status;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Events, from the groups that an instance sees. */
class EventsTest {
  private final Events events = new Events();

  @Test
  void aTakeoverNamesTheLastOwnerAcrossAMoveAndAcrossTimeOutsideTheGroup() {
    events.see(at(10), List.of(instance("a", 1, 0), instance("b", 2, 1, 2)));
    events.see(at(11), List.of(instance("a", 1, 0), instance("b", 2)));
    events.see(at(12), List.<Status.Instance>of());
    events.see(at(13), List.of(instance("a", 1, 0, 1, 2)));
    assertThat(texts(events))
        .containsExactly(
            "Instance a took over tasks 1, 2 from b",
            "Instance b left the group",
            "Instance b started",
            "Instance a started");
  }

  @Test
  void whatTwoInstancesHaveBothSeenIsListedOnce() {
    Events newer = new Events();
    events.see(at(10), List.of(instance("a", 1, 0), instance("b", 2, 1)));
    events.see(at(11), List.of(instance("a", 1, 0, 1)));
    List<Status.Instance> joined = List.of(instance("a", 1, 0, 1), instance("c", 20));
    events.see(at(21), joined);
    newer.see(at(22), joined);
    List<Status.Instance> shared = List.of(instance("a", 1, 0), instance("c", 20, 1));
    events.see(at(23), shared);
    newer.see(at(24), shared);
    events.failed(at(25), "a", "boom");
    for (int round = 0; round < 2; round++) {
      newer.hear(events.latest());
      events.hear(newer.latest());
    }
    assertThat(texts(newer)).isEqualTo(texts(events)).hasSize(7).doesNotHaveDuplicates();
  }

  @Test
  void onlyTheLatestAreKept() {
    for (int second = 0; second < 500; second++) {
      events.see(at(second), List.of(instance("a", second, 0)));
    }
    assertThat(events.latest()).hasSize(Events.MAX_EVENTS);
    assertThat(events.latest().get(0).time()).isEqualTo(at(499));
  }

  private static List<String> texts(Events events) {
    return events.latest().stream().map(Events.Event::text).toList();
  }

  private static Instant at(int second) {
    return Instant.ofEpochSecond(second);
  }

  private static Status.Instance instance(String id, int started, Integer... tasks) {
    var start = Optional.of(new Status.Start(at(started), false));
    return new Status.Instance(id, Optional.empty(), "", false, Set.of(tasks), Set.of(), start);
  }
}
