package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.maintenance.Skips;
import io.millrace.internal.wire.Progress;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.status.PauseReason;
import io.millrace.status.Skip;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What goes on while a call of {@code mapAsync} has no answer. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HangingCallsTest extends ByHand {
  private final List<CompletableFuture<String>> hanging = new ArrayList<>();
  private boolean hangs = true;

  private void call() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .mapAsync("call", Async.concurrency(4).withTimeout(Duration.ofMinutes(1)), this::answer)
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    create(topology.build(), CONFIG);
  }

  private CompletableFuture<String> answer(String key, String value) {
    if (key.equals("brief")) {
      return new CompletableFuture<String>().completeOnTimeout(value, 200, TimeUnit.MILLISECONDS);
    }
    if (!hangs || !key.startsWith("hung")) {
      return CompletableFuture.completedFuture(value);
    }
    hanging.add(new CompletableFuture<>());
    return hanging.get(hanging.size() - 1);
  }

  private void release() {
    hangs = false;
    hanging.forEach(call -> call.complete("0"));
    machines.settle();
  }

  /** Each to the partition of its key's task, with its number as its value. */
  private void sendNumbered(String key, int count) {
    byte[] bytes = Codec.string().encode(key);
    for (int i = 0; i < count; i++) {
      world.cluster.produce(
          "in", Key.of(bytes).partition(2), 0, bytes, Codec.string().encode("" + i), List.of());
    }
  }

  private static String hungIn(int task) {
    return IntStream.iterate(0, i -> i + 1)
        .mapToObj(i -> "hung" + i)
        .filter(key -> Key.of(Codec.string().encode(key)).partition(2) == task)
        .findFirst()
        .orElseThrow();
  }

  private List<String> resultsOf(String prefix) {
    return world.records("out").stream()
        .filter(record -> Codec.string().decode(record.key()).startsWith(prefix))
        .map(record -> Codec.string().decode(record.value()))
        .toList();
  }

  private static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(String::valueOf).toList();
  }

  private void work() {
    for (int round = 0; round < 40; round++) {
      rounds(2);
      world.clock.advance(100);
    }
  }

  @Test
  void onlyItsKeyWaitsWhileAnInstanceJoins() {
    call();
    Machine first = start("first");
    machines.settle();
    sendNumbered(hungIn(0), 50);
    sendNumbered(hungIn(1), 50);
    work();

    Machine second = start("second");
    work();
    sendEachKey();
    work();

    assertThat(running(first)).hasSize(1);
    assertThat(running(second)).hasSize(1);
    assertThat(resultsOf("k")).hasSize(2 * KEYS);
    assertThat(resultsOf("hung")).isEmpty();
    // The call of the task that moved has been given up, and made again.
    assertThat(hanging).hasSize(3).filteredOn(CompletableFuture::isCancelled).hasSize(1);

    release();
    assertThat(resultsOf(hungIn(0))).isEqualTo(numbers(50));
    assertThat(resultsOf(hungIn(1))).isEqualTo(numbers(50));
  }

  @Test
  void aLongQueueBehindItPausesItsTaskAloneAndSurvivesACrash() {
    call();
    Machine only = start("only");
    machines.settle();
    sendNumbered(hungIn(0), 1100);
    work();
    sendEachKey();
    work();

    assertThat(status(only).tasks().get(0).paused())
        .containsEntry("in-0", PauseReason.CALLS_BEHIND);
    assertThat(status(only).tasks().get(1).paused()).isEmpty();
    assertThat(resultsOf("k")).hasSize(KEYS);

    restart(only);
    release();
    assertThat(resultsOf("hung")).isEqualTo(numbers(1100));
    assertThat(resultsOf("k")).hasSize(2 * KEYS);
  }

  @Test
  void aCallThatHasBeenStoredCanBeSkipped() {
    call();
    Machine only = start("only");
    sendNumbered(hungIn(0), 3);
    work();

    new Skips(world.observer, "sim").add(Skip.ofTopic("in", 0, 0, 0));
    restart(only);
    release();

    assertThat(resultsOf("hung")).containsExactly("1", "2");
    assertThat(world.records("sim-dead-letters")).hasSize(1);
  }

  @Test
  void noCallIsStoredWhileATaskIsWithAReleaseThatWouldOverlookIt() {
    call();
    Machine first = start("first");
    Machine older = start("older");
    machines.settle();
    int task = Key.of(Codec.string().encode("brief")).partition(2);
    Machine caller = running(first).contains(task) ? first : older;
    LogRecord report =
        world.records(world.topics.progress()).stream()
            .filter(record -> record.partition().number() != task)
            .findFirst()
            .orElseThrow();
    world.observer.append(
        report.partition(),
        report.key(),
        new Progress(new HashMap<>(), new HashMap<>(), new HashMap<>()).encode());
    step(caller);

    sendNumbered("brief", 1);
    step(caller);

    assertThat(resultsOf("brief")).containsExactly("0");
    assertThat(world.records(world.topics.changelog("call"))).isEmpty();
  }
}
