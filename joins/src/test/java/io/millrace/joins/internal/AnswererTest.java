package io.millrace.joins.internal;

import static io.millrace.joins.internal.Disk.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.joins.internal.Subscription.Action;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AnswererTest {
  private final Disk disk = new Disk(10_000);
  private final List<String> answers = new ArrayList<>();

  @Test
  void aFanOutGoesOnAcrossCrashesAndTellsEachSubscriberOnce() {
    Answerer<String> answerer = subscribed(1_000);
    answerer.update(key("hot"), "row", 0);

    int rounds = 1;
    for (; !answerer.advance(); rounds++) {
      disk.commit();
      disk.restore();
      answerer = open();
      assertThat(answerer.hasFanOuts()).isTrue();
    }

    assertThat(rounds).isEqualTo(10);
    assertThat(answers).hasSize(1_000).doesNotHaveDuplicates();
  }

  @Test
  void aChangeInMidFanOutReachesThoseWhoWereToldOfTheOneBefore() {
    Answerer<String> answerer = subscribed(150);
    answerer.update(key("hot"), "first", 0);
    assertThat(answerer.advance()).isFalse();

    answers.clear();
    answerer.update(key("hot"), "second", 1);
    while (!answerer.advance()) {
      disk.commit();
    }

    assertThat(answers).hasSize(150).allMatch(answer -> answer.endsWith("=second"));
  }

  private Answerer<String> subscribed(int count) {
    Answerer<String> answerer = open();
    answerer.subscribe(key("hotter"), new Subscription(key("other"), Action.START), 0);
    for (int i = 0; i < count; i++) {
      answerer.subscribe(key("hot"), new Subscription(key("left-" + i), Action.START), 0);
    }
    answers.clear();
    return answerer;
  }

  private Answerer<String> open() {
    return new Answerer<>(
        disk.store,
        Codec.string(),
        () -> answers.size() % 100 == 0,
        (left, answer, time) -> answers.add(Disk.text(left) + "=" + answer.value()));
  }

  @Test
  void aChangeReachesExactlyThoseWhoReferToTheRowAsTheyComeAndGo() {
    Random random = new Random(1);
    Answerer<String> answerer = open();
    Set<String> referring = new HashSet<>();
    for (int step = 0; step < 2_000; step++) {
      String left = "l".repeat(random.nextInt(40));
      Action action = referring.remove(left) ? Action.STOP : Action.START;
      if (action == Action.START) {
        referring.add(left);
      }
      answerer.subscribe(key("row"), new Subscription(key(left), action), 0);
      answers.clear();
      answerer.update(key("row"), "x", 0);
      assertThat(answerer.advance()).isTrue();
      assertThat(answers)
          .containsExactlyInAnyOrderElementsOf(
              referring.stream().map(each -> each + "=x").toList());
    }
    for (String left : referring) {
      answerer.subscribe(key("row"), new Subscription(key(left), Action.STOP), 0);
    }
    answerer.update(key("row"), null, 0);
    disk.commit();
    assertThat(disk.records()).isEmpty();
  }
}
