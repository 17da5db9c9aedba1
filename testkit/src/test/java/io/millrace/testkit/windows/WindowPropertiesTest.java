package io.millrace.testkit.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.status.BadRecord;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestInput;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.TestOutput;
import io.millrace.testkit.windows.BatchWindows.Event;
import io.millrace.testkit.windows.WindowJob.Sent;
import io.millrace.windowing.WindowResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The whole engine against a batch computation. {@code -Dmillrace.seeds} runs more seeds. */
class WindowPropertiesTest {
  private static final int SEEDS = Integer.getInteger("millrace.seeds", 6);

  static Stream<Arguments> kindsAndModes() {
    return Stream.of(WindowKind.values())
        .flatMap(kind -> Stream.of(OutputMode.values()).map(mode -> Arguments.of(kind, mode)));
  }

  @ParameterizedTest
  @MethodSource("kindsAndModes")
  void resultsAreExactAndPromptWhateverTheDisorderPartitionsCacheCommitsAndRestarts(
      WindowKind kind, OutputMode mode) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random =
          new Random(new SplittableRandom((kind + " " + mode + seed).hashCode()).nextLong());
      WindowJob job = new WindowJob(kind, mode, random);
      try {
        run(job, random);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("Seed " + seed + " fails: " + job, e);
      }
    }
  }

  private static void run(WindowJob job, Random random) {
    boolean inPlace = job.keying == WindowJob.Keying.ALREADY_PARTITIONED;
    int partitions = 1 + random.nextInt(5);
    int width = inPlace ? partitions : 1 + random.nextInt(5);
    boolean tinyCache = random.nextBoolean();
    TestOptions options =
        TestOptions.defaults()
            .partitions("in", partitions)
            .instances(1 + random.nextInt(2))
            .seed(random.nextInt(4) == 0 ? 0 : random.nextLong())
            .config(
                config ->
                    config
                        .withWidth(width)
                        .withIdleTimeout(Duration.ofDays(1))
                        .withMemoryBudgetBytes(tinyCache ? 64 << 10 : 16 << 20));
    try (var driver = TestDriver.of(job.topology(), options)) {
      TestInput<String, Event> in = driver.input("in");
      TestOutput<String, WindowResult<List<Long>>> out = driver.output("out");
      List<Sent> sent = new ArrayList<>();
      List<Runnable> incidents =
          List.of(
              driver::crash,
              driver::restart,
              () -> replaceAnInstance(driver),
              () -> job.checkSoFar(sent, partitions, out.keyValues()),
              () -> job.checkSoFar(sent, partitions, out.keyValues()));
      List<Event> events = job.events(random, tinyCache ? 250 : 80);
      for (Event event : events) {
        int partition =
            inPlace
                ? Key.of(Codec.string().encode(event.key())).partition(partitions)
                : random.nextInt(partitions);
        in.partition(partition).send(event.key(), event);
        sent.add(new Sent(event, partition));
        if (random.nextInt(events.size()) < 6) {
          incidents.get(random.nextInt(incidents.size())).run();
        }
      }
      driver.closeTime();

      job.checkFinal(sent, out.keyValues());
      assertThat(lateIds(job, driver))
          .containsExactlyInAnyOrderElementsOf(
              job.late(sent).stream().map(late -> late.event().id()).toList());
    }
  }

  /** The newcomer has no local state, so it restores from the changelog. */
  private static void replaceAnInstance(TestDriver driver) {
    driver.addInstance();
    driver.crashInstance();
  }

  private static List<Long> lateIds(WindowJob job, TestDriver driver) {
    if (job.hasLateStream()) {
      assertThat(driver.deadLetters()).isEmpty();
      return driver.<String, Long>output("late").values();
    }
    assertThat(driver.deadLetters())
        .allMatch(letter -> letter.reason() == BadRecord.LATE && "in".equals(letter.topic()));
    Codec<Event> events = Codec.json(Event.class);
    return driver.deadLetters().stream().map(letter -> letter.value(events).id()).toList();
  }
}
